"""Scenario files: read with their positions, and checked against the DAG that they test."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from branchline.findings import ConfigError, Finding, Position, did_you_mean, has_errors
from branchline.plan.model import Plan, PlannedTask
from branchline.source.discovery import SUFFIXES
from branchline.source.reader import read, read_file
from branchline.source.tree import KeyPath, Map, locate
from branchline.spec.validate import validate
from branchline.testing.expectations import STATE_LISTS, Problem
from branchline.testing.scenario import ByItem, Mock, Scenario, ScenarioFile

FOLDER = Path("tests/scenarios")


@dataclass(frozen=True)
class Suite:
    """The scenarios of one file."""

    dag_id: str
    scenarios: dict[str, Scenario]
    tree: Map

    @classmethod
    def read(cls, path: Path, name: str) -> Self:
        """`name` is how findings refer to the file. Raises `ConfigError`."""
        findings: list[Finding] = []
        return cls._of(read_file(path, findings, name), name, findings)

    @classmethod
    def parse(cls, content: bytes, name: str) -> Self:
        findings: list[Finding] = []
        return cls._of(read(content, name, findings), name, findings)

    @classmethod
    def _of(cls, tree: Any, name: str, findings: list[Finding]) -> Self:
        if not isinstance(tree, Map):
            message = "a scenario file is a mapping with the key `scenarios`"
            raise ConfigError([*findings, Finding(Position(name), "no-scenarios", message)])
        file = validate(ScenarioFile, tree, findings)
        if file is None or has_errors(findings):
            raise ConfigError(findings)
        return cls(file.dag or Path(name).stem, file.scenarios, tree)

    def finding(self, scenario: str, problem: Problem) -> Finding:
        position = locate(self.tree, ("scenarios", scenario, *problem.path), key=True)
        return Finding(position, problem.code, problem.message)


def scenario_files(path: Path) -> list[Path]:
    """The scenario files in and below a folder, or the file itself."""
    return sorted(
        each
        for each in (path.rglob("*") if path.is_dir() else [path])
        if each.is_file() and each.suffix.lower() in SUFFIXES and each.name[0] not in "_."
    )


def mistakes(scenario: Scenario, plan: Plan) -> Iterator[Problem]:
    """What is wrong with a scenario whatever a run would do."""
    if scenario.todo is not None:
        yield Problem(("todo",), "todo", f"fill this in, then remove `todo`: {scenario.todo}")
    for name, path, may_be_group in _named_tasks(scenario):
        if name not in plan.tasks:
            message = f"`{plan.dag_id}` has no task `{name}`{did_you_mean(name, plan.tasks)}"
            yield Problem(path, "unknown-task", message)
        elif plan.tasks[name].spec.group and not may_be_group:
            yield Problem(path, "unknown-task", f"`{name}` is a group: name one of its tasks")
        elif path[0] == "mocks":
            reasons = _unfit_mocks(plan.tasks[name], scenario.mocks[name])
            yield from (Problem(path, "bad-mock", reason) for reason in dict.fromkeys(reasons))
        elif path[1] == "requests" and not plan.tasks[name].spec.http:
            yield Problem(path, "bad-value", f"`{name}` is not an `http` task")


def _named_tasks(scenario: Scenario) -> Iterator[tuple[str, KeyPath, bool]]:
    for name in scenario.mocks:
        yield name, ("mocks", name), False
    for key in STATE_LISTS:
        for index, name in enumerate(getattr(scenario.expect, key) or ()):
            yield name, ("expect", key, index), True
    for key in ("requests", "results", "errors", "tries"):
        for name in getattr(scenario.expect, key):
            yield name, ("expect", key, name), False


def _unfit_mocks(task: PlannedTask, given: Mock | list[Mock] | ByItem) -> Iterator[str]:
    spec = task.spec
    if isinstance(given, ByItem) and spec.for_each is None:
        yield f"`{task.id}` has no `for_each`, so its mocks cannot go `by_item`"
    decides = spec.branch or spec.short_circuit
    scripts: Iterable[Any] = given.by_item.values() if isinstance(given, ByItem) else [given]
    for script in scripts:
        if isinstance(script, Mock) and "times" in script.keys_written:
            yield "`times` belongs in a list: a lone mock answers every time"
        for mock in script if isinstance(script, list) else [script]:
            if task.kind is None:
                yield f"`{task.id}` is an empty task: there is nothing to mock"
            elif not spec.http and not mock.replaces_task:
                yield f"`{task.id}` is not an `http` task, so its mock is `result` or `fail`"
            elif decides and not decides.python and mock.fail is None:
                yield f"`{task.id}` decides by an expression: mock what it reads instead"
