"""Dates as people write them. One that could mean two things is refused."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any

from branchline.spec.base import Mistake, shown

# `fromisoformat` takes any character after the date for a `T`, even the sign of an offset.
_ISO = re.compile(r"(?:\d{4}-\d\d-\d\d|\d{8})(?:[T ].+)?")
_YEARS = range(1900, 9000)
_EXAMPLE = "write it like 2024-03-01 or 2024-03-01T09:00:00+09:00"


def as_moment(value: Any) -> datetime:
    text, moment = str(value).strip(), None
    if _ISO.fullmatch(text):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
    if moment is None and isinstance(value, str) and len(text) < 80:
        moment = _read_freely(text)
    if moment is None or moment.year not in _YEARS:
        raise Mistake(f"{shown(value)} is not a date; {_EXAMPLE}", "bad-date")
    return moment


def _read_freely(written: str) -> datetime | None:
    from dateutil import parser

    text = unicodedata.normalize("NFKC", written)
    text = re.sub(r"^(\d{4}) ?[年년.] ?(\d\d?) ?[月월.] ?(\d\d?)(?: ?[日일.])?", r"\1-\2-\3", text)
    if re.fullmatch(r"\d\d?([-/.])\d\d?\1\d\d", text):
        raise Mistake(f"`{written}` does not say which part is the year; {_EXAMPLE}", "bad-date")
    # The parser would read `UTC+9` with its sign turned round, and a lone offset as a time.
    text = re.sub(r"(?:UTC|GMT)(?=[-+])", "", text)
    if not re.search(r"(?<!\d)\d{4}(?!\d)", text) or re.match(r"[\d/-]{8,10} ?[-+]\d+:", text):
        return None
    orders = (False,) if re.match(r"\d{4}", text) else (False, True)
    try:
        # What the text leaves out comes from the default, so two defaults show that it is whole.
        month_first, other, *day_first = (
            parser.parse(text, default=default, dayfirst=order, tzinfos=_offset)
            for order in orders
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
        )
    except (ValueError, ArithmeticError):
        return None
    if month_first != other:
        return None
    if day_first and day_first[0] != month_first:
        first, second = (
            f"{each:%Y-%m-%d} ({each.day} {each:%B})" for each in (month_first, day_first[0])
        )
        message = f"`{written}` reads two ways, month first or day first; write {first} or {second}"
        raise Mistake(message, "bad-date")
    return month_first


def _offset(name: str | None, seconds: int | None) -> tzinfo | None:
    if name and name.upper() not in ("UTC", "GMT", "Z"):
        raise ValueError("an abbreviation such as CST stands for several timezones")
    if seconds is None:
        return UTC if name else None
    return timezone(timedelta(seconds=seconds))
