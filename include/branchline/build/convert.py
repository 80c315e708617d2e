"""A single value, as the type that its parameter asks for."""

import datetime as dt
from typing import Any

from branchline.build.signatures import Wanted
from branchline.build.site import Site
from branchline.expressions.evaluate import as_text
from branchline.findings import cause_of
from branchline.runtime.functions import import_name
from branchline.source.tree import NUMBER, Unquoted
from branchline.spec.scalars import as_duration

_BOOLEAN_WORDS = {
    **dict.fromkeys(("true", "yes", "on"), True),
    **dict.fromkeys(("false", "no", "off"), False),
}
_WORDS = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "timedelta": "a duration like 5m",
    "datetime": "a date and time",
    "date": "a date",
    "time": "a time like 06:30",
    "list": "a list",
    "dict": "a mapping",
    "callable": "a function's import path",
    "type": "a class's import path",
}


def imported(path: str, site: Site) -> Any:
    try:
        return import_name(path)
    except (Exception, SystemExit) as error:
        site.refuse("bad-import", f"cannot import `{path}`: {cause_of(error)}")


def converted(value: Any, wanted: Wanted, site: Site, *, may_import: bool) -> Any:
    plain = value.value if isinstance(value, Unquoted) else value
    names = wanted.names
    if not isinstance(plain, str | int | float) or not names or _fits(plain, names):
        return plain
    text = str(value) if isinstance(value, str) else as_text(value)
    if "str" in names and wanted.is_closed:
        return text
    if (simple := _number_or_boolean(text, names)) is not None:
        return simple
    if (timely := _timely(text, names, site)) is not None:
        return timely
    if names & {"callable", "type"} and may_import:
        return imported(text, site)
    if "list" in names and wanted.is_closed:
        return [converted(value, wanted.inside([]), site, may_import=may_import)]
    if wanted.is_closed:
        refuse_type(f"`{text}`", wanted, site)
    return text if "str" in names and "any" not in names else plain


def is_wanted_as_text(value: Any, wanted: Wanted) -> bool:
    """Whether a whole `{{ }}` gave a list, a date, an error or the like where only text fits."""
    if value is None or isinstance(value, str | int | float) or "str" not in wanted.names:
        return False
    own_types = {base.__name__.lower() for base in type(value).__mro__}
    return wanted.is_closed and wanted.names.isdisjoint(own_types)


def refuse_type(given: str, wanted: Wanted, site: Site) -> None:
    takes = " or ".join(word for name, word in _WORDS.items() if name in wanted.names)
    site.refuse("bad-argument", f"this argument takes {takes}, not {given}")


def _fits(value: str | float, names: frozenset[str]) -> bool:
    if isinstance(value, bool):
        return "bool" in names
    if isinstance(value, str):
        return "str" in names
    return "float" in names or (isinstance(value, int) and "int" in names)


def _number_or_boolean(text: str, names: frozenset[str]) -> bool | float | None:
    if "bool" in names and text.lower() in _BOOLEAN_WORDS:
        return _BOOLEAN_WORDS[text.lower()]
    number = Unquoted(text).value if NUMBER.fullmatch(text) else None
    return number if number is not None and _fits(number, names) else None


def _timely(text: str, names: frozenset[str], site: Site) -> Any:
    if "timedelta" in names and (duration := as_duration(text)) is not None:
        return duration
    try:
        if "time" in names and ":" in text[:3]:
            return dt.time.fromisoformat(text if text[2] == ":" else f"0{text}")
        if "datetime" in names:
            return site.localised(dt.datetime.fromisoformat(text))
        return dt.date.fromisoformat(text) if "date" in names else None
    except (ValueError, IndexError):
        return None
