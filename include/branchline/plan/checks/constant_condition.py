"""A decision that comes out the same in every run."""

import re

from jinja2 import nodes

from branchline.expressions.reads import reads_of
from branchline.expressions.syntax import Expression, parse
from branchline.plan.model import Plan
from branchline.plan.report import Report

_KEYS = {"branch": "branch", "gate": "short_circuit", "only_if": "only_if"}


def check(plan: Plan, report: Report) -> None:
    for decision in plan.decisions:
        task = decision.task
        for code, path in task.code:
            is_condition = path[len(task.path)] == _KEYS[decision.kind]
            if is_condition and isinstance(code, Expression) and (reason := _why_constant(code)):
                report.warn(path, "constant-condition", f"`{code}` never changes: {reason}")


def _why_constant(code: Expression) -> str | None:
    if not reads_of(code):
        return "it reads nothing from the run"
    match parse(code) if re.search(r"\bor\b", code) else None:
        case nodes.Or(left=nodes.Compare(), right=nodes.Const(value=value)) if value:
            return f"`or {value!r}` is always true; write `x in [a, b]`"
    return None
