"""A written trigger rule that would undo what `on_failure` or `finally` promises."""

from branchline.plan.model import Plan
from branchline.plan.report import Report

_RUNS_AFTER_A_SKIP = {"all_done", "all_done_setup_success", "all_skipped", "none_failed"}
_NEVER_RUNS_AFTER_A_SUCCESS = {"one_failed", "all_failed", "all_skipped"}


def check(plan: Plan, report: Report) -> None:
    for task in plan.tasks.values():
        rule = task.spec.trigger_rule
        if rule is None or task.section == "tasks":
            continue
        if rule == "always":
            effect = "start before the rest has ended"
        elif rule in _NEVER_RUNS_AFTER_A_SUCCESS and not plan.graph.links[task.id].every():
            effect = "never run, as the section already says when it starts; remove the rule"
        elif rule in _RUNS_AFTER_A_SKIP and task.section == "on_failure":
            effect = "run when nothing failed; use `allow_failure` or `needs: {after: [...]}`"
        else:
            continue
        message = f"under `{task.section}`, a task with `{rule}` would {effect}"
        report.error((*task.path, "trigger_rule"), "section-rule", message)
