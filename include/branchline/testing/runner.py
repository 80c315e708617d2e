"""One fast, real `dag.test()` of a DAG object, on the private Airflow."""

from __future__ import annotations

import copy
import io
import json
import os
import sqlite3
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

from branchline.findings import UsageError
from branchline.testing import home, internals, logs
from branchline.testing.result import Instance, Run
from branchline.testing.watchdog import RunTimeoutError, Watchdog

if TYPE_CHECKING:
    from airflow.sdk import DAG

Around = Callable[[Any, Callable[[], Any]], Any]
"""Given a task's context and its work, does the work or stands in for it."""


def run_dag(
    dag: DAG,
    *,
    params: Mapping[str, Any] | None = None,
    at: datetime | None = None,
    connections: Mapping[str, str | Mapping[str, Any]] | None = None,
    variables: Mapping[str, Any] | None = None,
    timeout: float | None = 60,
    live: bool = False,
    around: Around | None = None,
) -> Run:
    """Run `dag` on an empty database. Without `at`, the run has no logical date.

    A connection is an http(s) base URL, an Airflow URI or a mapping of its fields. A `live` run also
    sees the connections and Variables in the environment, and really waits between retries and pokes.
    """
    _refuse_impossible(dag, params or {}, at)
    recorder = _Recorder(dag, Watchdog(timeout), around)
    with patch.dict(os.environ, home.empty_bundle()), logs.captured(recorder.log):
        _set_secrets(connections or {}, variables or {}, keep_own=live)
        _database.reset_for(dag)
        try:
            with internals.observed(recorder, skip_waits=not live), recorder.watchdog.watching():
                dag_run = type(dag).test(
                    dag, logical_date=at, run_after=at, run_conf=dict(params or {})
                )
            return recorder.finish(str(dag_run.state))
        except _Abort:
            raise RunTimeoutError(recorder.explain_timeout(), recorder.finish("running")) from None
        finally:
            internals.close_session()


def _refuse_impossible(dag: DAG, params: Mapping[str, Any], at: datetime | None) -> None:
    if at and not (dag.start_date or at) <= at <= (dag.end_date or at):
        # Airflow would give the run no tasks, and call it a success.
        dates = f"from {dag.start_date}" + (f" to {dag.end_date}" if dag.end_date else "")
        raise UsageError(f"`{dag.dag_id}` runs {dates}, so not at {at}")
    for name in dag.params:
        param = copy.copy(dag.params.get_param(name))
        try:
            param.resolve(*([params[name]] if name in params else []))
        except internals.ParamValidationError as error:
            raise UsageError(f"param `{name}`: {str(error).splitlines()[0]}") from None


def _set_secrets(
    connections: Mapping[str, Any], variables: Mapping[str, Any], *, keep_own: bool
) -> None:
    if not keep_own:
        for name in [
            name for name in os.environ if name.startswith(("AIRFLOW_CONN_", "AIRFLOW_VAR_"))
        ]:
            del os.environ[name]
    for conn_id, connection in connections.items():
        os.environ[f"AIRFLOW_CONN_{conn_id.upper()}"] = _connection_text(connection)
    for key, value in variables.items():
        os.environ[f"AIRFLOW_VAR_{key.upper()}"] = (
            value if isinstance(value, str) else json.dumps(value)
        )


def _connection_text(connection: str | Mapping[str, Any]) -> str:
    if not isinstance(connection, str):
        return json.dumps({"conn_type": "http", **connection})
    if connection.startswith(("http://", "https://")):
        # As an Airflow URI, it would lose its https and take its path for the scheme.
        return _connection_text({"host": connection})
    return connection


class _Database:
    """Gives each run a database that holds its DAG and nothing else."""

    blank: sqlite3.Connection | None = None
    latest: tuple[DAG, sqlite3.Connection] | None = None

    def reset_for(self, dag: DAG) -> None:
        internals.start()
        internals.close_session()
        internals.forget_secrets()
        self.blank = self.blank or home.snapshot()
        if self.latest and self.latest[0] is dag:
            home.restore(self.latest[1])
            return
        home.restore(self.blank)
        internals.register(dag)
        if self.latest:
            self.latest[1].close()
        self.latest = dag, home.snapshot()


_database = _Database()


class _Abort(BaseException):
    """Leaves `dag.test()`, which swallows any `Exception`."""


@dataclass
class _Recorder:
    dag: DAG
    watchdog: Watchdog
    around: Around | None
    log: io.StringIO = field(default_factory=io.StringIO)
    started: dict[tuple[str, int], Instance] = field(default_factory=dict)
    idle_passes: int = 0

    def run_try(self, task_id: str, index: int, run: Callable[[], BaseException | None]) -> None:
        self._abort_if_expired()
        self.idle_passes = 0
        instance = self.started.setdefault((task_id, index), Instance(task_id, index))
        start = self.log.tell()
        instance.error = run()
        self.log.seek(start)
        instance.log += self.log.read()
        if isinstance(instance.error, KeyboardInterrupt):
            raise instance.error
        self._abort_if_expired()

    def execute(self, context: Any, execute: Callable[[], Any]) -> Any:
        self.watchdog.task_id = context["ti"].task_id
        try:
            return self.around(context, execute) if self.around else execute()
        finally:
            self.watchdog.task_id = None
            if self.watchdog.expired:
                context["task"].on_kill()

    def idle(self) -> bool:
        self._abort_if_expired()
        self.idle_passes += 1
        # A skip or a failure moves down one task a pass. After that, the run is really waiting.
        return self.idle_passes > len(self.dag.task_dict)

    def _abort_if_expired(self) -> None:
        if self.watchdog.expired:
            raise _Abort

    def explain_timeout(self) -> str:
        over = ("success", "skipped", "failed", "upstream_failed", "none")
        waiting = [
            f"'{each.task_id}' ({each.state})"
            for each in internals.read_instances()
            if each.state not in over
        ]
        place = self.watchdog.place or f"while waiting for {', '.join(waiting) or 'the next task'}"
        return f"the run was ended after {self.watchdog.seconds:g}s, {place}"

    def finish(self, state: str) -> Run:
        stored = {(each.task_id, each.index): each for each in internals.read_instances()}
        instances = [stored[key] for key in self.started | stored if key in stored]
        errors: dict[str, str] = {}
        for each in instances:
            if seen := self.started.get((each.task_id, each.index)):
                each.error, each.log = seen.error, internals.redact(seen.log)
            if each.state == "failed":
                errors.setdefault(each.task_id, internals.redact(_describe(each.error)))
        log = internals.redact(self.log.getvalue())
        helpers = {task_id for task_id in self.dag.task_dict if "__" in task_id}
        return Run(self.dag.dag_id, state, instances, log, errors, helpers)


def _describe(error: BaseException | None) -> str:
    return (
        f"{type(error).__name__}: {error}" if error else "Airflow failed the task; its log says why"
    )
