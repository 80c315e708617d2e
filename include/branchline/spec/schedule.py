"""When a DAG runs."""

from datetime import timedelta
from functools import lru_cache
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from branchline.findings import did_you_mean
from branchline.spec.assets import Assets
from branchline.spec.base import Mistake, Model
from branchline.spec.scalars import (
    Data,
    Duration,
    ForeignPath,
    OneOrMore,
    Text,
    as_duration,
)

CRON_PRESETS = ("@hourly", "@daily", "@weekly", "@monthly", "@quarterly", "@yearly")
OTHER_PRESETS = ("@once", "@continuous")
_SAFE_RANGES = (range(60), range(24), range(1, 29), range(1, 13), range(7))
_CODE = "bad-schedule"


@lru_cache(maxsize=1024)
def _cron(line: str) -> str:
    if line in CRON_PRESETS + OTHER_PRESETS:
        return line
    if line.startswith("@"):
        hint = did_you_mean(line, CRON_PRESETS + OTHER_PRESETS)
        raise Mistake(f"`{line}` is not a preset{hint}", _CODE)
    fields = line.split()
    if len(fields) == 1:
        message = (
            f"`{line}` is not a cron line, a preset such as `@daily` or a duration such as `1h`; "
            f"for an asset write `{{assets: {line}}}`, and for no schedule write `null`"
        )
        raise Mistake(message, _CODE)
    if len(fields) != 5:
        message = f"`{line}` is not a cron line, which has 5 fields: minute hour day month weekday"
        raise Mistake(message, _CODE)
    if not all(map(_is_plainly_valid, fields, _SAFE_RANGES)):
        _ask_croniter(line)
    return " ".join(fields)


def _is_plainly_valid(field: str, allowed: range) -> bool:
    """Most lines are this simple, and croniter is slow to import and to ask."""
    number = field.removeprefix("*/")
    is_in_range = (
        number.isascii() and number.isdigit() and len(number) < 3 and int(number) in allowed
    )
    return field == "*" or (is_in_range and (number == field or int(number) > 0))


def _ask_croniter(line: str) -> None:
    from croniter import CroniterBadDateError, CroniterError, croniter

    try:
        croniter(line).get_next()
    except CroniterBadDateError:
        raise Mistake(f"`{line}` never fires: no date matches it", _CODE) from None
    except CroniterError as error:
        raise Mistake(f"`{line}` is not a valid cron line: {error}", _CODE) from None


def _above_zero(every: timedelta) -> timedelta:
    if not every:
        raise Mistake("the time between runs must be above zero", _CODE)
    return every


class Schedule(Model):
    """When runs start. A cron line, a list of them, a preset or a duration alone is enough."""

    cron: OneOrMore[Annotated[Text, AfterValidator(_cron)]] | None = Field(None, min_length=1)
    """A cron line or a preset, or several, in the DAG's timezone."""
    every: Annotated[Duration, AfterValidator(_above_zero)] | None = None
    """A fixed time between runs."""
    data_interval: bool | None = None
    """Each run covers the period that has just ended, whose start is its logical date."""
    assets: Assets | None = Field(None, min_length=1)
    """Run when these have all been updated. Beside a time, either one starts a run."""
    uses: ForeignPath | None = None
    """The class of any timetable."""
    with_: dict[str, Data] | None = None
    """The timetable's keyword arguments."""
    args: OneOrMore[Data] | None = None
    """The timetable's positional arguments."""

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        times = [key for key in ("cron", "every", "uses") if getattr(self, key)]
        if len(times) > 1:
            raise Mistake(f"a schedule has `{times[0]}` or `{times[1]}`, not both", _CODE, times[1])
        if not times and not self.assets:
            raise Mistake("a schedule needs `cron`, `every`, `assets` or `uses`", _CODE)
        if not self.uses and (self.with_ or self.args):
            key = "with" if self.with_ else "args"
            raise Mistake(f"`{key}` means nothing without `uses`", "misplaced-key", key)
        if self.data_interval and not (self.every or len(self.cron or ()) == 1):
            message = "`data_interval` needs one cron line, or `every`, to mark the periods"
            raise Mistake(message, _CODE, "data_interval")
        for preset in OTHER_PRESETS:
            if preset in (self.cron or ()) and self.written() != {"cron": (preset,)}:
                raise Mistake(f"`{preset}` cannot be combined with anything else", _CODE)
        return self

    @property
    def is_continuous(self) -> bool:
        return self.cron == ("@continuous",)


def _spelt_out(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    is_duration = isinstance(value, str) and as_duration(value) is not None
    return {"every" if is_duration else "cron": value}


AnySchedule = Annotated[
    Schedule, BeforeValidator(_spelt_out, json_schema_input_type=str | float | list[str] | Schedule)
]
