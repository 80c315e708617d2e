"""The commands and the plugin, in processes of their own and in a user's environment."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from xml.etree import ElementTree

import pytest

GATE = "params: {go: true}\ntasks:\n  gate: {short_circuit: params.go}\n"


@pytest.fixture
def python(repo):
    """Runs Python in the repo, with an `AIRFLOW_HOME` that nothing should create."""

    def python(*arguments, **variables):
        inherited = {name: value for name, value in os.environ.items() if "AIRFLOW" not in name}
        environment = inherited | {"AIRFLOW_HOME": str(repo.path / "home")} | variables
        options = {"cwd": repo.path, "env": environment, "capture_output": True, "text": True}
        done = subprocess.run([sys.executable, *arguments], check=False, **options)
        return done.returncode, done.stdout + done.stderr

    return python


def test_a_new_dag_passes_at_full_coverage(repo, python):
    assert python("-m", "branchline", "new", "orders")[0] == 0
    assert python("-m", "branchline", "new", "orders")[0] == 2

    status, output = python("-m", "branchline", "test", "--min-coverage", "100")

    assert status == 0, output
    assert "3 passed" in output
    assert "2/2  100%" in output
    assert not (repo.path / "home").exists()


def test_the_plugin_imports_nothing_in_a_run_that_does_not_use_it(repo, python):
    repo.write("tests/scenarios/other_tool.yaml", "steps: []")
    repo.write(
        "tests/test_it.py",
        """
        import os, sys

        def test_it():
            ours = {name for name in sys.modules if name.startswith(("branchline", "airflow"))}
            assert ours == {"branchline", "branchline.testing", "branchline.testing.plugin"}
            assert os.environ["AIRFLOW_HOME"].endswith("home")
        """,
    )

    status, output = python("-m", "pytest")

    assert status == 0, output
    assert "1 passed" in output
    assert "coverage" not in output


@pytest.mark.slow
def test_only_passing_scenarios_count_and_a_broken_file_costs_only_itself(repo, python):
    repo.write("elsewhere/example.yaml", GATE)
    repo.write("mine/broken.yml", "scenarios: {it: {mock: {}}}")
    repo.write(
        "mine/any_name.yaml",
        """
        dag: example
        scenarios:
          open:
          shut: {params: {go: false}, expect: {skipped: [gate]}}
        """,
    )
    command = ("-m", "branchline", "test", "mine", "--config", "elsewhere")

    status, output = python(*command, "--junit-xml", "out.xml")

    assert status == 1
    assert "mine/broken.yml:1:18: unknown key `mock`" in output
    assert "elsewhere/example.yaml:3:10: not taken: gate is false" in output
    assert "[DAG TEST]" not in output
    suite = ElementTree.parse(repo.path / "out.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("3", "2")
    assert "[DAG TEST]" in python(*command, "-k", "shut", "--log")[1]
    assert python(*command, "-k", "open", "--min-coverage", "50")[0] == 0
    assert python(*command, "-k", "open", "--min-coverage", "51")[0] == 1


@pytest.mark.slow
def test_coverage_adds_up_across_xdist_workers_and_counts_untested_dags(repo, python):
    repo.write("config/example.yaml", GATE)
    repo.write("config/untested.yaml", GATE)
    repo.write("tests/scenarios/example.yaml", "scenarios: {a: {}, b: {params: {go: false}}}")

    status, output = python("-m", "pytest", "-n", "2", "--branchline-min-coverage", "100")

    assert status == 1
    assert "2 passed" in output
    assert "2/4   50%" in output


@pytest.mark.slow
def test_an_airflow_that_was_imported_first_is_left_behind(repo, python):
    repo.write("config/example.yaml", "tasks: {say: {bash: \"echo {{ var.value.get('v', 0) }}\"}}")
    repo.write("tests/scenarios/example.yaml", "scenarios: {it: {expect: {results: {say: 0}}}}")
    repo.write("tests/conftest.py", "import airflow.models.variable, airflow.sdk")
    secrets = repo.write("secrets.json", '{"v": "production"}')
    repo.write(
        "home/airflow.cfg",
        f"""
        [secrets]
        backend = airflow.secrets.local_filesystem.LocalFilesystemBackend
        backend_kwargs = {{"variables_file_path": "{secrets}"}}
        """,
    )
    database = repo.path / "users.db"

    status, output = python(
        "-m", "pytest", AIRFLOW__DATABASE__SQL_ALCHEMY_CONN=f"sqlite:///{database}"
    )

    assert status == 0, output
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("SELECT name FROM sqlite_master").fetchall() == []


@pytest.mark.slow
def test_load_dag_can_be_tested_with_nothing_set_up(repo, python):
    repo.write("far/away/example.yaml", f"{GATE}  say: {{needs: gate, bash: echo}}")
    script = """
import branchline
dag = branchline.load_dag("example", "far/away")
for go in (True, False):
    run = dag.test(run_conf={"go": go})
    print("RESULT", run.state, run.get_task_instance("say").state)
"""

    status, output = python("-c", script, XDG_CACHE_HOME=str(repo.path / "cache"))

    assert status == 0, output
    results = [line for line in output.splitlines() if line.startswith("RESULT")]
    assert results == ["RESULT success success", "RESULT success skipped"]
    assert "Traceback" not in output
    assert not (repo.path / "home").exists()
    assert len(list(repo.path.glob("cache/branchline/*"))) == 1
