"""`run`: facts about the run that hold with or without a logical date."""

import datetime as dt
from collections.abc import Mapping
from functools import cached_property
from hashlib import sha256
from typing import Any
from zoneinfo import ZoneInfo

from branchline.runtime.results import task_states
from branchline.runtime.setting import Setting

# Not `strftime`, which follows the worker's locale.
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


class Run:
    def __init__(self, setting: Setting, context: Mapping[str, Any]) -> None:
        self._setting = setting
        self._context = context

    @cached_property
    def time(self) -> dt.datetime:
        """The logical date or, where the run has none, `run_after`; in the DAG's timezone."""
        moment = self._context.get("logical_date") or self._context["dag_run"].run_after
        return dt.datetime.fromtimestamp(moment.timestamp(), ZoneInfo(self._setting.timezone))

    @property
    def date(self) -> str:
        return self.time.date().isoformat()

    @property
    def weekday(self) -> str:
        return WEEKDAYS[self.time.weekday()]

    def between(self, start: str, end: str) -> bool:
        """From `start` up to, but not including, `end`. The window may cross midnight."""
        opens, closes, now = _time_of_day(start), _time_of_day(end), self.time.time()
        return opens <= now < closes if opens <= closes else now >= opens or now < closes

    @property
    def key(self) -> str:
        """The same on every try of one task instance, and different for any other."""
        ti = self._context["ti"]
        identity = repr((ti.dag_id, ti.run_id, ti.task_id, ti.map_index))
        return sha256(identity.encode()).hexdigest()[:32]

    @cached_property
    def failed(self) -> list[str]:
        """The tasks that have failed so far, but for those with `allow_failure`."""
        results, counted = self._setting.results, self._setting.counted
        failed = set()
        for instance, state in task_states(self._context["ti"]).items():
            is_item = instance not in results and instance not in counted
            if state == "failed":
                failed.add(counted.get(instance.rpartition("_")[0] if is_item else instance))
        return [task_id for task_id in results if task_id in failed]


def _time_of_day(text: str) -> dt.time:
    if text == "24:00":
        return dt.time.max
    try:
        return dt.time(*map(int, text.split(":")))  # type: ignore[arg-type]
    except (AttributeError, TypeError, ValueError):
        raise ValueError(f"{text!r} is not a time of day, like '06:30'") from None
