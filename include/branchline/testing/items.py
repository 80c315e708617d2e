"""Scenario files and scenarios as pytest's collectors and items."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from branchline.findings import ConfigError, UsageError, has_errors
from branchline.plan.model import Plan
from branchline.project import Project
from branchline.source.excerpt import show
from branchline.source.tree import locate
from branchline.testing.coverage import Coverage, Taken, taken_by
from branchline.testing.files import Suite
from branchline.testing.harness import Harness
from branchline.testing.scenario_run import ScenarioError

Record = tuple[str, list[Taken]]
"""A scenario's DAG, and the outcomes that it took if it passed."""

_HARNESS = pytest.StashKey[Harness]()


def harness_of(config: pytest.Config) -> Harness:
    if _HARNESS not in config.stash:
        config.stash[_HARNESS] = harness = Harness(_project(config))
        config.add_cleanup(harness.close)
        config.pluginmanager.register(_Recorder())
    return config.stash[_HARNESS]


def _project(config: pytest.Config) -> Project:
    start = config.invocation_params.dir
    if folders := config.option.branchline_config:
        return Project.find([start / folder for folder in folders])
    # With no ini file, pytest's root is the folder of the tests that it was given.
    root = config.rootpath
    repos = [root, *(folder.parent for folder in (root, *root.parents) if folder.name == "tests")]
    projects = [Project.beside(repo / "dags") for repo in (*repos, start)]
    return next(filter(_has_configs, projects), projects[-1])


def _has_configs(project: Project) -> bool:
    return any(folder.is_dir() for folder in project.folders)


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        harness_of(self.config)
        name = str(self.path).removeprefix(f"{self.config.invocation_params.dir}{os.sep}")
        try:
            suite = Suite.read(self.path, name)
        except ConfigError as error:
            shown = ConfigError(
                error.findings, show(error.findings, self.config.invocation_params.dir)
            )
            # An error in collection would stop every other file too.
            yield BrokenFile.from_parent(self, name=self.path.name, error=shown)
        else:
            for scenario in suite.scenarios:
                yield ScenarioItem.from_parent(self, name=scenario, suite=suite)


class _Item(pytest.Item):
    line = 0

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        error = excinfo.value
        if not isinstance(error, ScenarioError | ConfigError):
            return super().repr_failure(excinfo, style)
        if isinstance(error, ScenarioError) and error.run and self.config.option.branchline_log:
            return f"{error}\n\nAirflow's log:\n{error.run.log}"
        return str(error)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.line, f"{self.path.stem}: {self.name}"


class BrokenFile(_Item):
    def __init__(self, *, error: ConfigError, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.error = error

    def runtest(self) -> None:
        raise self.error


class ScenarioItem(_Item):
    def __init__(self, *, suite: Suite, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.suite = suite
        self.line = locate(suite.tree, ("scenarios", self.name), key=True).line - 1
        self.taken: list[Taken] = []

    def runtest(self) -> None:
        self.taken = taken_by(harness_of(self.config).play(self.suite, self.name))


class _Recorder:
    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, Any]:
        report = yield
        if isinstance(item, ScenarioItem) and report.when == "call":
            report.branchline = item.suite.dag_id, item.taken
        return report


def measure_coverage(session: pytest.Session, records: Sequence[Record]) -> str:
    """The coverage report. The session fails if it is below the minimum."""
    config = session.config
    minimum, project = config.option.branchline_min_coverage, harness_of(config).project
    taken: dict[str, set[Taken]] = {}
    for dag_id, outcomes in records:
        taken.setdefault(dag_id, set()).update((step, arm) for step, arm in outcomes)
    scope = config.getini("branchline_coverage") or ("tested" if minimum is None else "all")
    plans, broken = _all_plans(project) if scope == "all" else (_plans(project, taken), [])
    coverage = Coverage(plans, taken)
    # A long list would push the failures off the screen.
    lines = [*coverage.lines(untested=not session.testsfailed), *broken]
    if minimum is not None and (broken or not coverage.reaches(minimum)):
        session.testsfailed += 1
        cause = "cannot be measured with broken configs" if broken else f"is below {minimum:g}%"
        lines.append(f"FAILED: branch coverage {cause}")
    return "\n".join(lines)


def _all_plans(project: Project) -> tuple[list[Plan], list[str]]:
    try:
        loaded = project.load()
    except ConfigError as error:
        return [], [str(error)]
    return loaded.plans, [str(each) for each in loaded.findings if has_errors([each])]


def _plans(project: Project, dag_ids: Iterable[str]) -> list[Plan]:
    plans = []
    for dag_id in dag_ids:
        with suppress(ConfigError, UsageError):  # Its scenarios have failed, and said why.
            plans.append(project.plan(dag_id))
    return plans
