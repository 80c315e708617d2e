"""A real scheduler ends each run with the states that `dag.test()` gives."""

import threading
from datetime import datetime

import pytest

from branchline import load_dag
from branchline.testing.runner import run_dag
from include.demo_api import DemoApi
from tests import examples

pytestmark = pytest.mark.cluster

MONDAY_MORNING = "2026-03-02T08:00:00+09:00"
TUESDAY_NIGHT = "2026-03-03T23:00:00+09:00"
SATURDAY_NOON = "2026-03-07T12:00:00+09:00"

# For each DAG: params, logical date, the run's state and the tasks that succeed.
EXAMPLES = {
    "http_branch": [
        ({}, None, "success", f"base_task branch_task task{n} complete_task") for n in (1, 2, 3)
    ],
    "http_post": [({"url": "{demo}/airflow/process"}, None, "success", "process")],
    "item_switch": [
        ({"item": "A"}, None, "success", "choose task_a"),
        ({"item": "B"}, None, "success", "choose task_b task_c"),
    ],
    "item_function": [
        ({"item": "A"}, None, "success", "choose task_a"),
        ({"item": "C"}, None, "success", "choose task_b task_c"),
    ],
    "publish_gate": [
        ({"publish": True}, None, "success", "gate build upload"),
        ({"publish": False}, None, "success", "gate"),
    ],
    "weekday_branch": [
        ({}, MONDAY_MORNING, "success", "which_day weekly"),
        ({}, TUESDAY_NIGHT, "success", "which_day daily"),
        ({}, SATURDAY_NOON, "success", "which_day"),
    ],
    "night_window": [
        ({}, TUESDAY_NIGHT, "success", "is_night full_load"),
        ({}, SATURDAY_NOON, "success", "is_night light_load"),
    ],
    "row_count": [
        ({}, TUESDAY_NIGHT, "success", "count any_orders summarise"),
        ({}, SATURDAY_NOON, "success", "count any_orders no_orders"),
    ],
    "batch_job": [
        ({}, None, "success", "submit wait outcome results publish"),
        ({"kind": "broken"}, None, "failed", "submit wait outcome notify"),
    ],
}
FAILURE_SHAPES = {
    "behind_a_notifier": [({}, None, "failed", "notify")],
    "beside_a_skip": [({}, None, "failed", "slow")],
    "under_a_gate": [({}, None, "failed", "slow gate")],
    "under_a_branch": [({}, None, "failed", "slow pick right")],
    "allowed_failure": [({}, None, "success", "next")],
}
CASES = EXAMPLES | FAILURE_SHAPES


@pytest.fixture
def own_demo_url():
    with DemoApi("127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever).start()
        yield server.url
        server.shutdown()


def with_demo(params, url):
    return params | ({"url": params["url"].format(demo=url)} if "url" in params else {})


def succeeded(states):
    return sorted(name for name, state in states.items() if state == "success" and "__" not in name)


def test_every_example_is_listed():
    assert EXAMPLES.keys() == examples.IDS


@pytest.mark.parametrize("dag_id", CASES)
def test_the_right_path_with_the_states_of_dag_test(airflow, stack, own_demo_url, dag_id):
    airflow.unpause(dag_id)
    cases = CASES[dag_id]
    runs = [
        airflow.trigger(dag_id, with_demo(params, stack.demo_url), at) for params, at, *_ in cases
    ]
    real = [airflow.outcome(run) for run in runs]
    if dag_id == "http_branch":  # Its runs are alike, and reach the demo API in any order.
        real.sort(key=lambda outcome: succeeded(outcome[1]))

    dag = load_dag(dag_id, stack.home / "config")
    database = stack.process_options("scheduler")["env"]["AIRFLOW_CONN_DB"]
    tested = [
        run_dag(
            dag,
            params=with_demo(params, own_demo_url),
            at=at and datetime.fromisoformat(at),
            connections={"api": own_demo_url, "db": database},
        )
        for params, at, *_ in cases
    ]

    expected = [(state, sorted(names.split())) for *_, state, names in cases]
    assert [(state, succeeded(states)) for state, states in real] == expected
    assert real == [(run.state, run.all_states) for run in tested]
