"""Airflow takes `fail_fast` only where every task has the rule `all_success`."""

from branchline.plan.model import Plan
from branchline.plan.report import Report

_ALLOWED_RULES = ("all_success", "all_done_setup_success")


def check(plan: Plan, report: Report) -> None:
    steps = plan.steps if plan.spec.fail_fast else ()
    if step := next((step for step in steps if step.trigger_rule not in _ALLOWED_RULES), None):
        who = f"`{step.task.id}`" if step.task else "the end of this DAG's runs"
        message = (
            "Airflow allows `fail_fast` only where every task has the trigger rule `all_success`, "
            f"and {who} needs `{step.trigger_rule}`"
        )
        report.error(("fail_fast",), "defeats-join-rule", message, key=True)
