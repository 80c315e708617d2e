import textwrap

import pytest

from branchline.project import Project
from branchline.testing.files import Suite
from branchline.testing.harness import Harness


class Repo:
    """A user's repo, in a folder of its own."""

    def __init__(self, path):
        self.path = path
        self.harness = Harness(Project([path / "config"], path))

    def write(self, name, text):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text).lstrip("\n"))
        return file

    def play(self, scenario, dag="example"):
        """Run one scenario, whose first line is line 3 of `NAME.yaml`."""
        body = textwrap.indent(textwrap.dedent(scenario).lstrip("\n"), "    ")
        suite = Suite.parse(f"scenarios:\n  it:\n{body}".encode(), f"{dag}.yaml")
        return self.harness.play(suite, "it")


@pytest.fixture
def repo(tmp_path):
    repo = Repo(tmp_path)
    yield repo
    repo.harness.close()
