import json
import os
import sys
import textwrap
from pathlib import Path

import pytest

from branchline.cli import main
from branchline.project import Project

ROOT = Path(__file__).parents[2]


class Repo:
    """A user's repo, which is the current directory."""

    def __init__(self, path, capsys):
        self.path = path
        self.capsys = capsys

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        is_text = isinstance(content, str)
        path.write_bytes(textwrap.dedent(content).lstrip("\n").encode() if is_text else content)
        return path

    def run(self, *arguments):
        status = main(list(map(str, arguments)))
        return status, self.capsys.readouterr().out

    def findings(self, *arguments):
        status, out = self.run("check", "--format", "json", *arguments)
        findings = json.loads(out)
        assert status == any(finding["severity"] == "error" for finding in findings)
        return findings

    def places(self, *arguments):
        return [(each["file"], each["line"], each["code"]) for each in self.findings(*arguments)]

    def check(self, content):
        self.write("config/example.yaml", content)
        return self.findings()

    def spec(self, content):
        self.write("config/example.yaml", content)
        return Project.find().plan("example").spec

    def dag_ids(self):
        return sorted(plan.dag_id for plan in Project.find().load().plans)


@pytest.fixture
def repo(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path, str(ROOT)])
    for name in [name for name in os.environ if name.startswith("BRANCHLINE_")]:
        monkeypatch.delenv(name)
    return Repo(tmp_path, capsys)
