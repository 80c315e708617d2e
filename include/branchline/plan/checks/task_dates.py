"""Outside its own dates a task is not skipped but absent, and the join rule cannot see that."""

import math
from datetime import datetime
from zoneinfo import ZoneInfo

from branchline.plan.model import Plan, Step
from branchline.plan.report import Report
from branchline.source.tree import KeyPath

_ONLY_IF = {"start_date": ">=", "end_date": "<="}


def check(plan: Plan, report: Report) -> None:
    for key in _ONLY_IF:
        if any(getattr(task.spec, key) for task in plan.tasks.values()) or _default(plan, key):
            _check_edges(plan, key, report)


def _check_edges(plan: Plan, key: str, report: Report) -> None:
    steps = {step.id: step for step in plan.steps}
    limits = {step.id: _limit(plan, step, key) for step in plan.steps}
    harms: dict[KeyPath, tuple[Step, str]] = {}
    for child in plan.steps:
        for parent in map(steps.__getitem__, child.upstream):
            if limits[parent.id] > limits[child.id]:
                harms.setdefault(_path(parent), (parent, f"{_name(child)} would wait for ever"))
            elif limits[parent.id] < limits[child.id] and _is_arm(child, parent):
                harms.setdefault(_path(child), (child, f"{_name(parent)} could still choose it"))
    for step, harm in harms.values():
        _report(plan, step, key, harm, report)


def _is_arm(child: Step, parent: Step) -> bool:
    """Whether a branch leads to `child`, directly or through a stop of its own."""
    owner = parent.task
    is_of_a_branch = owner is not None and bool(owner.spec.branch or owner.spec.targets)
    return is_of_a_branch and child.task is not None


def _default(plan: Plan, key: str) -> datetime | None:
    return getattr(plan.spec.defaults, key, None)


def _own(plan: Plan, step: Step, key: str) -> datetime | None:
    return getattr(step.task.spec, key) if step.task else _default(plan, key)


def _limit(plan: Plan, step: Step, key: str) -> float:
    """The higher, the fewer runs have this step."""
    zone, sign = ZoneInfo(plan.spec.timezone), 1 if key == "start_date" else -1
    of_dag = plan.spec.first_date if key == "start_date" else plan.spec.end_date
    dates = [date for date in (_own(plan, step, key), of_dag) if date]
    stamps = [sign * date.replace(tzinfo=date.tzinfo or zone).timestamp() for date in dates]
    return max(stamps, default=-math.inf)


def _path(step: Step) -> KeyPath:
    return step.task.path if step.task else ("defaults",)


def _name(step: Step) -> str:
    return f"`{step.task.id}`" if step.task else "the end of the run"


def _report(plan: Plan, step: Step, key: str, harm: str, report: Report) -> None:
    date = _own(plan, step, key)
    assert date is not None
    message = (
        f"with this `{key}`, some runs would not have {_name(step)}, and {harm}; "
        f"to skip it instead, write `only_if: run.date {_ONLY_IF[key]} '{date.date()}'`"
    )
    report.error((*_path(step), key), "defeats-join-rule", message, key=True)
