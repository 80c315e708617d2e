"""The same 50 tests in a repo of 200 DAGs: as scenarios, and as plain pytest over dag-factory.

    python -m benchmarks.scenarios [--dags 200] [--tests 50] [--repeat 1]

Each side is a whole process with one worker. Cold, it starts with no database; warm, it has the
migrated one from the run before.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

PEERS = Path(__file__).parents[1] / ".venv-peers/bin/python"

CONFIG = """\
tasks:
  fetch: {http: {conn_id: api, endpoint: /fetch}}
  route:
    branch:
      switch: tasks.fetch.json.next
      cases: {a: call_a, b: call_b, none: []}
  call_a: {http: {conn_id: api, endpoint: /a}}
  call_b: {http: {conn_id: api, endpoint: /b}}
  join: {needs: [call_a, call_b], bash: echo joined}
  report: {needs: join, bash: echo done}
"""

PEER_CONFIG = """\
{dag_id}:
  default_args: {{start_date: 2021-01-01}}
  schedule: null
  tasks:
    - {{task_id: fetch, operator: {http}, http_conn_id: api, method: GET, endpoint: /fetch}}
    - task_id: route
      operator: airflow.providers.standard.operators.python.BranchPythonOperator
      python_callable: routes.route
      dependencies: [fetch]
    - {{task_id: call_a, operator: {http}, http_conn_id: api, method: GET, endpoint: /a,
       dependencies: [route]}}
    - {{task_id: call_b, operator: {http}, http_conn_id: api, method: GET, endpoint: /b,
       dependencies: [route]}}
    - {{task_id: join, operator: {bash}, bash_command: echo joined, dependencies: [call_a, call_b],
       trigger_rule: none_failed_min_one_success}}
    - {{task_id: report, operator: {bash}, bash_command: echo done, dependencies: [join]}}
"""
OPERATORS = {
    "http": "airflow.providers.http.operators.http.HttpOperator",
    "bash": "airflow.providers.standard.operators.bash.BashOperator",
}

PEER_FILES = {
    "routes.py": """\
import json

def route(ti):
    return {"a": "call_a", "b": "call_b", "none": None}[json.loads(ti.xcom_pull("fetch"))["next"]]
""",
    "dags/factory.py": """\
# An Airflow DAG for each YAML file.
from pathlib import Path
from dagfactory import load_yaml_dags

load_yaml_dags(globals_dict=globals(), dags_folder=str(Path(__file__).parents[1] / "config"))
""",
    "test_dags.py": """\
import json, subprocess, sys
from pathlib import Path
import pytest

STATES = {"ran": "success", "skipped": "skipped", "failed": "failed"}

@pytest.fixture(scope="session")
def dags():
    if not Path("airflow.db").exists():
        subprocess.run([sys.executable, "-m", "airflow", "db", "migrate"], check=True)
    from airflow.dag_processing.dagbag import DagBag
    return DagBag().dags

@pytest.mark.parametrize(("dag_id", "case"), json.loads(Path("cases.json").read_text()))
def test_path(dags, httpserver, monkeypatch, dag_id, case):
    monkeypatch.setenv("AIRFLOW_CONN_API", httpserver.url_for(""))
    for task_id, reply in case["mocks"].items():
        handler = httpserver.expect_oneshot_request("/" + task_id.removeprefix("call_"))
        handler.respond_with_json(reply.get("json", {}), status=reply.get("status", 200))
    run = dags[dag_id].test(logical_date=None)
    states = {ti.task_id: ti.state for ti in run.get_task_instances()}
    assert run.state == case["expect"]["state"]
    for key, state in STATES.items():
        assert all(states[task_id] == state for task_id in case["expect"].get(key, []))
    assert len(httpserver.log) == len(case["mocks"])
""",
}


def through(arm: str, other: str) -> dict[str, Any]:
    return {
        "mocks": {"fetch": {"json": {"next": arm}}, f"call_{arm}": {"json": {}}},
        "expect": {"state": "success", "ran": [f"call_{arm}", "report"], "skipped": [other]},
    }


FAILING = {"mocks": {"fetch": {"status": 404}}, "expect": {"state": "failed", "failed": ["fetch"]}}
SKIPPING = {
    "mocks": {"fetch": {"json": {"next": "none"}}},
    "expect": {"state": "success", "skipped": ["call_a", "call_b", "join", "report"]},
}


def cases(count: int) -> list[tuple[str, dict[str, Any]]]:
    """Three tests a DAG, of which the last fails or skips."""
    a, b = through("a", "call_b"), through("b", "call_a")
    return [(f"dag_{n // 3}", [a, b, FAILING, a, b, SKIPPING][n % 6]) for n in range(count)]


def write(folder: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def branchline_repo(dags: int, tests: int) -> dict[str, str]:
    suites: dict[str, dict[str, Any]] = {}
    for number, (dag_id, case) in enumerate(cases(tests)):
        suites.setdefault(dag_id, {})[f"test {number}"] = case
    return {f"config/dag_{n}.yaml": CONFIG for n in range(dags)} | {
        f"tests/scenarios/{dag_id}.yaml": json.dumps({"scenarios": suite})
        for dag_id, suite in suites.items()
    }


def peer_repo(dags: int, tests: int) -> dict[str, str]:
    configs = {
        f"config/dag_{n}.yaml": PEER_CONFIG.format(dag_id=f"dag_{n}", **OPERATORS)
        for n in range(dags)
    }
    return configs | PEER_FILES | {"cases.json": json.dumps(cases(tests))}


def seconds(command: list[str], repo: Path, tests: int) -> float:
    environment = {name: value for name, value in os.environ.items() if "AIRFLOW" not in name} | {
        "AIRFLOW_HOME": str(repo),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "DO_NOT_TRACK": "1",
        "PYTHONPATH": str(repo),
        "XDG_CACHE_HOME": str(repo / "cache"),
    }
    started = time.perf_counter()
    done = subprocess.run(
        command, cwd=repo, env=environment, capture_output=True, text=True, check=False
    )
    elapsed = time.perf_counter() - started
    if done.returncode or f"{tests} passed" not in done.stdout:
        sys.exit(f"{' '.join(command)} did not pass:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return elapsed


def measure(command: list[str], files: dict[str, str], args: argparse.Namespace) -> list[float]:
    """The median cold time and the median warm time."""
    pairs = []
    for _ in range(args.repeat):
        with tempfile.TemporaryDirectory() as folder:
            repo = write(Path(folder), files)
            pairs.append([seconds(command, repo, args.tests) for _ in ("cold", "warm")])
    return [statistics.median(times) for times in zip(*pairs, strict=True)]


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dags", type=int, default=200)
    parser.add_argument("--tests", type=int, default=50)
    parser.add_argument("--repeat", type=int, default=1)
    parser.add_argument("--peers", default=str(PEERS), help="a Python that has dag-factory")
    args = parser.parse_args(argv)
    sizes = args.dags, args.tests
    ours = measure([sys.executable, "-m", "branchline", "test"], branchline_repo(*sizes), args)
    theirs = measure([args.peers, "-m", "pytest", "-q"], peer_repo(*sizes), args)
    print(f"| {args.tests} tests, {args.dags} DAGs | Branchline | pytest and dag-factory | ratio |")
    print("|---|---|---|---|")
    for name, our, their in zip(("cold", "warm"), ours, theirs, strict=True):
        print(f"| {name} | {our:.1f} s | {their:.1f} s | {their / our:.1f}x |")


if __name__ == "__main__":
    main()
