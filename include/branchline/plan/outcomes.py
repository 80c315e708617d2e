"""For every decision, a set of its outcomes: all of them packed into one integer.

Each decision has a field of bits: one for each arm, one for "did not run", and a spare one on
top. Union and intersection are then `|` and `&`, and one addition asks a question of every
decision at once, which keeps planning linear in tasks times decisions.
"""

from collections.abc import Iterable, Iterator

from branchline.plan.model import Decision


class OutcomeSpace:
    def __init__(self, decisions: Iterable[Decision]) -> None:
        self.everything = 0
        self._fields: dict[str, tuple[int, int]] = {}
        self._by_flag: dict[int, Decision] = {}
        # A "flag" is a field's spare bit. A set of flags is a set of decisions.
        self._flags = self._branch_flags = self._several_flags = 0
        self._did_not_run = self._exclusive = 0
        offset = 0
        for decision in decisions:
            self._add(decision, offset)
            offset += len(decision.arms) + 2

    def _add(self, decision: Decision, offset: int) -> None:
        count = len(decision.arms)
        flag = 1 << (offset + count + 1)
        self._fields[decision.step_id] = (offset, count)
        self._by_flag[flag.bit_length()] = decision
        self._flags |= flag
        self._branch_flags |= flag if decision.kind == "branch" else 0
        self._several_flags |= flag if decision.chooses_several else 0
        self._did_not_run |= flag >> 1
        self._exclusive |= flag >> (2 if decision.has_default else 1)
        self.everything |= self.field(decision.step_id)

    def field(self, step_id: str) -> int:
        """Every outcome of one decision."""
        offset, count = self._fields[step_id]
        return ((1 << (count + 1)) - 1) << offset

    def bits(self, step_id: str, arms: Iterable[int] | None) -> int:
        """Some arms of one decision, or all of them."""
        offset, count = self._fields[step_id]
        return sum({1 << arm for arm in (range(count) if arms is None else arms)}) << offset

    def arms_in(self, outcomes: int, step_id: str) -> list[int]:
        offset, count = self._fields[step_id]
        field = outcomes >> offset
        return [arm for arm in range(count) if field >> arm & 1]

    def narrowed(self, outcomes: int, step_id: str, arms: Iterable[int] | None) -> int:
        return outcomes & ~self.field(step_id) | self.bits(step_id, arms)

    def are_alternatives(self, one: int, other: int) -> bool:
        """Whether, for some decision, neither set contains the other."""
        return bool(self._occupied(one & ~other) & self._occupied(other & ~one))

    def are_compatible(self, one: int, other: int) -> bool:
        """Whether one run could have an outcome from both, for every decision."""
        return self._occupied(one & other) | self._several_flags == self._flags

    def narrower_branch(self, narrow: int, wide: int) -> Decision | None:
        """A branch that both lie behind, `narrow` on strictly fewer outcomes."""
        strictly = self._occupied(wide & ~narrow) & ~self._occupied(narrow & ~wide)
        return next(self._decisions(strictly & self._branch_flags & self._behind(wide)), None)

    def lies_behind(self, outcomes: int) -> Iterator[Decision]:
        """The decisions that have to run."""
        return self._decisions(self._behind(outcomes))

    def restricting(self, outcomes: int) -> Iterator[Decision]:
        """The decisions whose choice matters: they have an arm that is not in `outcomes`."""
        return self.differing(self.everything, outcomes)

    def differing(self, outcomes: int, other: int) -> Iterator[Decision]:
        """The decisions with an arm that is in `outcomes` and not in `other`."""
        return self._decisions(self._occupied(outcomes & ~other & ~self._did_not_run))

    def ruled_out(self, outcomes: int) -> Decision | None:
        """A decision that has no outcome left."""
        return next(self._decisions(self._flags & ~self._occupied(outcomes)), None)

    def intersection(self, sets: list[int]) -> int:
        common = self.everything
        for outcomes in sets:
            common &= outcomes
        # A branch that takes several arms at once can satisfy sets that have none in common.
        for decision in self._decisions(self._several_flags & ~self._occupied(common)):
            field = self.field(decision.step_id)
            if all(outcomes & field & ~self._exclusive for outcomes in sets):
                for outcomes in sets:
                    common |= 0 if outcomes & field & self._did_not_run else outcomes & field
        return common

    def _occupied(self, outcomes: int) -> int:
        # Adding a full field carries into its spare bit unless the field is empty.
        return (outcomes + self.everything) & self._flags

    def _behind(self, outcomes: int) -> int:
        return self._flags & ~((outcomes & self._did_not_run) << 1)

    def _decisions(self, flags: int) -> Iterator[Decision]:
        while flags:
            lowest = flags & -flags
            yield self._by_flag[lowest.bit_length()]
            flags ^= lowest
