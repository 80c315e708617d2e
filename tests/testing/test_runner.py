"""`run_dag` on hand-written DAGs."""

import logging
import signal
import time
from datetime import UTC, datetime, timedelta

import pytest
from airflow.sdk import DAG, BaseHook, Variable, task

from branchline.testing.runner import Live, run_dag
from branchline.testing.watchdog import RunTimeoutError


def one_task(function, **options):
    with DAG("one_task") as dag:
        task(function, task_id="work", **options)()
    return dag


def test_reports_states_results_and_errors_in_a_fixed_order():
    with DAG("states") as dag:

        @task
        def half(n):
            return (n, 10 // n)

        choose = task.branch(lambda: "good", task_id="choose")()
        choose >> [half.override(task_id=name)(5) for name in ("good", "other")]
        half.override(task_id="each").expand(n=[1, 0, 2]) >> half.override(task_id="last")(1)

    run = run_dag(dag)

    assert run.state == "failed"
    assert (run.ran, run.skipped) == ({"choose", "good"}, {"other"})
    assert (run.failed, run.upstream_failed) == ({"each"}, {"last"})
    assert run.results["good"] == (5, 2)
    assert run.errors["each"].startswith("ZeroDivisionError: ")
    started = [(each.task_id, each.index) for each in run.instances[:5]]
    assert started == [("choose", -1), ("each", 0), ("each", 1), ("each", 2), ("good", -1)]


def test_one_runs_params_do_not_become_the_next_ones_defaults():
    def work(params):
        params["seen"].append("again")
        return [params["shared"], params["own"], *params["seen"]]

    with DAG("params", params={"shared": "a", "seen": []}) as dag:
        task(work, params={"own": "b"})()

    assert run_dag(dag, params={"shared": "x", "own": "y"}).results["work"] == ["x", "y", "again"]
    assert run_dag(dag).results["work"] == ["a", "b", "again"]


def test_a_run_leaves_the_sigterm_handler_as_it_was():
    before = signal.getsignal(signal.SIGTERM)
    assert run_dag(one_task(lambda: 1)).state == "success"
    assert signal.getsignal(signal.SIGTERM) is before


def test_retries_do_not_wait_but_a_tasks_own_sleep_does():
    def work(ti):
        if ti.try_number < 3:
            raise ValueError("not yet")
        before = time.monotonic()
        time.sleep(0.05)
        return time.monotonic() - before

    run = run_dag(one_task(work, retries=2, retry_delay=timedelta(hours=1)))

    assert run.instance("work").tries == 3
    assert run.results["work"] >= 0.05


def test_a_skipped_wait_counts_towards_a_sensors_timeout():
    pokes = []
    with DAG("sensor") as dag:
        options = {"mode": "reschedule", "poke_interval": 600, "timeout": 1000}
        task.sensor(lambda: pokes.append(1), task_id="wait", **options)()

    run = run_dag(dag)

    assert run.errors["wait"].startswith("AirflowSensorTimeout")
    assert len(pokes) == 3


def test_the_same_time_can_be_run_twice_and_none_means_no_logical_date():
    dag = one_task(lambda **context: str(context.get("logical_date")))
    at = datetime(2026, 3, 2, tzinfo=UTC)

    results = [run_dag(dag, at=moment).results["work"] for moment in (at, at, None)]

    assert results == [str(at), str(at), "None"]


@pytest.mark.parametrize(("live", "seen"), [(None, "unset"), (Live(print), "the user's")])
def test_only_a_live_run_sees_the_environments_variables(monkeypatch, live, seen):
    monkeypatch.setenv("AIRFLOW_VAR_OWN", "the user's")
    dag = one_task(lambda: [Variable.get("own", "unset"), Variable.get("given")])

    assert run_dag(dag, variables={"given": {"a": 1}}, live=live).results["work"] == [
        seen,
        '{"a": 1}',
    ]


def test_logs_are_kept_by_task_and_masked(capsys):
    def work():
        password = BaseHook.get_connection("api").password
        print("printed", password)
        logging.getLogger("mine").info("logged %s", password)
        raise ValueError(f"raised {password}")

    run = run_dag(one_task(work), connections={"api": {"password": "opensesame"}})

    assert "printed ***" in run.logs["work"]
    assert "logged ***" in run.logs["work"]
    assert run.errors == {"work": "ValueError: raised ***"}
    assert "opensesame" not in run.log
    assert capsys.readouterr() == ("", "")


def test_a_hung_task_is_ended_with_its_line_and_the_next_run_works():
    def work():
        while True:
            try:  # noqa: SIM105
                time.sleep(60)
            except Exception:
                pass

    quick = one_task(lambda: 1)
    run_dag(quick)
    with pytest.raises(RunTimeoutError, match=r"in task 'work', at .*test_runner.py:\d+: time.sl"):
        run_dag(one_task(work, retries=5), timeout=2)

    assert run_dag(quick).results == {"work": 1}


def test_a_hung_callback_is_ended():
    def notify(_context):
        time.sleep(60)

    with pytest.raises(RunTimeoutError, match=r"in task 'work', at .*: time.sleep\(60\)"):
        run_dag(one_task(lambda: 1, on_success_callback=notify), timeout=2)


def test_a_secrets_backend_that_a_test_sets_is_not_used(monkeypatch, tmp_path):
    (tmp_path / "secrets.json").write_text('{"v": "production"}')
    backend = "airflow.secrets.local_filesystem.LocalFilesystemBackend"
    monkeypatch.setenv("AIRFLOW__SECRETS__BACKEND", backend)
    arguments = f'{{"variables_file_path": "{tmp_path}/secrets.json"}}'
    monkeypatch.setenv("AIRFLOW__SECRETS__BACKEND_KWARGS", arguments)

    assert run_dag(one_task(lambda: Variable.get("v", "unset"))).results == {"work": "unset"}
