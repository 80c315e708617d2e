"""The types of single values. The reader gives every scalar as text, and these give it meaning."""

import re
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Annotated, Any, TypeVar
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator, PlainValidator

from branchline.expressions.syntax import Expression, as_template
from branchline.findings import did_you_mean
from branchline.source.tree import Unquoted
from branchline.spec.base import Foreign, FunctionPath, Mistake, shown
from branchline.spec.dates import as_moment

T = TypeVar("T")

_UNITS = {
    "weeks": "w|[wW]eeks?",
    "days": "[dD]|[dD]ays?",
    "hours": "[hH]|hrs?|[hH]ours?",
    "minutes": "m|mins?|[mM]inutes?",
    "seconds": "[sS]|secs?|[sS]econds?",
    "milliseconds": "ms",
}
_AMOUNT = r"(\d{1,9}(?:\.\d+)?)"
_SHORT_DURATION = "".join(rf"(?:{_AMOUNT} ?(?:{unit}) ?)?" for unit in _UNITS.values())
_ISO_DURATION = (
    rf"P(?:{_AMOUNT}W)?(?:{_AMOUNT}D)?(?:T(?:{_AMOUNT}H)?(?:{_AMOUNT}M)?(?:{_AMOUNT}S)?)?"
)
_LONGEST = timedelta(days=100 * 366)


@lru_cache(maxsize=256)
def as_duration(text: str) -> timedelta | None:
    if re.fullmatch(_AMOUNT, text):
        return timedelta(seconds=float(text))
    match = re.fullmatch(_SHORT_DURATION, text) or re.fullmatch(_ISO_DURATION, text)
    if not match or not any(match.groups()):
        return None
    amounts = zip(_UNITS, match.groups(), strict=False)
    try:
        duration = timedelta(**{unit: float(amount) for unit, amount in amounts if amount})
    except OverflowError:
        return None
    return duration if duration <= _LONGEST else None


def _duration(value: Any) -> timedelta:
    if isinstance(value, timedelta):
        return value
    text = str(value)
    if (duration := as_duration(text)) is not None:
        return duration
    if re.fullmatch(r"P\d+[YM].*|\d+ ?(M|mo|months?|y|years?)", text):
        problem = "has no fixed length, as months and years differ"
    elif re.fullmatch(r"\d+:\d+", text):
        problem = "reads two ways, as hours and minutes or as minutes and seconds"
    else:
        problem = "is not a duration"
    message = f"{shown(value)} {problem}; write it like 90, 30s, 5m, 1h30m, 2d or PT5M"
    raise Mistake(message, "bad-duration")


def _timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (LookupError, ValueError, OSError, TypeError):
        known = {zone.lower(): zone for zone in sorted(available_timezones())}
    else:
        return name
    if zone := known.get(name.lower()):
        return zone
    cities = (zone for key, zone in known.items() if key.endswith(f"/{name.lower()}"))
    hint = did_you_mean(next(cities, name), (zone for zone in known.values() if "/" in zone))
    hint = hint or "; name a region and a city, like Asia/Seoul, or UTC"
    raise Mistake(f"`{name}` is not a timezone{hint}", "bad-timezone")


def _import_path(path: str) -> str:
    if _is_import_path(path):
        return path
    dotted = re.sub(r"(\.py)?[/:]+", ".", path.removesuffix("()"))
    hint = f"; write `{dotted}`" if _is_import_path(dotted) else ", like include.module.name"
    raise Mistake(f"`{path}` is not an import path{hint}", "bad-import")


def _is_import_path(path: str) -> bool:
    return "." in path and all(part.isidentifier() for part in path.split("."))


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


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Text = str
Templated = Annotated[str, AfterValidator(as_template)]
Expr = Annotated[str, AfterValidator(Expression)]
Data = Annotated[Any, AfterValidator(lambda value: as_data(value, templated=True))]
"""Any YAML value, whose texts are templates."""
Constant = Annotated[Any, AfterValidator(as_data)]
"""Any YAML value, never rendered."""
Duration = Annotated[timedelta, PlainValidator(_duration, json_schema_input_type=str | float)]
Moment = Annotated[datetime, PlainValidator(as_moment, json_schema_input_type=str)]
"""A date or a time. Without an offset, it is in the DAG's timezone."""
Timezone = Annotated[str, AfterValidator(_timezone)]
ImportPath = Annotated[str, AfterValidator(lambda path: FunctionPath(_import_path(path)))]
"""A function that is imported when its task runs."""
ForeignPath = Annotated[str, AfterValidator(lambda path: Foreign(_import_path(path)))]
"""A class or function that is imported when the DAG is built."""
ForeignText = Annotated[str, AfterValidator(Foreign)]
"""Text that Airflow may refuse, such as an asset's URI."""
OneOrMore = Annotated[tuple[T, ...], BeforeValidator(as_list)]
"""A list, or its only item."""
