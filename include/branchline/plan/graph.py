"""The graph that the join rule works on.

A task is one node, or a few: `only_if`, `for_each`, `allow_failure` and groups are all spelt out
as plain nodes (see `unfold`), so that the rule is written once.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from branchline.plan.links import Links
from branchline.plan.model import Decision, PlannedTask, Role
from branchline.plan.outcomes import OutcomeSpace
from branchline.source.tree import KeyPath
from branchline.spec.dag import Section


class Way(NamedTuple):
    """A way in: it is open when `source` succeeded and, if it decides, chose one of `arms`."""

    source: "Node"
    arms: tuple[int, ...] | None
    outcomes: int
    """The outcomes of every decision under which it can be open."""
    path: KeyPath
    opener: object
    """Ways with equal openers are open in exactly the same runs, as long as nothing fails."""


class Choice(NamedTuple):
    """The opener of a way that is open just when a decision takes one of `arms`."""

    source: "Node"
    arms: tuple[int, ...] | None


def branch_covered_by(ways: list[Way]) -> "Node | None":
    """The branch of which the ways are sure to follow every arm, so that one is always open."""
    openers = [way.opener for way in ways if isinstance(way.opener, Choice)]
    if len(openers) < len(ways) or len({opener.source for opener in openers}) != 1:
        return None
    branch, arms = openers[0].source, {arm for opener in openers for arm in opener.arms or ()}
    decision = branch.decision
    is_covered = decision and len(arms) == len(decision.arms) and not decision.may_choose_nothing
    return branch if is_covered else None


@dataclass(slots=True, eq=False)
class Node:
    id: str
    role: Role
    task: PlannedTask | None
    section: Section
    links: Links = field(default_factory=Links)
    written_rule: str | None = None
    decision: Decision | None = None
    can_fail: bool = False
    """Whether a failure of its own has to fail the run."""
    can_skip_itself: bool = False
    fixed_wiring: tuple[str, tuple[str, ...]] | None = None
    """A trigger rule and parents that stand in for the ones that its ways in would give."""
    only_if_needed: bool = False
    """It is left out unless something waits for it."""

    # The rest is filled in by `joins`, in topological order.
    bit: int = 0
    ancestors: int = 0
    outcomes: int = 0
    """The outcomes of every decision under which it can run."""
    opener: object = None
    can_be_swept: bool = False
    clauses: list[list[Way]] = field(default_factory=list)
    """It runs when each of these has an open way."""
    waits: list[Way] = field(default_factory=list)
    """Ways that are in no clause: they only have to end without failing."""

    def ways(self) -> list[Way]:
        if len(self.clauses) == 1 and not self.waits:
            return self.clauses[0]
        every = [way for ways in (*self.clauses, self.waits) for way in ways]
        return list({(way.source, way.arms): way for way in every}.values())

    @property
    def is_branch(self) -> bool:
        return self.decision is not None and self.decision.kind == "branch"

    @property
    def is_gate(self) -> bool:
        return self.decision is not None and self.decision.kind == "gate"

    @property
    def sweeps(self) -> bool:
        """Whether it is a gate that skips all of its descendants."""
        return self.is_gate and bool(self.task and self.task.spec.ignore_downstream_trigger_rules)


@dataclass(frozen=True, slots=True)
class Graph:
    nodes: dict[str, Node]
    """In topological order."""
    links: dict[str, Links]
    """What each task and group waits for, by the config's own ids."""
    space: OutcomeSpace
    implied_needs: dict[str, list[str]] = field(default_factory=dict)
    """The needs that come from reading a result, by the config's own ids."""

    def way_from(
        self, source: Node, path: KeyPath = (), arms: tuple[int, ...] | None = None
    ) -> Way:
        """A need on `source`, or, with `arms`, its choice of one of them."""
        if source.decision is None:
            return Way(source, None, source.outcomes, path, source.opener)
        if source.is_gate:
            arms = (0,)
        outcomes = self.space.narrowed(source.outcomes, source.id, arms)
        return Way(source, arms, outcomes, path, Choice(source, arms))
