"""Plans of configs given as text, for the tests that need no run."""

import textwrap

from branchline.project import Project


def write(folder, text, name="example"):
    (folder / f"{name}.yaml").write_text(textwrap.dedent(text), encoding="utf-8")
    return Project.find([folder])


def plan_of(folder, text):
    return write(folder, text).plan("example")


def findings_of(folder, text):
    return sorted(write(folder, text).load(advice=True).findings)
