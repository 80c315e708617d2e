"""Commands that take long say how far they have come, and quick ones say nothing."""

import io
from itertools import count

import pytest

from branchline.cli import main, progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def slow_clock(monkeypatch):
    seconds = count(step=60)
    monkeypatch.setattr(progress, "monotonic", lambda: next(seconds))


@pytest.fixture
def config(tmp_path):
    (tmp_path / "fan.yaml").write_text("tasks: {each: {for_each: [a, b], bash: date}}")
    (tmp_path / "one.yaml").write_text("tasks: {only: {}}")
    return ["--config", str(tmp_path)]


def test_a_quick_check_is_silent(config, capsys, monkeypatch):
    monkeypatch.setattr(progress, "monotonic", lambda: 0)
    assert main(["check", *config]) == 0
    assert capsys.readouterr().err == ""


def test_a_terminal_gets_one_line_that_is_erased(config, slow_clock, monkeypatch):
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    assert main(["check", *config]) == 0
    assert "\n" not in terminal.getvalue()
    assert terminal.getvalue().endswith("checked 2 files\r\x1b[K")


def test_a_long_run_names_each_item(config, slow_clock, capsys):
    assert main(["run", "fan", *config]) == 0
    assert capsys.readouterr().err.endswith("running each, item 1\nrunning each, item 2\n")
