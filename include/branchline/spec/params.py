"""A DAG's params."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from branchline.spec.base import Model
from branchline.spec.scalars import Constant, OneOrMore, Text

JsonType = Literal["string", "integer", "number", "boolean", "array", "object", "null"]


class Param(Model):
    """The fields of Airflow's `Param`. A plain value stands for `{default: value}`."""

    default: Constant = None
    """The value when a run gives none. Without it, each run must give one."""
    type: OneOrMore[JsonType] | None = None
    """The JSON type, or a list of them."""
    enum: list[Constant] | None = None
    """The only values allowed."""
    description: Text | None = None
    """Shown in the trigger form."""
    title: Text | None = None
    """The label in the trigger form."""

    @property
    def has_default(self) -> bool:
        return "default" in self.model_fields_set


def _as_fields(value: Any) -> Any:
    is_fields = isinstance(value, dict) and not value.keys().isdisjoint({"default", "type", "enum"})
    return value if is_fields else {"default": value}


Params = dict[str, Annotated[Param, BeforeValidator(_as_fields)]]
