"""Checks of a plan, one small module each. A check is a function of the plan and a `Report`."""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from branchline.plan.model import Plan
from branchline.plan.report import Report

Check = Callable[[Plan, Report], None]

ON_LOAD = (
    "dag_templates",
    "fail_fast",
    "labels",
    "names",
    "section_rules",
    "task_dates",
    "text_condition",
    "unstored_result",
    "values",
    "wait_for_downstream",
)
"""Checks that can find errors. The factory runs them too, and a broken plan has no steps."""
IMPORTING = ("functions",)
"""Checks that import the user's code, which only `branchline check` does."""
ADVICE = (
    "chosen_then_skipped",
    "constant_condition",
    "early_join",
    "skipped_read",
    "unhandled_value",
)
"""Checks that only warn, on plans without errors. The factory spends no time on them."""


def run_checks(modules: tuple[str, ...], plan: Plan, report: Report) -> None:
    for check in _imported(modules):
        check(plan, report)


@cache
def _imported(modules: tuple[str, ...]) -> list[Check]:
    return [import_module(f"{__name__}.{name}").check for name in modules]
