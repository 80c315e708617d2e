"""Walks the steps as Airflow would, for given choices and with nothing failing."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from branchline.plan.model import Decision, Plan, Step
from branchline.spec.names import group_of

Arms = tuple[int, ...]

# Given how many parents succeeded and how many were skipped.
_RULES: dict[str, Callable[[int, int], bool]] = {
    **dict.fromkeys(
        ("all_success", "none_skipped", "all_done_min_one_success"), lambda _, skipped: not skipped
    ),
    **dict.fromkeys(
        ("none_failed_min_one_success", "one_success", "one_done"), lambda ran, _: ran > 0
    ),
    **dict.fromkeys(("none_failed", "all_done", "all_done_setup_success"), lambda *_: True),
    **dict.fromkeys(("all_failed", "one_failed"), lambda *_: False),
    "all_skipped": lambda ran, _: not ran,
}


@dataclass
class Walk:
    """One way through a DAG."""

    choices: list[tuple[Decision, Arms]] = field(default_factory=list)
    steps: dict[str, Step] = field(default_factory=dict)
    """The steps that ran."""

    @cached_property
    def started(self) -> set[str]:
        """The tasks and groups of which some part ran, if only an `only_if`."""
        found = {
            step.task.id for step in self.steps.values() if step.task and step.role != "helper"
        }
        for task_id in list(found):
            while task_id := group_of(task_id):
                found.add(task_id)
        return found


def walk(plan: Plan, choose: Callable[[Decision], Arms]) -> Walk:
    """`choose` is asked once for each decision that is reached, in the order of the steps."""
    result = Walk()
    ran = result.steps
    # Airflow's branch spares what descends from a child that it follows. A bit is a decision.
    unfollowed: dict[str, int] = {}
    followed: dict[str, int] = {}
    swept: set[str] = set()
    for step in plan.steps:
        spared, succeeded = followed.get(step.id, 0), 0
        for parent in step.upstream:
            spared |= followed[parent]
            succeeded += parent in ran
        followed[step.id] = spared
        is_passed_over = step.id in swept or unfollowed.get(step.id, 0) & ~spared
        if not _runs(step, succeeded, bool(is_passed_over)):
            continue
        ran[step.id] = step
        if step.decision:
            arms, bit = choose(step.decision), 1 << len(result.choices)
            result.choices.append((step.decision, arms))
            if step.decision.kind == "gate" and arms != (0,):
                swept.update(step.sweeps, (route.step_id for route in step.routes))
            for route in step.routes:
                side = followed if route.is_followed(arms) else unfollowed
                side[route.step_id] = side.get(route.step_id, 0) | bit
    return result


def _runs(step: Step, succeeded: int, is_passed_over: bool) -> bool:
    if not step.upstream or step.trigger_rule == "always":
        return True
    skipped = len(step.upstream) - succeeded
    return not is_passed_over and _RULES[step.trigger_rule](succeeded, skipped)
