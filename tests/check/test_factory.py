"""One broken file hurts nothing else, and a starting task loads only its own DAG."""

import logging
import sys

import pytest

from branchline import factory
from branchline.factory import load_dags, raise_config_errors
from branchline.findings import ConfigError, UsageError
from branchline.plan import loader
from branchline.project import Project

GOOD = "tasks: {a: {bash: date}}"
MATRIX = "matrix: [{r: eu}, {r: us}]\ndag_id: 'sales_{{ matrix.r }}'\n" + GOOD
EMPTY = "airflow.providers.standard.operators.empty.EmptyOperator"


def errors(repo):
    try:
        raise_config_errors(repo.path / "dags")
    except ConfigError as error:
        return [(each.position.file, each.code) for each in error.findings]
    return []


def loaded(repo):
    return sorted(load_dags(repo.path / "dags"))


@pytest.mark.parametrize(
    ("config", "code"),
    [
        ("tasks: {a: {bash: date}", "yaml-syntax"),
        ("schedule: 99 * * * *\n" + GOOD, "bad-schedule"),
        ("tasks: {a: {needs: a}}", "cycle"),
        ("tasks: {a: {uses: nowhere.Operator}}", "bad-import"),
        ("tasks: {a: {uses: tests.check.objects.Exits}}", None),
        ("schedule: {uses: tests.check.objects.Unregistered}\n" + GOOD, "airflow"),
        (
            "schedule: {uses: airflow.timetables.trigger.CronTriggerTimetable, args: nonsense, "
            "with: {timezone: UTC}}\n" + GOOD,
            None,
        ),
        ("tasks: {a: {bash: date, executor: MissingExecutor}}", "airflow"),
    ],
)
def test_a_broken_file_costs_only_its_own_dag(repo, config, code):
    repo.write("config/broken.yaml", config)
    repo.write("config/good.yaml", "tasks: {a: {bash: date, executor: LocalExecutor}}")
    assert loaded(repo) == ["good"]
    ((file, found),) = errors(repo)
    assert (file, found) == ("config/broken.yaml", code or found)


def test_the_error_shows_the_line_and_leaves_out_warnings(repo):
    repo.write("config/broken.yaml", "tasks:\n  a: {needs: z, only_if: params.x}")
    with pytest.raises(ConfigError) as raised:
        raise_config_errors(repo.path / "dags")
    assert str(raised.value).splitlines()[1:] == [
        "config/broken.yaml:2:14: there is no task `z` [unknown-task]",
        "    2 |   a: {needs: z, only_if: params.x}",
        "      |              ^",
    ]


def test_parsing_imports_no_function(repo):
    repo.write("slow_module.py", "raise RuntimeError")
    repo.write("config/lazy.yaml", "tasks: {a: {python: slow_module.f}}")
    assert (loaded(repo), errors(repo)) == (["lazy"], [])
    assert "slow_module" not in sys.modules


def test_config_errors_builds_only_dags_with_foreign_objects(repo, monkeypatch):
    built = []
    monkeypatch.setattr(factory, "try_build", lambda plan, _: built.append(plan.dag_id))
    repo.write("config/plain.yaml", GOOD)
    repo.write("config/foreign.yaml", f"tasks: {{a: {{uses: {EMPTY}}}}}")
    assert (errors(repo), built) == ([], ["foreign"])


def test_a_null_default_reaches_airflow(repo):
    repo.write(
        "config/a.yaml",
        "schedule: 1h\nparams: {p: null, v: {type: string, default: 1.10}}\n" + GOOD,
    )
    params = load_dags(repo.path / "dags")["a"].params
    assert (params["p"], params["v"]) == (None, "1.10")


@pytest.mark.parametrize(
    "files",
    [
        {"a/sales": GOOD, "b/sales": GOOD},
        {"sales": GOOD, "copy": "dag_id: sales\n" + GOOD},
        {"one": "dag_id: sales\n" + GOOD, "two": "dag_id: sales\n" + GOOD},
        {"sales": GOOD, "half_done": "dag_id: sales\ntasks: {a: {needs: z}}"},
    ],
)
def test_neither_of_two_files_with_one_id_loads(repo, files):
    for name, config in {**files, "good": GOOD}.items():
        repo.write(f"config/{name}.yaml", config)
    assert loaded(repo) == ["good"]
    assert {file for file, code in errors(repo) if code == "repeated-dag-id"} == {
        f"config/{name}.yaml" for name in files
    }
    with pytest.raises(ConfigError, match="is also used by config/"):
        Project.find().plan("sales")


def test_ids_clash_within_a_matrix_and_within_an_environment_only(repo):
    repo.write("config/twice.yaml", MATRIX.replace("us", "eu"))
    repo.write("config/a.yaml", "environments: {dev: {dag_id: x}, prod: {dag_id: c}}\n" + GOOD)
    repo.write("config/b.yaml", "environments: {dev: {}, prod: {dag_id: x}}\n" + GOOD)
    repo.write("config/c.yaml", GOOD)
    assert loaded(repo) == ["a", "b", "c"]
    assert [file for file, _, _ in repo.places()] == [
        f"config/{name}.yaml" for name in ("a", "c", "twice")
    ]


def test_no_config_is_never_silent(repo, monkeypatch):
    monkeypatch.setenv("AIRFLOW_HOME", str(repo.path / "home"))
    with pytest.raises(ConfigError, match="no config folder") as raised:
        raise_config_errors(repo.path / "dags")
    for folder in ("config", "home/config", "dags/config"):
        assert str(repo.path / folder) in str(raised.value)
    repo.write("home/config/airflow.cfg", "")
    assert (loaded(repo), errors(repo)) == ([], [("config", "no-config")])


def test_each_named_folder_must_exist_and_is_read_once(repo, monkeypatch):
    repo.write("one/inner/good.yaml", GOOD)
    folders = [str(repo.path / name) for name in ("one", "one/inner", "two")]
    monkeypatch.setenv("BRANCHLINE_CONFIG_PATH", ":".join(folders))
    assert (loaded(repo), errors(repo)) == (["good"], [("two", "no-config")])


def test_an_unknown_dag_id(repo):
    repo.write("config/sales.yaml", MATRIX)
    repo.write("config/report.yaml", GOOD)
    for wrong, meant in (("sales", "sales_"), ("reprot", "report")):
        with pytest.raises(UsageError, match=f"did you mean `{meant}"):
            Project.find().plan(wrong)


@pytest.fixture
def start_task(repo, monkeypatch):
    """Load as a worker does. Gives the DAGs' ids and the names of the files that were parsed."""

    def start(dag_id):
        parsed = []

        def read_file(path, *rest, real=loader.read_file):
            parsed.append(path.stem)
            return real(path, *rest)

        with monkeypatch.context() as patch:
            patch.setenv("_AIRFLOW_PARSING_CONTEXT_DAG_ID", dag_id)
            patch.setattr(loader, "read_file", read_file)
            return loaded(repo), sorted(parsed)

    return start


def test_a_task_loads_only_its_own_dag(repo, start_task):
    repo.write("config/team/named.yaml", GOOD)
    repo.write("config/other.yaml", GOOD)
    repo.write("config/sales.yaml", MATRIX)
    repo.write("config/first.yaml", ("dag_id: second\n" + GOOD).encode("utf-16"))
    repo.write("config/second.yaml", "dag_id: third\n" + GOOD)
    assert start_task("named") == (["named"], ["named"])
    for dag_id in ("sales_us", "second", "third"):
        assert start_task(dag_id) == ([dag_id], ["first", "sales", "second"])
    assert start_task("first")[0] == []


def test_a_task_finds_an_id_that_comes_from_defaults(repo, start_task):
    repo.write("config/team/_defaults.yaml", "dag_id: inherited")
    repo.write("config/team/any.yaml", GOOD)
    assert start_task("inherited")[0] == ["inherited"]


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"sales": "tasks: {a: {needs: z}}"}, "config/sales.yaml:1:20: there is no task `z`"),
        ({"sales": "tasks: {a: ["}, "[yaml-syntax]"),
        ({"other": "dag_id: sales\ntasks: {a: ["}, "config/other.yaml"),
        ({"sales": "tasks: {a: {uses: nowhere.Operator}}"}, "[bad-import]"),
        ({"sales": GOOD, "_defaults": "tags: ["}, "config/_defaults.yaml"),
        ({"a/sales": GOOD, "b/sales": GOOD}, "[repeated-dag-id]"),
        ({"a": "dag_id: sales\n" + GOOD, "b": "dag_id: sales\n" + GOOD}, "[repeated-dag-id]"),
        ({"other": GOOD}, "there is no DAG `sales`"),
    ],
)
def test_a_task_whose_config_is_broken_logs_why(repo, start_task, caplog, files, why):
    for name, config in files.items():
        repo.write(f"config/{name}.yaml", config)
    with caplog.at_level(logging.ERROR):
        assert start_task("sales")[0] == []
    assert why in caplog.text
