"""The path that a run took, as text."""

from collections.abc import Callable, Iterator
from typing import Any

from branchline.plan.model import Plan, Step
from branchline.testing.expectations import shown
from branchline.testing.result import Run

_WORDS = {"success": "ran", "upstream_failed": "blocked"}
_MAX_ERROR_LINES = 6


def path_taken(plan: Plan, run: Run, redact: Callable[[Any], Any]) -> str:
    """One row for each task: its state, and what it chose, returned or failed with."""
    states, results, rows = run.all_states, run.results, []
    for step in plan.steps:
        state, remark = states.get(step.id, "none"), _remark(step, run)
        if step.role != "task" and not remark:
            continue
        if not remark and results.get(step.id) is not None:
            remark = shown(redact(_brief(step, results[step.id])), limit=100)
        rows.append((_WORDS.get(state, state), _name(step), remark))
    width = max(len(name) for _, name, _ in rows)
    lines = [f"  {state:8} {name:{width}}  {remark}".rstrip() for state, name, remark in rows]
    return str(redact("\n".join([f"{plan.dag_id}: {run.state}", *lines])))


def turning_points(plan: Plan, run: Run) -> Iterator[str]:
    """Only what each decision saw and chose, and each error."""
    for step in plan.steps:
        if remark := _remark(step, run):
            yield f"{_name(step)}{' failed' if step.id in run.errors else ''}: {remark}"


def _name(step: Step) -> str:
    key = {"condition": "only_if", "items": "for_each"}.get(step.role)
    return f"{step.task.id} ({key})" if key and step.task else step.id


def _remark(step: Step, run: Run) -> str:
    if error := run.errors.get(step.id):
        return "\n    ".join(line[:500] for line in error.splitlines()[:_MAX_ERROR_LINES])
    if step.decision and (record := run.decisions.get(step.id)):
        targets = [name for arm in record["arms"] for name in step.decision.arms[arm].targets]
        leads_to = f" -> {', '.join(targets)}" if targets and targets != record["chose"] else ""
        return f"saw {record['saw']}; chose {', '.join(record['chose']) or 'nothing'}{leads_to}"
    return ""


def _brief(step: Step, result: Any) -> Any:
    """A reply without its headers."""
    if not (step.task and step.task.spec.http and step.task.spec.http.select is None):
        return result
    if isinstance(result, list):
        return [_brief(step, each) for each in result]
    return {key: value for key, value in result.items() if key != "headers"}
