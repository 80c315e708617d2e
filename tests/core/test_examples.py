"""Every path of the basic examples, with and without a logical date."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from branchline import load_dag

with_and_without_a_date = pytest.mark.parametrize("at", [None, "2026-03-02T08:00:00+09:00"])
ARMS = {"task1", "task2", "task3"}


def serve_the_api(httpserver, number):
    httpserver.expect_request("/airflow/base-task").respond_with_json({"next_task_number": number})
    for arm in (1, 2, 3):
        httpserver.expect_request(f"/airflow/dummy-task{arm}").respond_with_json({})
    return {"api": httpserver.url_for("/")}


def requests_to(httpserver):
    return [(request.method, request.path) for request, _ in httpserver.log]


@with_and_without_a_date
@pytest.mark.parametrize("number", [1, 2, 3])
def test_http_branch_calls_one_arm(number, at, branchline, httpserver):
    run = branchline.run("http_branch", at=at, connections=serve_the_api(httpserver, number))

    assert (run.state, run.skipped) == ("success", ARMS - {f"task{number}"})
    assert run.results["complete_task"] == "done"
    assert len(run.all_states) == 6
    paths = ["/airflow/base-task", f"/airflow/dummy-task{number}"]
    assert requests_to(httpserver) == [("GET", path) for path in paths]


@with_and_without_a_date
def test_http_branch_fails_on_a_404(at, branchline, httpserver):
    httpserver.expect_request("/airflow/base-task").respond_with_data(status=404)

    run = branchline.run("http_branch", at=at, connections={"api": httpserver.url_for("/")})

    assert (run.state, run.failed) == ("failed", {"base_task"})
    assert run.upstream_failed == ARMS | {"branch_task", "complete_task"}
    assert requests_to(httpserver) == [("GET", "/airflow/base-task")]


def test_http_branch_is_short():
    lines = (Path(__file__).parents[2] / "config/http_branch.yaml").read_text().splitlines()

    assert len([line for line in lines if not line.startswith("#")]) <= 18


@with_and_without_a_date
def test_http_branch_the_classic_way_with_a_keyed_xcom(at, branchline, httpserver):
    config = """
    tasks:
      base_task:
        http:
          conn_id: api
          endpoint: /airflow/base-task
          response_check: {python: tests.core.functions.push_next_task_number}
      branch_task:
        needs: base_task
        branch: {python: tests.core.functions.pull_next_task, targets: [task1, task2]}
      task1: {http: {conn_id: api, endpoint: /airflow/dummy-task1}}
      task2: {http: {conn_id: api, endpoint: /airflow/dummy-task2}}
      complete_task: {needs: [task1, task2]}
    """
    run = branchline.run_yaml(config, at=at, connections=serve_the_api(httpserver, 2))

    assert (run.state, run.skipped) == ("success", {"task1"})
    assert requests_to(httpserver)[1:] == [("GET", "/airflow/dummy-task2")]


@with_and_without_a_date
@pytest.mark.parametrize(
    ("status", "state", "tries"), [("success", "success", 1), ("no", "failed", 4)]
)
def test_http_post(status, state, tries, at, branchline, httpserver):
    httpserver.expect_request("/process").respond_with_json({"status": status, "note": "logged"})

    run = branchline.run("http_post", at=at, params={"url": httpserver.url_for("/process")})

    assert (run.state, run.states) == (state, {"process": state})
    sent = [(request.method, request.json) for request, _ in httpserver.log]
    assert sent == [("POST", {"input1": 1, "input2": 2})] * tries
    assert "logged" in run.logs["process"]


@pytest.mark.parametrize(
    ("dag_id", "cron", "timezone"),
    [("http_post", "0 * * * *", "Asia/Tokyo"), ("item_switch", "10 9 * * *", "Asia/Seoul")],
)
def test_schedules(dag_id, cron, timezone):
    dag = load_dag(dag_id)

    written = getattr(dag.timetable, "expression", None) or dag.timetable.summary
    assert (written.replace("@hourly", "0 * * * *"), dag.timezone.name) == (cron, timezone)
    assert dag.start_date == datetime(2020, 12, 31, 15, tzinfo=UTC)


def test_http_post_retries_five_minutes_apart():
    task = load_dag("http_post").get_task("process")

    assert (task.retries, task.retry_delay) == (3, timedelta(minutes=5))


@with_and_without_a_date
@pytest.mark.parametrize("dag_id", ["item_switch", "item_function"])
@pytest.mark.parametrize(("item", "steps"), [("A", "a"), ("B", "bc"), ("C", "bc")])
def test_items(dag_id, item, steps, at, branchline):
    run = branchline.run(dag_id, at=at, params={"item": item})

    results = {f"task_{step}": f"step {step} handled item {item}" for step in steps}
    assert (run.state, run.ran) == ("success", {"choose", *results})
    assert results.items() <= run.results.items()


@with_and_without_a_date
@pytest.mark.parametrize(("publish", "skipped"), [(True, set()), (False, {"build", "upload"})])
def test_publish_gate(publish, skipped, at, branchline):
    run = branchline.run("publish_gate", at=at, params={"publish": publish})

    assert (run.state, run.skipped) == ("success", skipped)


CLOCK = [
    ("weekday_branch", "2026-03-02T08:00+09:00", {"weekly"}),
    ("weekday_branch", "2026-03-03T08:00+09:00", {"daily"}),
    ("weekday_branch", "2026-03-07T08:00+09:00", set()),
    ("night_window", "2026-03-02T22:00+09:00", {"full_load"}),
    ("night_window", "2026-03-02T05:59+09:00", {"full_load"}),
    ("night_window", "2026-03-02T06:00+09:00", {"light_load"}),
    ("night_window", "2026-03-02T23:00+00:00", {"light_load"}),
]


@pytest.mark.parametrize(("dag_id", "at", "arms"), CLOCK)
def test_the_clock_is_the_dags_own(dag_id, at, arms, branchline):
    run = branchline.run(dag_id, at=at)

    assert (run.state, run.ran - set(run.decisions)) == ("success", arms)


@pytest.mark.parametrize(("dag_id", "at", "arms"), [CLOCK[0], CLOCK[3], CLOCK[6]])
def test_plain_dag_test_with_no_logical_date_reads_run_after(dag_id, at, arms):
    dag = load_dag(dag_id)

    run = dag.test(logical_date=None, run_after=datetime.fromisoformat(at))

    ran = {each.task_id for each in run.get_task_instances() if each.state == "success"}
    assert (run.state, ran - {dag.roots[0].task_id}) == ("success", arms)
