"""Checks of a plan, one small module each. A check is a function of the plan and a `Report`."""

from collections.abc import Callable

from branchline.plan.checks import labels
from branchline.plan.model import Plan
from branchline.plan.report import Report

Check = Callable[[Plan, Report], None]

ON_LOAD: list[Check] = [labels.check]
"""Checks that can find errors. The factory runs them too, and a broken plan has no steps."""
ADVICE: list[Check] = []
"""Checks that only warn, on plans without errors. The factory spends no time on them."""
