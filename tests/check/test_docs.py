"""docs/checks.md has every code in the source, and each of its examples gives what it says."""

import ast
import re
import subprocess
import sys
from importlib.metadata import version

import pytest

from tests.check.conftest import ROOT

PAGE = (ROOT / "docs/checks.md").read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r"^#### `([a-z-]+)`\n(.*?)(?=^###|\Z)", PAGE, re.MULTILINE | re.DOTALL))
NEED_A_RUN = re.findall(
    r"^#### `([a-z-]+)`", PAGE.partition("### Scenarios that run")[2], re.MULTILINE
)
REPORTERS = re.compile(
    r"Finding|Mistake|Problem|Diagnosis|_\w*Error|error|warn|_?report|stop|refuse"
)


def codes_in(node):
    if isinstance(node, ast.Assign) and "code" in ast.unparse(node.targets[0]).lower():
        values = [node.value] if isinstance(node.value, ast.Constant) else []
    elif isinstance(node, ast.Call):
        name = ast.unparse(node.func).rpartition(".")[2]
        reports = REPORTERS.fullmatch(name) and len(node.args) > 1
        values = node.args[:-1] if name != "Mistake" else node.args[1:2]
        values = values if reports else []
    else:
        return []
    texts = [each.value for each in values if isinstance(each, ast.Constant)]
    return [text for text in texts if re.fullmatch(r"[a-z]+(-[a-z]+)*", str(text))]


def test_every_code_in_the_source_is_listed_and_no_other():
    files = (ROOT / "include/branchline").rglob("*.py")
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in files)
    codes = {code for tree in trees for node in ast.walk(tree) for code in codes_in(node)}
    assert codes == SECTIONS.keys()


def write_examples(repo, text, code=None, folder="tests"):
    """Returns the places that the examples mark."""
    marked = []
    for block, file in re.findall(r"```yaml\n(# ([\w/]+\.yaml).*?)```", text, re.DOTALL):
        is_scenario = file.startswith("scenarios/")
        name = f"{folder}/{file}" if is_scenario else f"config/{file.split('/')[-1]}"
        repo.write(name, block.encode())
        lines = enumerate(block.splitlines(), start=1)
        marked += [(name, number, code) for number, line in lines if line.endswith(f"  # {code}")]
    return marked


def write_scenarios_config(repo):
    write_examples(repo, PAGE.partition("### Scenarios\n")[2].partition("####")[0])


@pytest.mark.parametrize("code", sorted(SECTIONS.keys() - {"internal", *NEED_A_RUN}))
def test_an_example_gives_its_code_at_the_marked_lines_and_nothing_else(repo, code, monkeypatch):
    marked = write_examples(repo, SECTIONS[code], code)
    arguments = []
    if command := re.search(
        r"^\$ (?:(\w+)=(\w+) )?branchline check(.*)", SECTIONS[code], re.MULTILINE
    ):
        arguments = command[3].split()
        if command[1]:
            monkeypatch.setenv(command[1], command[2])
    if "# scenarios/" in SECTIONS[code]:
        write_scenarios_config(repo)
        arguments = ["tests/scenarios"]
    if code == "old-airflow" and not version("apache-airflow-core").startswith("3.1."):
        assert repo.findings() == []
        return
    findings = repo.findings(*arguments)
    assert repo.places(*arguments) == (marked or [(arguments[-1], 1, code)])
    severity = "warning" if SECTIONS[code].lstrip().startswith("A warning") else "error"
    assert {finding["severity"] for finding in findings} == {severity}


@pytest.mark.slow
def test_the_examples_that_need_a_run(repo):
    write_scenarios_config(repo)
    marked = []
    for code in NEED_A_RUN:
        marked += write_examples(repo, SECTIONS[code], code, folder=f"tests/scenarios/{code}")
    command = [sys.executable, "-m", "branchline", "test"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=200)
    assert len(marked) == len(NEED_A_RUN)
    for name, line, code in marked:
        assert re.search(rf"{name}:{line}:\d+: .*\[{code}\]", result.stdout), result.stdout


def test_a_bug_on_one_file_is_a_finding_and_spares_the_others(repo, monkeypatch):
    from branchline.plan import loader

    def make_plan(dag_id, *rest, real=loader.make_plan):
        return real(dag_id, *rest) if dag_id == "good" else {}["oops"]

    monkeypatch.setattr(loader, "make_plan", make_plan)
    repo.write("config/good.yaml", "tasks: {a: {}}")
    repo.write("config/unlucky.yaml", "tasks: {a: {}}")
    assert repo.places() == [("config/unlucky.yaml", 1, "internal")]
    assert repo.dag_ids() == ["good"]


def test_the_first_example_prints_what_the_page_shows(repo):
    introduction = PAGE.partition("## In Airflow")[0]
    write_examples(repo, introduction)
    shown = re.search(r"\$ branchline check\n(.*?)```", introduction, re.DOTALL)[1]
    assert repo.run("check") == (1, shown)
