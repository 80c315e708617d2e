"""The types of single values. The reader gives every scalar as text, and these give it meaning."""

import re
from datetime import datetime, timedelta
from typing import Annotated, Any, TypeVar
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, PlainValidator

from branchline.expressions.syntax import Expression, as_template
from branchline.source.tree import Unquoted
from branchline.spec.base import Foreign, FunctionPath, Mistake

T = TypeVar("T")

_UNITS = ("weeks", "days", "hours", "minutes", "seconds", "milliseconds")
_AMOUNT = r"(\d{1,9}(?:\.\d+)?)"
_SHORT_DURATION = re.compile(
    "".join(rf"(?:{_AMOUNT} ?{unit} ?)?" for unit in ("w", "d", "h", "m", "s", "ms"))
)
_ISO_DURATION = re.compile(
    rf"P(?:{_AMOUNT}W)?(?:{_AMOUNT}D)?(?:T(?:{_AMOUNT}H)?(?:{_AMOUNT}M)?(?:{_AMOUNT}S)?)?"
)


def as_duration(text: str) -> timedelta | None:
    if re.fullmatch(_AMOUNT, text):
        return timedelta(seconds=float(text))
    match = _SHORT_DURATION.fullmatch(text) or _ISO_DURATION.fullmatch(text)
    if not match or not any(match.groups()):
        return None
    amounts = zip(_UNITS, match.groups(), strict=False)
    return timedelta(**{unit: float(amount) for unit, amount in amounts if amount})


def _duration(value: Any) -> timedelta:
    duration = as_duration(str(value))
    if duration is None:
        message = f"`{value}` is not a duration; write it like 90, 30s, 5m, 1h30m, 2d or PT5M"
        raise Mistake(message, "bad-duration")
    return duration


def _moment(value: Any) -> datetime:
    try:
        return datetime.fromisoformat(str(value))
    except ValueError:
        message = f"`{value}` is not a date; write it like 2024-03-01 or 2024-03-01T09:00:00+09:00"
        raise Mistake(message, "bad-date") from None


def _timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        raise Mistake(f"`{name}` is not a timezone, like Asia/Seoul", "bad-timezone") from None
    return name


def _import_path(path: str) -> str:
    if "." not in path or not all(part.isidentifier() for part in path.split(".")):
        raise Mistake(f"`{path}` is not an import path, like include.module.name", "bad-import")
    return path


def as_data(value: Any, *, templated: bool = False) -> Any:
    """Plain JSON data: unquoted numbers and booleans take their type."""
    if isinstance(value, Unquoted):
        return value.value
    if isinstance(value, str):
        return as_template(value) if templated else value
    if isinstance(value, dict):
        return {
            as_data(key, templated=templated): as_data(item, templated=templated)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [as_data(item, templated=templated) for item in value]
    return value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Text = str
Templated = Annotated[str, AfterValidator(as_template)]
Expr = Annotated[str, AfterValidator(Expression)]
Data = Annotated[Any, AfterValidator(lambda value: as_data(value, templated=True))]
"""Any YAML value, whose texts are templates."""
Constant = Annotated[Any, AfterValidator(as_data)]
"""Any YAML value, never rendered."""
Duration = Annotated[timedelta, PlainValidator(_duration, json_schema_input_type=str | float)]
Moment = Annotated[datetime, PlainValidator(_moment, json_schema_input_type=str)]
"""A date or a time. Without an offset, it is in the DAG's timezone."""
Timezone = Annotated[str, AfterValidator(_timezone)]
ImportPath = Annotated[str, AfterValidator(lambda path: FunctionPath(_import_path(path)))]
"""A function that is imported when its task runs."""
ForeignPath = Annotated[str, AfterValidator(lambda path: Foreign(_import_path(path)))]
"""A class or function that is imported when the DAG is built."""
ForeignText = Annotated[str, AfterValidator(Foreign)]
"""Text that Airflow may refuse, such as an asset's URI."""
OneOrMore = Annotated[tuple[T, ...], BeforeValidator(_listed)]
"""A list, or its only item."""
