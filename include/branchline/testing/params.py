"""Param values that were typed as text, read by the type of their param."""

import json
from contextlib import suppress
from typing import Any

from branchline.findings import UsageError, did_you_mean
from branchline.plan.model import Plan
from branchline.source.tree import Unquoted
from branchline.spec.params import Param
from branchline.spec.scalars import as_data

_JSON_TYPES = {
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
    type(None): "null",
}
_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def from_text(plan: Plan, name: str, text: str) -> Any:
    """The value of `--param name=text`."""
    types = _types(_param(plan, name))
    if "boolean" in types and text.lower() in _WORDS:
        return _WORDS[text.lower()]
    with suppress(ValueError):
        value = json.loads(text, parse_constant=int)  # `int` refuses NaN and Infinity.
        if not isinstance(value, str) and (not types or _JSON_TYPES[type(value)] in types):
            return value
    if "string" in types or not types:
        return text
    raise UsageError(f"param `{name}` takes {' or '.join(sorted(types))}, and `{text}` is not one")


def from_yaml(plan: Plan, name: str, value: Any) -> Any:
    """The value of a scenario's param: `1.10` stays text if the param is, and `no` is false."""
    types = _types(_param(plan, name))
    if isinstance(value, Unquoted) or (isinstance(value, str) and types == {"boolean"}):
        return from_text(plan, name, str(value))
    return as_data(value)


def _param(plan: Plan, name: str) -> Param:
    params = plan.spec.params or {}
    if name not in params:
        raise UsageError(f"`{plan.dag_id}` has no param `{name}`{did_you_mean(name, params)}")
    return params[name]


def _types(param: Param) -> set[str]:
    """The declared types, or else those of its values. Empty if it has neither."""
    values = param.enum or ([] if param.default is None else [param.default])
    types: set[str] = set(param.type or (_JSON_TYPES[type(value)] for value in values))
    if "number" in types or ("integer" in types and not param.type):
        types |= {"integer", "number"}
    return types
