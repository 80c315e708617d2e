"""`wait_for_downstream` looks only at a task's direct children, so a helper would hide the rest."""

from branchline.plan.model import Plan
from branchline.plan.report import Report


def check(plan: Plan, report: Report) -> None:
    waiting = {task.id: task for task in plan.tasks.values() if task.spec.wait_for_downstream}
    for step in plan.steps if waiting else ():
        for parent in waiting.keys() & step.upstream if step.role != "task" else ():
            message = (
                f"Airflow would wait for the helper task `{step.id}` that comes after `{parent}`, "
                "and not for what needs it; use `max_active_runs: 1` with `depends_on_past`"
            )
            path = (*waiting[parent].path, "wait_for_downstream")
            report.error(path, "defeats-join-rule", message, key=True)
