import datetime as dt
from zoneinfo import ZoneInfo

import pytest

from branchline.testing.runner import run_dag
from tests.format import parts

STANDARD = "airflow.providers.standard"


def test_templated_fields_read_tasks_run_and_vars_once(configs, calls):
    run = configs.run(
        """
        vars: {n: 2, braces: "{{ '{{ ds }}' }}"}
        params: {data: ""}
        tasks:
          first: {python: tests.format.parts.echo, args: [{items: ["{{ params.data }}"]}]}
          second:
            uses: tests.format.parts.Echo
            with:
              value:
                "{{ run.date }}": ["{{ tasks.first.items }}", "{{ vars.n }}", "{{ vars.braces }}"]
                constant: ["${#x}", missing.sql]
              fixed: "n={{ vars.n }}"
          third: {uses: tests.format.parts.Echo, with: {text: "{{ tasks.second | length }}"}}
          fourth: {needs: third, uses: tests.format.parts.Echo, with: {text: "{{ run.time }}"}}
        """,
        params={"data": "{{ 6 * 7 }}.sql"},
        at=dt.datetime(2026, 3, 2, tzinfo=dt.UTC),
    )
    assert run.results["second"] == {
        "2026-03-02": [["{{ 6 * 7 }}.sql"], 2, "{{ ds }}"],
        "constant": ["${#x}", "missing.sql"],
    }
    assert run.results["third"] == "2"
    assert run.results["fourth"] == "2026-03-02 00:00:00+00:00"
    assert (calls[0].fixed, calls[0].own, calls[0].task_type) == ("n=2", "second", "Echo")


def test_arguments_take_the_types_of_their_parameters(configs, calls):
    run = configs.run("""
        timezone: Asia/Seoul
        vars: {wait: 1h30m}
        tasks:
          typed:
            uses: tests.format.parts.Typed
            with:
              wait: "{{ vars.wait }}"
              at: 2024-03-01T09:00:00
              day: 2024-03-01
              clock: 6:30
              function: tests.format.parts.echo
              env: {VERSION: 1.10, DEBUG: true}
              names: one
              count: "3"
    """)
    assert run.state == "success"
    assert calls == [
        [
            dt.timedelta(minutes=90),
            dt.datetime(2024, 3, 1, 9, tzinfo=ZoneInfo("Asia/Seoul")),
            dt.date(2024, 3, 1),
            dt.time(6, 30),
            parts.echo,
            {"VERSION": "1.10", "DEBUG": "true"},
            ["one"],
            3,
        ]
    ]


def test_objects_are_built_at_any_depth_and_afresh_for_each_run(configs, calls):
    dag = configs.dag("""
        params: {name: a}
        tasks:
          pod:
            uses: tests.format.parts.Echo
            with:
              value: {uses: tests.format.parts.Volume, with: {name: "{{ params.name }}"}}
              fixed: [{volume: {uses: tests.format.parts.Volume, args: [1.10, 5]}}]
    """)
    for name in ("x", "y"):
        assert run_dag(dag, params={"name": name}).state == "success"
    assert [each.value for each in calls] == [parts.Volume("x"), parts.Volume("y")]
    assert calls[0].fixed == [{"volume": parts.Volume("1.10", 5)}]


def test_airflows_own_operators_sensors_and_deferral(configs):
    run = configs.run(f"""
        params: {{n: 5}}
        tasks:
          shell:
            uses: {STANDARD}.operators.bash.BashOperator
            with: {{bash_command: echo $N, env: {{N: "{{{{ params.n }}}}"}}}}
          sensor:
            uses: {STANDARD}.sensors.python.PythonSensor
            with:
              python_callable: tests.format.parts.echo
              op_args: ["{{{{ tasks.shell == '5' }}}}"]
              mode: reschedule
              poke_interval: 30s
              timeout: 1m
          deferred:
            needs: sensor
            uses: {STANDARD}.sensors.date_time.DateTimeSensorAsync
            with: {{target_time: "{{{{ run.time }}}}"}}
    """)
    assert (run.state, run.ran) == ("success", {"shell", "sensor", "deferred"}), run.errors


@pytest.mark.parametrize(
    ("uses", "arguments", "finding"),
    [
        ("Typed", "cuont: 1", "5: `Typed` has no argument `cuont`; did you mean `count`?"),
        ("Typed", "count: many", "5: this argument takes a whole number, not `many`"),
        ("Typed", "wait: soon", "5: this argument takes a duration like 5m, not `soon`"),
        ("Typed", "env: [a]", "5: this argument takes a mapping, not a list"),
        ("Typed", "function: no.such", "5: cannot import `no.such`"),
        ("Typed", "count: '{{ run.date }}'", "5: this is not a templated field"),
        ("Typed", "retries: 2", "5: `retries` is not for `with`: write it beside `uses`"),
        ("Echo", "value: {uses: tests.format.parts.Volume}", "5: `Volume` refuses its arguments"),
        ("Echo", "text: query.sql", "5: for the file's text, write `{$file: query.sql}`"),
        ("Nothing", "a: 1", "3: cannot import `tests.format.parts.Nothing`"),
        ("echo", "a: 1", "3: `tests.format.parts.echo` is not an operator; call a function with"),
    ],
)
def test_mistakes_are_found_at_their_line(configs, uses, arguments, finding):
    configs.write("query.sql", "select 1")
    text = f"tasks:\n  a:\n    uses: tests.format.parts.{uses}\n    with:\n      {arguments}"
    assert configs.finding(text).startswith(finding)


def test_a_module_that_cannot_be_imported_gives_its_own_error(configs, monkeypatch):
    configs.write("needy/operators.py", "import absent_library")
    monkeypatch.syspath_prepend(configs.folder)
    assert "absent_library" in configs.finding("tasks: {a: {uses: needy.operators.Operator}}")


@pytest.mark.parametrize("mapped", ["", ", for_each: [1]"])
def test_a_missing_argument_is_found(configs, mapped):
    text = f"tasks: {{a: {{uses: {STANDARD}.operators.bash.BashOperator{mapped}}}}}"
    assert "missing keyword argument 'bash_command'" in configs.finding(text)
