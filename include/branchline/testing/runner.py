"""One fast, real `dag.test()` of a DAG object, on the private Airflow."""

from __future__ import annotations

import copy
import io
import os
import sqlite3
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

from branchline.findings import UsageError
from branchline.testing import home, internals, logs
from branchline.testing.environment import set_secrets
from branchline.testing.result import Instance, Run
from branchline.testing.watchdog import Interrupt, RunTimeoutError, Watchdog

if TYPE_CHECKING:
    from airflow.sdk import DAG

Around = Callable[[Any, Callable[[], Any]], Any]
"""Given a task's context and its work, does the work or stands in for it."""


@dataclass(frozen=True)
class Live:
    """A run against real services.

    It sees the environment's connections and Variables, and really waits between polls.
    """

    on_wait: Callable[[str], None]
    """Told which tasks the run has begun to wait for."""
    on_start: Callable[[str], None] = lambda _: None
    """Told which task, and which of its items, is about to be tried."""
    retry_delays: bool = False
    """Whether it also waits before a retry."""


def run_dag(
    dag: DAG,
    *,
    params: Mapping[str, Any] | None = None,
    at: datetime | None = None,
    connections: Mapping[str, str | Mapping[str, Any]] | None = None,
    variables: Mapping[str, Any] | None = None,
    timeout: float | None = 60,
    live: Live | None = None,
    around: Around | None = None,
) -> Run:
    """Run `dag` on an empty database. Without `at`, the run has no logical date.

    A connection is an http(s) base URL, an Airflow URI or a mapping of its fields.
    """
    _refuse_impossible(dag, params or {}, at)
    recorder = _Recorder(dag, Watchdog(timeout), around, live)
    observed = internals.observed(
        recorder, skip_pokes=not live, skip_retries=not (live and live.retry_delays)
    )
    with patch.dict(os.environ, home.run_settings()), logs.captured(recorder.log):
        set_secrets(connections or {}, variables or {}, keep_own=live is not None)
        _database.reset_for(dag)
        conf = dict(params or {})
        try:
            with observed, internals.param_defaults_kept(dag), recorder.watchdog.watching():
                dag_run = type(dag).test(dag, logical_date=at, run_after=at, run_conf=conf)
            return recorder.finish(str(dag_run.state))
        except Interrupt:
            internals.close_session()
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


@dataclass
class _Recorder:
    dag: DAG
    watchdog: Watchdog
    around: Around | None
    live: Live | None
    log: io.StringIO = field(default_factory=io.StringIO)
    started: dict[tuple[str, int], Instance] = field(default_factory=dict)
    idle_passes: int = 0

    def run_try(self, task_id: str, index: int, run: Callable[[], BaseException | None]) -> None:
        self.watchdog.check()
        self.idle_passes = 0
        if self.live:
            self.live.on_start(task_id if index < 0 else f"{task_id}, item {index + 1}")
        instance = self.started.setdefault((task_id, index), Instance(task_id, index))
        start, self.watchdog.task_id = self.log.tell(), task_id
        try:
            instance.error = run()
        finally:
            self.watchdog.task_id = None
            self.log.seek(start)
            instance.log += self.log.read()
        if isinstance(instance.error, KeyboardInterrupt):
            raise instance.error
        self.watchdog.check()

    def execute(self, context: Any, execute: Callable[[], Any]) -> Any:
        try:
            return self.around(context, execute) if self.around else execute()
        except (Interrupt, KeyboardInterrupt):
            context["task"].on_kill()
            raise

    def idle(self) -> bool:
        self.watchdog.check()
        self.idle_passes += 1
        # A skip or a failure moves down one task a pass. After that, the run is really waiting.
        waited = self.idle_passes - len(self.dag.task_dict)
        if waited == 1 and self.live:
            self.live.on_wait(_waiting_tasks())
        return waited > 0

    def explain_timeout(self) -> str:
        place = self.watchdog.place or f"while waiting for {_waiting_tasks()}"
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


def _waiting_tasks() -> str:
    idle = ("success", "skipped", "failed", "upstream_failed", "none")
    waiting = (each for each in internals.read_instances() if each.state not in idle)
    return ", ".join(f"'{each.task_id}' ({each.state})" for each in waiting) or "the next task"


def _describe(error: BaseException | None) -> str:
    if error is None:
        return "Airflow failed the task; its log says why"
    return f"{type(error).__name__}: {error}"
