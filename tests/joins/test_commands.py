"""`branchline paths` and `branchline graph`."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from branchline.build import build_dag
from branchline.cli import main
from tests.planning import plan_of, write

REPO = Path(__file__).parents[2]
AWKWARD = """
params: {x: a}
tasks:
  end: {branch: {switch: params.x, cases: {'say "hi" <b>|#1': g, 서울: join}}}
  g: {only_if: params.x != '\\\\', group: {tasks: {one: {bash: date}, two: {bash: date}}}}
  s: {bash: date}
  join: {needs: g, bash: "echo {{ tasks.s }}"}
finally:
  tidy: {}
"""


def output_of(capsys, *arguments):
    assert main(list(map(str, arguments))) == 0
    return capsys.readouterr().out


def test_paths_as_json(capsys):
    paths = json.loads(output_of(capsys, "paths", "http_branch", "--format", "json"))

    assert len(paths) == 3
    assert paths[1] == {
        "choices": {"branch_task": "2"},
        "ran": ["base_task", "branch_task", "task2", "complete_task"],
        "skipped": ["task1", "task3"],
    }


def test_a_function_may_choose_any_of_its_targets_or_none(capsys):
    paths = json.loads(output_of(capsys, "paths", "item_function", "--format", "json"))

    chosen = [path["choices"]["choose"] for path in paths]
    assert len(chosen) == 8
    assert [] in chosen
    assert ["task_b", "task_c"] in chosen


def test_too_many_combinations_show_each_branch_on_its_own(tmp_path, capsys):
    branch = "  b{0}: {{branch: {{if: params.x, then: t{0}}}}}\n  t{0}: {{}}\n"
    write(tmp_path, "params: {x: true}\ntasks:\n" + "".join(map(branch.format, range(40))))

    text = output_of(capsys, "paths", "example", "--config", tmp_path)
    paths = json.loads(output_of(capsys, "paths", "example", "--config", tmp_path, "--format=json"))

    assert text.startswith("Too many combinations")
    assert len(paths) == 80
    assert paths[1] == {"choices": {"b0": "false"}, "ran": [], "skipped": ["t0"]}


def test_graph_hides_helpers_and_keeps_labels_as_text(tmp_path, capsys):
    write(tmp_path, AWKWARD)

    graph = output_of(capsys, "graph", "example", "--config", tmp_path)

    assert "__" not in graph
    assert [line.strip() for line in graph.splitlines() if "-->" in line] == [
        'n0 -->|"say #34;hi#34; #60;b#62;#124;#35;1"| n1',
        'n0 -->|"서울"| n5',
        "n1 --> n5",
        "n4 --> n5",
    ]


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graph_as_svg(tmp_path, capsys):
    write(tmp_path, AWKWARD)

    svg = output_of(capsys, "graph", "example", "--config", tmp_path, "--format", "svg")

    assert {'say "hi" <b>|#1', "서울", "tidy"} <= set(ElementTree.fromstring(svg).itertext())


def test_airflows_graph_has_the_same_labels(tmp_path):
    dag = build_dag(plan_of(tmp_path, AWKWARD), tmp_path.parent)

    assert dag.edge_info["end"] == {
        "g__if": {"label": 'say "hi" <b>|#1'},
        "end__to__join": {"label": "서울"},
    }


def test_an_unknown_dag_is_wrong_usage(capsys):
    assert main(["paths", "http_brunch"]) == 2
    assert "did you mean `http_branch`" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["paths", "graph"])
def test_airflow_is_not_imported(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "branchline", command, "http_branch"]

    done = subprocess.run(arguments, capture_output=True, text=True, check=True, cwd=REPO)

    assert "task2" in done.stdout
    assert not re.search(r"\| +airflow", done.stderr)


PICTURED = re.compile(
    r"```yaml\n(# config/(\w+)\.yaml\n(?:(?!```).)*)```\n\n```mermaid\n(.*?)```"
    r"(?:\n\n```text\n(.*?)```)?",
    re.DOTALL,
)


@pytest.mark.parametrize(("page", "count"), [("README.md", 1), ("docs/branching.md", 7)])
def test_the_docs_show_what_the_commands_print(page, count, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    shapes = PICTURED.findall((REPO / page).read_text(encoding="utf-8"))

    assert len(shapes) == count
    for config, name, graph, paths in shapes:
        write(tmp_path, config, name)
        assert output_of(capsys, "graph", name, "--config", tmp_path) == graph
        assert paths in ("", output_of(capsys, "paths", name, "--config", tmp_path))
