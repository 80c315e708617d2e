"""Param values that were typed as text, read by the type of their param."""

import json
from contextlib import suppress
from typing import Any

from branchline.findings import UsageError, did_you_mean
from branchline.plan.model import Plan
from branchline.spec.params import Param, typed


def from_text(plan: Plan, name: str, text: str) -> Any:
    """The value of `--param name=text`."""
    param = _typed_param(plan, name)
    with suppress(ValueError):
        value = json.loads(text, parse_constant=int)  # `int` refuses NaN and Infinity.
        # `"x"` keeps its quotes, and `1.10` its zero unless the param takes numbers.
        if not isinstance(value, str) and not param.misfit(value):
            return value
    return from_yaml(plan, name, text)


def from_yaml(plan: Plan, name: str, written: Any) -> Any:
    """The value of a scenario's param: `1.10` stays text if the param is, and `no` is false."""
    param = _typed_param(plan, name)
    value = typed(written, param.rules())
    if problem := param.misfit(value):
        raise UsageError(f"param `{name}`: {problem}")
    return value


def _typed_param(plan: Plan, name: str) -> Param:
    """A param that declares no type has the types of its `enum`, or of its default."""
    params = plan.spec.params or {}
    if name not in params:
        raise UsageError(f"`{plan.dag_id}` has no param `{name}`{did_you_mean(name, params)}")
    param = params[name]
    samples = param.enum or ([] if param.default is None else [param.default])
    types = tuple(dict.fromkeys(map(_type_of, samples)))
    return param.model_copy(update={"type": types}) if types and not param.type else param


def _type_of(value: Any) -> str:
    names = {str: "string", bool: "boolean", list: "array", dict: "object", type(None): "null"}
    return names.get(type(value), "number")
