"""A schedule as Airflow takes it."""

from importlib import import_module
from typing import Any

from airflow import sdk

from branchline.build.arguments import Arguments
from branchline.build.assets import assets
from branchline.build.site import Site
from branchline.spec.schedule import Schedule


def schedule_argument(schedule: Schedule, site: Site) -> Any:
    if not schedule.assets:
        if schedule.data_interval is None and schedule.every:
            return schedule.every
        if schedule.data_interval is None and schedule.cron and len(schedule.cron) == 1:
            return schedule.cron[0]
        return _by_time(schedule, site)
    listed = assets(schedule.assets, site.at("assets"))
    condition = listed[0] if len(listed) == 1 else sdk.AssetAll(*listed)
    if not (schedule.cron or schedule.every or schedule.uses):
        return condition
    either = _timetable("assets", "AssetOrTimeSchedule")
    return either(timetable=_by_time(schedule, site), assets=condition)


def _by_time(schedule: Schedule, site: Site) -> Any:
    if schedule.uses:
        timetable = Arguments().instance(site)
        if not hasattr(timetable, "can_be_scheduled"):
            site.at("uses").refuse("bad-schedule", f"`{schedule.uses}` is not a timetable")
        return timetable
    module, kind = (
        ("interval", "DataInterval") if schedule.data_interval else ("trigger", "Trigger")
    )
    if not schedule.cron:
        return _timetable(module, f"Delta{kind}Timetable")(schedule.every)
    name = f"Cron{kind}Timetable" if len(schedule.cron) == 1 else "MultipleCronTriggerTimetable"
    return _timetable(module, name)(*schedule.cron, timezone=site.setting.timezone)


def _timetable(module: str, name: str) -> Any:
    """In Airflow 3.1, timetables are not in the SDK."""
    return getattr(
        sdk if name in sdk.__all__ else import_module(f"airflow.timetables.{module}"), name
    )
