"""The pytest plugin. Every pytest run loads it, so it imports the rest only when it is used."""

from __future__ import annotations

import re
from collections.abc import Generator
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from branchline.testing.harness import Harness

_PATTERN = "tests/scenarios/*"
_SUMMARY = pytest.StashKey[str]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("branchline", "Branchline scenarios")
    group.addoption(
        "--branchline-config", action="append", type=Path, metavar="DIR", help="the config folder"
    )
    group.addoption(
        "--branchline-min-coverage",
        type=float,
        metavar="N",
        help="fail unless the scenarios take N percent of all branch outcomes",
    )
    group.addoption(
        "--branchline-log", action="store_true", help="show Airflow's log of a failed scenario"
    )
    parser.addini(
        "branchline_scenarios",
        "patterns for the paths of scenario files",
        type="args",
        default=[_PATTERN],
    )
    parser.addini(
        "branchline_coverage",
        "the DAGs that coverage counts: `tested` or `all` (default: all, with a minimum)",
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if not re.fullmatch(r"[^_.].*\.ya?ml", file_path.name, re.IGNORECASE):
        return None
    patterns = parent.config.getini("branchline_scenarios")
    if not any(fnmatch(file_path.as_posix(), f"*/{pattern}") for pattern in patterns):
        return None
    # A repo that has no DAGs may keep some other tool's files in the same folder.
    root = parent.config.rootpath
    is_ours = patterns != [_PATTERN] or (root / "dags").is_dir() or (root / "config").is_dir()
    if not is_ours and b"scenarios" not in file_path.read_bytes():
        return None
    from branchline.testing.items import ScenarioFile

    return ScenarioFile.from_parent(parent, path=file_path)


@pytest.hookimpl(wrapper=True)
def pytest_runtestloop(session: pytest.Session) -> Generator[None, object, object]:
    result = yield
    config = session.config
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or hasattr(config, "workerinput") or config.option.collectonly:
        return result
    # Under xdist, only the reports reach this process.
    reports = [report for reports in reporter.stats.values() for report in reports]
    records = [report.branchline for report in reports if hasattr(report, "branchline")]
    if records or config.option.branchline_min_coverage is not None:
        from branchline.testing.items import measure_coverage

        config.stash[_SUMMARY] = measure_coverage(session, records)
    return result


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    if summary := terminalreporter.config.stash.get(_SUMMARY, None):
        terminalreporter.section("branch coverage")
        terminalreporter.line(summary)


@pytest.fixture(scope="session")
def branchline(pytestconfig: pytest.Config) -> Harness:
    """Runs a DAG of the repo, or a config given as text, through a real `dag.test()`."""
    from branchline.testing.items import harness_of

    return harness_of(pytestconfig)
