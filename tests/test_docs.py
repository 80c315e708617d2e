"""The YAML examples and the links in the docs. tests/check/ runs the mistakes in checks.md."""

import re
import shutil
import textwrap
from pathlib import Path

import pytest
import yaml

from branchline.project import Project
from branchline.source.reader import read
from branchline.spec.dag import Dag
from branchline.testing.files import Suite

REPO = Path(__file__).parents[1]
PAGES = [*sorted(REPO.glob("*.md")), *sorted(REPO.glob("docs/*.md"))]
DAG_KEYS = {field.alias or name for name, field in Dag.model_fields.items()}
EXAMPLES = {
    f"{page.name}:{text.count(chr(10), 0, match.start()) + 1}": textwrap.dedent(match[1])
    for page in PAGES
    if page.name != "checks.md" and (text := page.read_text(encoding="utf-8"))
    for match in re.finditer(r"```yaml\n(.*?) *```", text, re.DOTALL)
}


def as_config(example):
    """An example is a whole config, some of its top-level keys, or the content of `tasks`."""
    keys = read(example.encode(), "example", []).keys()
    if not keys <= DAG_KEYS:
        return "tasks:\n" + textwrap.indent(example, "  ")
    return example if "tasks" in keys else f"{example}tasks: {{only: {{}}}}\n"


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_yaml_example(example, tmp_path):
    named = re.match(r"# (\S+\.ya?ml)", example)
    file = named[1] if named else "config/example.yaml"
    if file.startswith("tests/scenarios/"):
        assert Suite.parse(example.encode(), file).scenarios
    elif file.startswith("config/"):
        shutil.copytree(REPO / "config/sql", tmp_path / "config/sql")
        (tmp_path / file).write_text(as_config(example), encoding="utf-8")
        loaded = Project.find([tmp_path / "config"]).load(advice=True)
        # A few tasks out of context may read params that their config would declare.
        assert [f for f in loaded.findings if named or f.code != "undeclared-param"] == []
        assert loaded.plans
    else:
        assert isinstance(yaml.safe_load(example), dict)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8"))

    for file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
