"""Workers under load, and a worker that dies."""

import itertools
import re
import threading
from contextlib import suppress

import psutil
import pytest
from werkzeug import Response

pytestmark = pytest.mark.cluster


def test_a_hundred_runs_together_each_take_their_own_path(airflow, mock):
    mock.expect_request(re.compile("/(even|odd)"), method="POST").respond_with_json({})
    arms = [("even", "odd") if n % 2 == 0 else ("odd", "even") for n in range(100)]
    airflow.wait_for_dag("crowd")
    runs = [airflow.trigger("crowd", {"n": n}) for n in range(100)]
    airflow.unpause("crowd")

    for run, (taken, other) in zip(runs, arms, strict=True):
        states = {"pick": "success", taken: "success", other: "skipped", "join": "success"}
        assert airflow.outcome(run, seconds=900) == ("success", states)
    received = sorted((request.json["n"], request.path) for request, _ in mock.log)
    assert received == [(n, f"/{taken}") for n, (taken, _) in enumerate(arms)]


def test_a_worker_killed_in_the_middle_of_a_poll_loses_nothing(airflow, stack, mock):
    polls, polling, killed = itertools.count(1), threading.Event(), threading.Event()

    def poll(_):
        state = "done" if killed.is_set() else "running"
        if next(polls) == 2:
            polling.set()
            killed.wait(200)
        return Response(f'{{"state": "{state}"}}', content_type="application/json")

    mock.expect_request("/jobs", method="POST").respond_with_json({"id": "j1"})
    mock.expect_request("/jobs/j1").respond_with_handler(poll)
    airflow.unpause("long_poll")
    run = airflow.trigger("long_poll")

    assert polling.wait(200)
    (worker,) = [name for name in ("worker-1", "worker-2") if is_calling(stack, name, mock.port)]
    stack.kill(worker)
    killed.set()

    states = dict.fromkeys(["submit", "wait", "report"], "success")
    assert airflow.outcome(run) == ("success", states)
    assert airflow.get(f"{run}/taskInstances/report/xcomEntries/return_value")["value"] == "done"
    assert [request.method for request, _ in mock.log] == ["POST", "GET", "GET", "GET"]


def is_calling(stack, name, port):
    for process in stack.processes[name].children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if any(link.raddr and link.raddr.port == port for link in process.net_connections()):
                return True
    return False
