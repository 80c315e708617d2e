import subprocess
import sys
import threading

import pytest
import requests

from include.demo_api import DemoApi
from tests.compose import REPO


@pytest.fixture
def url():
    with DemoApi("127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server.url
        server.shutdown()


def test_successive_calls_take_each_branch_in_turn(url):
    replies = [requests.get(f"{url}/airflow/base-task").json() for _ in range(4)]
    assert [reply["next_task_number"] for reply in replies] == [1, 2, 3, 1]


def test_a_job_is_submitted_once_for_a_key_and_ends_at_the_second_poll(url):
    submit = {"json": {"kind": "broken"}, "headers": {"Idempotency-Key": "k"}}
    (job,) = {requests.post(f"{url}/jobs", **submit).json()["id"] for _ in range(2)}
    states = [requests.get(f"{url}/jobs/{job}").json()["state"] for _ in range(2)]
    assert states == ["running", "failed"]


def test_bad_requests_are_refused(url):
    assert requests.get(f"{url}/jobs/unknown").status_code == 404
    assert requests.post(f"{url}/jobs", data="[").status_code == 400


def test_a_command_gets_the_address_and_gives_the_exit_status():
    exit_with_status = "import sys, urllib.request as u; sys.exit(u.urlopen('{url}/health').status)"
    serve = [sys.executable, "-m", "include.demo_api", "--port", "0"]
    assert subprocess.call([*serve, "--", sys.executable, "-c", exit_with_status], cwd=REPO) == 200
