import textwrap

import pytest

from branchline.factory import try_build
from branchline.project import Project, needs_airflow
from tests.format import parts


class Configs:
    """A config folder. Its DAG is `example` unless a test says otherwise."""

    def __init__(self, repo):
        self.repo = repo
        self.folder = repo / "config"

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))

    def load(self, text):
        self.write("example.yaml", text)
        project = Project([self.folder], self.repo)
        loaded = project.load()
        built = [try_build(plan, project) for plan in loaded.plans]
        for plan, each in zip(loaded.plans, built, strict=True):
            assert needs_airflow(plan) or not isinstance(each, list), f"`check` would miss {each}"
        refused = [finding for each in built if isinstance(each, list) for finding in each]
        dags = {each.dag_id: each for each in built if not isinstance(each, list)}
        return dags, sorted({*loaded.findings, *refused})

    def dags(self, text):
        dags, findings = self.load(text)
        assert not findings, findings
        return dags

    def dag(self, text):
        return self.dags(text)["example"]

    def run(self, text, **options):
        from branchline.testing.runner import run_dag

        return run_dag(self.dag(text), **options)

    def finding(self, text):
        """The only finding, as `line: message [code]`."""
        dags, findings = self.load(text)
        assert not dags
        assert len(findings) == 1, findings
        return f"{findings[0].position.line}: {findings[0].message} [{findings[0].code}]"


@pytest.fixture
def configs(tmp_path, monkeypatch):
    monkeypatch.delenv("BRANCHLINE_ENV", raising=False)
    return Configs(tmp_path)


@pytest.fixture
def calls():
    parts.CALLS.clear()
    return parts.CALLS


@pytest.fixture
def sqlite(tmp_path):
    return {"conn_type": "sqlite", "host": str(tmp_path / "data.db")}
