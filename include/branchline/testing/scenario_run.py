"""One run of one scenario, from its mistakes to its verdict."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from typing import Any

from branchline.findings import Finding, UsageError
from branchline.plan.model import Plan
from branchline.spec.scalars import as_data
from branchline.testing.expectations import Problem, unmet
from branchline.testing.fence import Fence, addresses_of, proxied
from branchline.testing.files import Suite, mistakes
from branchline.testing.report import turning_points
from branchline.testing.result import Run
from branchline.testing.server import MockServer
from branchline.testing.subject import Subject
from branchline.testing.watchdog import RunTimeoutError


class ScenarioError(AssertionError):
    """A run that is not as expected. The message says how, and which way the run went."""

    def __init__(self, findings: Iterable[Finding], plan: Plan, run: Run | None) -> None:
        self.findings = list(findings)
        self.run = run
        lines = [str(finding) for finding in self.findings]
        if run and (points := list(turning_points(plan, run))):
            lines += ["", "What happened:", *(f"  {line}" for line in points)]
        super().__init__("\n".join(lines))


class ScenarioRun:
    def __init__(self, subject: Subject, suite: Suite, name: str) -> None:
        self._subject = subject
        self._suite = suite
        self._name = name
        self._scenario = suite.scenarios[name]
        self.problems = list(mistakes(self._scenario, subject.plan))

    def play(
        self, params: Mapping[str, Any], server: MockServer | None, *, judged: bool = True
    ) -> Run:
        """Raises `ScenarioError` unless it passes. With no `server`, nothing is mocked."""
        run = None
        try:
            run = None if self.problems else self._run(params, server)
        except RunTimeoutError as error:
            self.problems.append(Problem(("timeout",), "timeout", str(error)))
            run = error.run
        except UsageError as error:
            self.problems.append(Problem((), "bad-run", str(error)))
        else:
            if run and judged:
                self.problems += unmet(self._scenario.expect, self._subject.plan, run)
        if run is None or self.problems:
            findings = (self._suite.finding(self._name, each) for each in self.problems)
            raise ScenarioError(findings, self._subject.plan, run)
        return run

    def _run(self, params: Mapping[str, Any], server: MockServer | None) -> Run:
        self._subject.build()  # It makes Airflow private before these imports load it.
        from branchline.runtime.http import network
        from branchline.testing.mocks import Mocks, NoWaits

        scenario, plan = self._scenario, self._subject.plan
        player = Mocks(plan, scenario.mocks, server) if server else NoWaits()
        allowed = list(addresses_of(scenario.connections.values()))
        with ExitStack() as stack:
            if server:
                stack.enter_context(proxied(server.ready(), direct=allowed))
                allowed.append((server.host, server.port))
            fence = Fence(allowed, loopback=server is None)
            stack.enter_context(fence.raised())
            stack.enter_context(network.replaced_by(player))
            run = self._subject.run(
                params={**as_data(scenario.conf), **params},
                at=scenario.at,
                connections=scenario.connections,
                variables={key: _variable(value) for key, value in scenario.variables.items()},
                timeout=scenario.timeout.total_seconds(),
                around=player.around,
            )
        self.problems += _escapes(fence, server)
        if isinstance(player, Mocks):
            run.requests = player.requests
            self.problems += [*player.problems(), *_missing_connections(run)]
        return run


def _variable(value: Any) -> Any:
    return value if isinstance(value, str) else as_data(value)


def _escapes(fence: Fence, server: MockServer | None) -> Iterator[Problem]:
    for call in dict.fromkeys(fence.refused + (server.strays if server else [])):
        message = f"a task tried to reach {call}: mock that task, or give it a connection"
        yield Problem(("mocks",), "no-mock", message)


def _missing_connections(run: Run) -> Iterator[Problem]:
    """Such a failure is the scenario's and not the DAG's, so it is never the expected one."""
    for task_id, error in run.errors.items():
        if error.startswith("AirflowNotFoundException: The conn_id"):
            message = f"`{task_id}` needs a connection: mock the task, or add it to `connections`"
            yield Problem(("mocks",), "no-mock", message)
