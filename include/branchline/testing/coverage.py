"""Which outcomes of the branches, gates and `only_if`s the passing scenarios took."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from branchline.findings import Position
from branchline.plan.model import Decision, Plan
from branchline.testing.result import Run

Taken = tuple[str, int]
"""The Airflow task that decided, and the index of an arm that it chose."""


class Outcome(NamedTuple):
    decision: Decision
    arm: int

    @property
    def key(self) -> Taken:
        return self.decision.step_id, self.arm

    def position(self, plan: Plan) -> Position:
        return plan.locate(*self.decision.task.path, *self.decision.arms[self.arm].path, key=True)

    def __str__(self) -> str:
        label = self.decision.arms[self.arm].label
        subject = self.decision.task.id + " only_if" * (self.decision.kind == "only_if")
        return f"{subject} {'is' if label in ('true', 'false') else 'chooses'} {label}"


def outcomes_of(plan: Plan) -> list[Outcome]:
    return [Outcome(each, arm) for each in plan.decisions for arm in range(len(each.arms))]


def taken_by(run: Run) -> list[Taken]:
    return [(step, arm) for step, record in run.decisions.items() for arm in record["arms"]]


@dataclass(frozen=True)
class Coverage:
    plans: Sequence[Plan]
    taken: Mapping[str, Collection[Taken]]
    """By DAG id."""

    def missed(self, plan: Plan) -> list[Outcome]:
        taken = self.taken.get(plan.dag_id, ())
        return [outcome for outcome in outcomes_of(plan) if outcome.key not in taken]

    def count(self, plans: Sequence[Plan]) -> tuple[int, int]:
        """The outcomes that were taken, and all of them."""
        total = sum(len(outcomes_of(plan)) for plan in plans)
        return total - sum(len(self.missed(plan)) for plan in plans), total

    def reaches(self, percent: float) -> bool:
        taken, total = self.count(self.plans)
        return taken * 100 >= percent * total

    def lines(self, *, untested: bool) -> Iterator[str]:
        """With `untested` false, a DAG with no scenarios only counts in the total."""
        plans = sorted(self.plans, key=lambda plan: plan.dag_id)
        width = max(map(len, ["total", *(plan.dag_id for plan in plans)]))
        for plan in (plan for plan in plans if untested or plan.dag_id in self.taken):
            remark = "" if plan.dag_id in self.taken else "  no scenarios"
            yield f"{plan.dag_id:{width}}  {self._share([plan])}{remark}"
            for outcome in self.missed(plan):
                yield f"  {outcome.position(plan)}: not taken: {outcome}"
        yield f"{'total':{width}}  {self._share(plans)}"

    def _share(self, plans: Sequence[Plan]) -> str:
        taken, total = self.count(plans)
        # Rounded down, so that 100% means all of them.
        return f"{f'{taken}/{total}':>7}  {taken * 100 // total if total else 100:3}%"
