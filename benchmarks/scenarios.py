"""The same tests of a repo: as scenarios, and as plain pytest over dag-factory.

Each side is a whole process with one worker. Cold, it starts with no database; warm, it has the
migrated one from the run before.
"""

import argparse
import json
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.timing import OURS, PEERS, interleaved, print_table, run
from benchmarks.workloads import OPERATORS, write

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


def through(arm, other):
    return {
        "mocks": {"fetch": {"json": {"next": arm}}, f"call_{arm}": {"json": {}}},
        "expect": {"state": "success", "ran": [f"call_{arm}", "report"], "skipped": [other]},
    }


FAILING = {"mocks": {"fetch": {"status": 404}}, "expect": {"state": "failed", "failed": ["fetch"]}}
SKIPPING = {
    "mocks": {"fetch": {"json": {"next": "none"}}},
    "expect": {"state": "success", "skipped": ["call_a", "call_b", "join", "report"]},
}


def cases(count):
    """Three tests a DAG, of which the last fails or skips."""
    a, b = through("a", "call_b"), through("b", "call_a")
    return [(f"dag_{n // 3}", [a, b, FAILING, a, b, SKIPPING][n % 6]) for n in range(count)]


def branchline_repo(dags, tests):
    suites = {}
    for number, (dag_id, case) in enumerate(cases(tests)):
        suites.setdefault(dag_id, {})[f"test {number}"] = case
    return {f"config/dag_{n}.yaml": CONFIG for n in range(dags)} | {
        f"tests/scenarios/{dag_id}.yaml": json.dumps({"scenarios": suite})
        for dag_id, suite in suites.items()
    }


def peer_repo(dags, tests):
    configs = {
        f"config/dag_{n}.yaml": PEER_CONFIG.format(dag_id=f"dag_{n}", **OPERATORS)
        for n in range(dags)
    }
    return configs | PEER_FILES | {"cases.json": json.dumps(cases(tests))}


def cold_and_warm(command, files, tests):
    figures = {}
    with tempfile.TemporaryDirectory() as folder:
        repo = write(Path(folder), files)
        for start in ("cold", "warm"):
            output, figures[start] = run(command, repo, XDG_CACHE_HOME=str(repo / "cache"))
            assert f"{tests} passed" in output, output
    return figures


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=["2x6", "200x50"], metavar="DAGSxTESTS")
    parser.add_argument("--rounds", type=int, default=1)
    args = parser.parse_args(argv)
    rows = []
    for size in args.sizes:
        dags, tests = map(int, size.split("x"))
        sides = {
            "Branchline": ([OURS / "branchline", "test"], branchline_repo(dags, tests)),
            "pytest": ([PEERS / "pytest", "-q"], peer_repo(dags, tests)),
        }
        timed = {name: partial(cold_and_warm, *side, tests) for name, side in sides.items()}
        ours, theirs = interleaved(timed, args.rounds).values()
        for start in ours:
            name = f"{tests} tests, {dags} DAGs, {start}"
            rows.append([name, ours[start], theirs[start], f"{theirs[start] / ours[start]:.1f}x"])
    print_table(["whole process, s", "`branchline test`", "pytest and dag-factory", "ratio"], rows)


if __name__ == "__main__":
    main()
