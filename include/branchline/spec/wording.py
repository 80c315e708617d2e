"""pydantic's errors in the format's own words."""

import re
from typing import Any

from branchline.findings import did_you_mean, listed
from branchline.spec.base import shown

# By the start of the error's type.
_TAKES = {
    "string_type": "text",
    "int_": "a whole number",
    "float_": "a number",
    "finite_number": "a number",
    "bool_": "`true` or `false`",
    "dict_type": "a mapping",
    "model_": "a mapping",
    "list_type": "a list",
    "tuple_type": "a list",
    "greater_than_equal": "a number from {ge} up",
    "greater_than": "a number above {gt}",
    "less_than_equal": "a number up to {le}",
    "less_than": "a number below {lt}",
}


def reword(detail: Any, subject: str) -> str:
    """`detail` is one of pydantic's errors, and `subject` names the value that it is about."""
    kind, value, context = detail["type"], detail["input"], detail.get("ctx", {})
    if kind in ("too_short", "string_too_short"):
        least = context["min_length"]
        return f"{subject} is empty" if least == 1 else f"{subject} needs at least {least} entries"
    if kind in ("too_long", "string_too_long"):
        unit = "entries" if kind == "too_long" else "characters"
        return f"{subject} has at most {context['max_length']} {unit}"
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", context["expected"]) or [context["expected"]]
        fix = did_you_mean(value, choices) if isinstance(value, str) else ""
        return f"{subject} cannot be {shown(value)}{fix or '; it takes ' + listed(choices, 'or')}"
    if kind in ("value_error", "assertion_error"):
        return f"{subject}: {context['error']}"
    for start, takes in _TAKES.items():
        if kind.startswith(start):
            return (
                f"{subject} takes {takes.format(**context)}, not {shown(value)}{_fix(kind, value)}"
            )
    return f"{subject} cannot be {shown(value)}"


def _fix(kind: str, value: Any) -> str:
    if isinstance(value, dict) and kind == "string_type":
        return "; if it is text, put it in quotes"
    if not isinstance(value, str):
        return ""
    if kind.startswith(("dict_", "model_")):
        return "; write `key: value` lines indented below it"
    if "{{" in value:
        return "; it is read when the DAG is parsed, so it cannot use a run's values"
    if value.endswith((",", ";")):
        return f"; remove the {'comma' if value.endswith(',') else 'semicolon'}"
    return ""
