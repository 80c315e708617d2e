"""`branchline check` and `branchline schema`."""

import json
import subprocess
import sys

import jsonschema
import pytest
import yaml

from branchline.expressions import names
from tests import examples
from tests.check.conftest import ROOT

GOOD = "tasks: {a: {}}"
BAD = "tasks: {a: {needs: z}}"
WARNED = "tasks: {a: {only_if: params.x}}"


def test_text(repo):
    repo.write("config/good.yaml", GOOD)
    assert repo.run("check") == (0, "Checked 1 file: no mistakes.\n")
    repo.write("config/warned.yaml", WARNED)
    status, out = repo.run("check")
    assert (status, repo.run("check", "--strict")[0]) == (0, 1)
    assert out.startswith("config/warned.yaml:1:22: warning: `params.x` is not declared")
    assert out.endswith("\nChecked 2 files: 1 warning.\n")


def test_a_long_line_is_cut_around_the_caret(repo):
    repo.write(
        "config/a.yaml", f"tasks: {{a: {{doc: {'x' * 500}, retrys: 1, owner: {'y' * 500}}}}}"
    )
    _, line, caret, *_ = repo.run("check")[1].splitlines()
    assert len(line) < 130
    assert line[caret.index("^") :].startswith("retrys")


def test_json(repo):
    assert repo.check(BAD) == [
        {
            "file": "config/example.yaml",
            "line": 1,
            "column": 20,
            "severity": "error",
            "code": "unknown-task",
            "message": "there is no task `z`",
        }
    ]


def test_a_configs_text_stays_text_in_each_format(repo):
    repo.write("config/a,b/c.yaml", r'tasks: {a: {needs: "5%\n::error::\e[2J"}}')
    annotation, _summary = repo.run("check", "--format", "github")[1].splitlines()
    place = "file=config/a%2Cb/c.yaml,line=1,col=20,title=unknown-task"
    assert annotation.startswith(f"::error {place}::there is no task `5%25%0A::error::")
    assert r"`5%\n::error::\x1b[2J`" in repo.run("check")[1]


@pytest.mark.parametrize(
    ("paths", "checked"),
    [
        (["config/top.yaml"], ["config/top.yaml"]),
        (["config/team"], ["config/team/own.yaml"]),
        (["config/team/_defaults.yaml"], ["config/team/own.yaml"]),
        (["config/team/../top.yaml", "config/_draft.yaml"], ["config/top.yaml"]),
        (["."], ["config/team/own.yaml", "config/top.yaml"]),
        (["loose/one.yaml"], ["loose/one.yaml"]),
        (["loose/one.yaml", "loose/two.yaml"], ["loose/one.yaml", "loose/two.yaml"]),
        (["other"], ["other/config/team/far.yaml"]),
        (["other/config/team/far.yaml"], ["other/config/team/far.yaml"]),
        (["--config", "other/config"], ["other/config/team/far.yaml"]),
    ],
)
def test_paths(repo, paths, checked):
    for name in ("config/top", "config/team/own", "config/_draft", "loose/one", "loose/two"):
        repo.write(f"{name}.yaml", BAD)
    repo.write("config/team/_defaults.yaml", "tags: team")
    repo.write("other/config/_defaults.yaml", "templates: {t: {}}")
    repo.write("other/config/team/far.yaml", "tasks: {a: {extends: t, needs: z}}")
    assert repo.places(*paths) == [(name, 1, "unknown-task") for name in checked]


def test_one_file_is_checked_against_the_ids_of_the_others(repo):
    repo.write("config/sales.yaml", GOOD)
    repo.write("config/copy.yaml", f"dag_id: sales\n{BAD}")
    assert {code for _, _, code in repo.places("config/sales.yaml")} == {"repeated-dag-id"}


@pytest.mark.parametrize("path", ["config/gone.yaml", "notes.txt"])
def test_a_wrong_path_is_wrong_usage(repo, path):
    repo.write("notes.txt", "")
    assert repo.run("check", path) == (2, "")


def test_airflow_is_imported_only_for_a_config_that_needs_it(repo):
    repo.write(
        "config/plain.yaml",
        """
        schedule: 0 9 * * 1
        params: {n: {type: integer, default: 1}}
        tasks:
          a: {http: {conn_id: api, endpoint: "/{{ params.n }}"}, executor: Any}
          b: {python: os.getcwd, on_failure_callback: os.getcwd}
          c: {sql: {conn_id: db, query: select 1}}
        """,
    )
    script = "import sys, branchline.cli as c; print(c.main(['check']), 'airflow' in sys.modules)"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout.splitlines() == ["Checked 1 file: no mistakes.", "0 False"]


def test_the_names_that_check_allows_are_those_that_a_run_has():
    from airflow.sdk.definitions.context import Context

    from branchline.expressions.evaluate import _sandbox
    from branchline.runtime.run import Run

    assert Context.__annotations__.keys() <= names.CONTEXT_NAMES
    assert {name for name in vars(Run) if not name.startswith("_")} == names.RUN_NAMES
    assert _sandbox.filters.keys() == names.FILTERS
    assert _sandbox.globals.keys() <= names.NAMES


def test_the_hook_in_the_docs_is_the_one_shipped():
    (shipped,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    page = (ROOT / "docs/checks.md").read_text(encoding="utf-8")
    example = yaml.safe_load(page.partition("# .pre-commit-config.yaml")[2].partition("```")[0])
    assert example["repos"][0]["hooks"][0].items() <= shipped.items()


def schema(name):
    return json.loads((ROOT / f"schema/{name}.json").read_text())


@pytest.mark.parametrize(("name", "options"), [("branchline", []), ("scenarios", ["--scenarios"])])
def test_the_committed_schema_is_current_and_described(repo, name, options):
    printed = json.loads(repo.run("schema", *options)[1])
    command = " ".join(["branchline schema", *options])
    assert printed == schema(name), f"run `{command} > schema/{name}.json`"
    jsonschema.Draft7Validator.check_schema(printed)
    for model in (printed, *printed["$defs"].values()):
        for key, field in model.get("properties", {}).items():
            assert field.get("description"), f"`{key}` of {model['title']} has no docstring"


@pytest.mark.parametrize(
    ("name", "folder"), [("branchline", "config"), ("scenarios", "tests/scenarios")]
)
def test_the_examples_fit_the_schema(name, folder):
    validator = jsonschema.Draft7Validator(schema(name))
    for path in examples.files(folder):
        as_json = json.dumps(yaml.safe_load(path.read_text(encoding="utf-8")), default=str)
        validator.validate(json.loads(as_json))


def test_the_examples_point_at_the_schema():
    line = "# yaml-language-server: $schema=../schema/branchline.json\n"
    assert [path for path in examples.files() if line not in path.read_text()] == []


@pytest.mark.parametrize(
    ("config", "fits"),
    [
        ("{x-a: 1, tags: one, catchup: 'no', tasks: {a: null, b: {needs: a, retries: '2'}}}", True),
        ("params: {a: 1, b: {colour: red}, c: {type: [string, null], default: null}}", True),
        (
            "tasks: {a: {bash: {$file: a.sh}}, b: {short_circuit: x}, c: {http: {method: get}}}",
            True,
        ),
        ("tasks: {a: {retries: '{{ matrix.n }}', retry_delay: 90, needs: {any: [b]}}}", True),
        ("{schedule: [a, b], tasks: {a: {on_failure_callback: [m.f, {uses: m.N}]}}}", True),
        ("schedul: 1h", False),
        ("tasks: [a]", False),
        ("tasks: {a: {retries: many}}", False),
        ("tasks: {a: {bash: {comand: date}}}", False),
        ("tasks: {a: {trigger_rule: all_succes}}", False),
        ("tasks: {a: {group: {tasks: {b: {htp: {}}}}}}", False),
        ("params: {a: {type: strng}}", False),
    ],
)
def test_what_an_editor_marks(config, fits):
    assert jsonschema.Draft7Validator(schema("branchline")).is_valid(yaml.safe_load(config)) == fits
