"""The one harness: scenarios, the `branchline` fixture and `--scaffold` all run through it."""

from __future__ import annotations

import json
import tempfile
import textwrap
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, TypedDict, Unpack

from branchline.findings import ConfigError, Finding, UsageError
from branchline.project import Project
from branchline.source.tree import locate
from branchline.testing import params
from branchline.testing.expectations import Problem
from branchline.testing.files import Suite
from branchline.testing.result import Run
from branchline.testing.scenario_run import ScenarioRun
from branchline.testing.server import MockServer
from branchline.testing.subject import Subject


class Options(TypedDict, total=False):
    """The keys of a scenario, as Python values."""

    params: Mapping[str, Any]
    conf: Mapping[str, Any]
    at: datetime | str | None
    variables: Mapping[str, Any]
    connections: Mapping[str, str | Mapping[str, Any]]
    mocks: Mapping[str, Any]
    """Without it nothing is mocked, and tasks may call any server on loopback."""
    expect: Mapping[str, Any]
    """Without it nothing is expected: assert on the `Run`."""
    timeout: float


class Harness:
    """Runs DAGs through the real factory and a real `dag.test()`."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._subjects: dict[str, Subject] = {}
        self._server = MockServer()

    def close(self) -> None:
        if self._server.is_running():
            self._server.stop()

    def run(self, dag_id: str, **options: Unpack[Options]) -> Run:
        """Run a DAG of the repo."""
        return self._run(self.subject(dag_id), options)

    def run_yaml(self, config: str, dag_id: str = "example", **options: Unpack[Options]) -> Run:
        """Run a config given as text. Raises `ConfigError` if it has mistakes."""
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, f"{dag_id}.yaml").write_text(textwrap.dedent(config), encoding="utf-8")
            project = Project([Path(folder)], self.project.repo)
            return self._run(Subject(project, dag_id), options)

    def play(self, suite: Suite, name: str) -> Run:
        """Run one scenario of a file. Raises `ScenarioError` or `ConfigError` unless it passes."""
        try:
            subject = self.subject(suite.dag_id)
        except UsageError as error:
            position = locate(suite.tree, ("dag",))
            raise ConfigError([Finding(position, "unknown-dag", str(error))]) from None
        scenario_run, values = ScenarioRun(subject, suite, name), {}
        for key, value in suite.scenarios[name].params.items():
            try:
                values[key] = params.from_yaml(subject.plan, key, value)
            except UsageError as error:
                scenario_run.problems.append(Problem(("params", key), "bad-param", str(error)))
        return scenario_run.play(values, self._server)

    def subject(self, dag_id: str) -> Subject:
        if dag_id not in self._subjects:
            self._subjects[dag_id] = Subject(self.project, dag_id)
        return self._subjects[dag_id]

    def _run(self, subject: Subject, options: Options) -> Run:
        scenario = {key: value for key, value in options.items() if value is not None}
        # JSON is YAML, so the arguments get the checks and the messages of a file.
        text = json.dumps({"scenarios": {"test": scenario}}, default=str, ensure_ascii=False)
        suite = Suite.parse(text.encode(), "<arguments>")
        server = self._server if "mocks" in scenario else None
        scenario_run = ScenarioRun(subject, suite, "test")
        return scenario_run.play(options.get("params") or {}, server, judged="expect" in scenario)
