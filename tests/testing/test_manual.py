"""The examples in docs/testing.md pass."""

import re
from pathlib import Path

import pytest

from branchline.testing.files import Suite

MANUAL = (Path(__file__).parents[2] / "docs/testing.md").read_text(encoding="utf-8")
SUITES = [
    Suite.parse(text.encode(), name)
    for text, name in re.findall(r"```yaml\n(# (tests/scenarios/\S+)\n.*?)```", MANUAL, re.DOTALL)
]


@pytest.mark.parametrize(
    ("suite", "name"), [pytest.param(s, name, id=name) for s in SUITES for name in s.scenarios]
)
def test_scenario(branchline, suite, name):
    assert branchline.play(suite, name).state == suite.scenarios[name].expect.state


def test_python(branchline, httpserver):
    [code] = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    tests = {}
    exec(code, tests)

    tests["test_second_task"](branchline)
    tests["test_with_httpserver"](branchline, httpserver)
