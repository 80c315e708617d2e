import datetime as dt

import pendulum
import pytest
from airflow.serialization import serialized_objects
from airflow.timetables.base import TimeRestriction

from tests.format.parts import IS_OLDEST

NEW_YORK = "timezone: America/New_York\nstart_date: 2026-03-07\ncatchup: true\ntasks: {a: {}}\n"


def timetable_of(dag):
    """The one that the scheduler would have."""
    codec = getattr(serialized_objects, "SerializedDAG" if IS_OLDEST else "DagSerialization")
    return codec.from_dict(codec.to_dict(dag)).timetable


def first_runs(dag, count):
    timetable, interval, runs = timetable_of(dag), None, []
    restriction = TimeRestriction(pendulum.instance(dag.start_date), None, catchup=True)
    for _ in range(count):
        run = timetable.next_dagrun_info(
            last_automated_data_interval=interval, restriction=restriction
        )
        interval = run.data_interval
        hours = (interval.end.timestamp() - interval.start.timestamp()) / 3600
        runs.append((run.run_after.astimezone(dt.UTC).strftime("%d %H:%M"), hours))
    return runs


# New York's clocks go forward on 8 March 2026.
@pytest.mark.parametrize(
    ("schedule", "runs"),
    [
        ("0 9 * * *", [("07 14:00", 0), ("08 13:00", 0)]),
        ("'@daily'", [("07 05:00", 0), ("08 05:00", 0), ("09 04:00", 0)]),
        ("1d", [("07 05:00", 0), ("08 05:00", 0), ("09 05:00", 0)]),
        ("[0 9 * * *, 30 17 * * *]", [("07 14:00", 0), ("07 22:30", 0), ("08 13:00", 0)]),
        ("{cron: '@daily', data_interval: true}", [("08 05:00", 24), ("09 04:00", 23)]),
        ("{every: 12h, data_interval: true}", [("07 17:00", 12), ("08 05:00", 12)]),
        ("{cron: 0 9 * * *, assets: orders}", [("07 14:00", 0), ("08 13:00", 0)]),
        (
            "{uses: airflow.timetables.events.EventsTimetable, with: {event_dates: [2026-03-09]}}",
            [("09 04:00", 0)],
        ),
        (
            "{uses: airflow.timetables.trigger.CronTriggerTimetable, args: 0 9 * * *, "
            "with: {timezone: UTC, interval: 2h}}",
            [("07 09:00", 2)],
        ),
    ],
)
def test_runs_across_a_daylight_saving_change(configs, schedule, runs):
    assert first_runs(configs.dag(f"{NEW_YORK}schedule: {schedule}"), len(runs)) == runs


def test_a_timezone_needs_no_start_date(configs):
    dag = configs.dag("timezone: Asia/Seoul\nschedule: 0 9 * * *\ntasks: {a: {}}")
    run = timetable_of(dag).next_dagrun_info(
        last_automated_data_interval=None, restriction=TimeRestriction(None, None, catchup=False)
    )
    assert (dag.start_date, run.run_after.astimezone(dt.UTC).hour) == (None, 0)


def test_continuous_runs_one_at_a_time(configs):
    assert configs.dag("schedule: '@continuous'\ntasks: {a: {}}").max_active_runs == 1


def test_assets_combine_with_and_and_or(configs):
    dag = configs.dag("""
        schedule:
          assets: [orders, {any: [{name: rates, uri: "s3://fx/rates"}, {ref: manual}]}]
        tasks: {a: {}}
    """)
    condition = timetable_of(dag).asset_condition.as_expression()
    orders, either = condition["all"]
    assert orders["asset"]["name"] == "orders"
    assert either["any"][0]["asset"]["uri"] == "s3://fx/rates"
    assert either["any"][1] == {"asset_ref": {"name": "manual"}}


def test_only_the_arm_that_ran_updates_its_asset(configs):
    from airflow.models.asset import AssetEvent
    from airflow.utils.session import create_session

    run = configs.run("""
        tasks:
          pick: {branch: {if: 1 > 0, then: [load, mark], else: refund}}
          load: {python: tests.format.parts.with_metadata, outlets: orders}
          mark: {outlets: [{name: marked, uri: "s3://bucket/marked"}]}
          refund: {bash: date, outlets: refunds}
    """)
    with create_session() as session:
        events = {each.asset.name: each.extra for each in session.query(AssetEvent)}
    assert (run.state, run.results["load"]) == ("success", "done"), run.errors
    assert events == {"orders": {"rows": 3}, "marked": {}}


@pytest.mark.parametrize(
    ("schedule", "message"),
    [
        ("61 * * * *", "not a valid cron line"),
        ("0 0 31 2 *", "never fires"),
        ("0 0 9 * * *", "5 fields"),
        ("'@dayly'", "did you mean `@daily`"),
        ("None", "for no schedule write `null`"),
        ("[s3://bucket/key]", "{assets: s3://bucket/key}"),
        ("0s", "above zero"),
        ("{cron: '@daily', every: 1h}", "not both"),
        ("{cron: ['@daily', '@weekly'], data_interval: true}", "needs one cron line"),
        ("{cron: '@once', assets: a}", "cannot be combined"),
        ("{assets: {name: a, alias: b}}", "an asset has a `name` or a `uri`"),
        ("{assets: 'airflow://a'}", "Airflow refuses this asset"),
        ("{uses: builtins.dict}", "is not a timetable"),
        ("1h\ncatchup: true", "needs a `start_date`"),
    ],
)
def test_mistakes(configs, schedule, message):
    assert message in configs.finding(f"schedule: {schedule}\ntasks: {{a: {{}}}}")
