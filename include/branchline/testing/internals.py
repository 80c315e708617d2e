"""The test runner's every reach into Airflow's internals.

The run itself is Airflow's own `dag.test()`. These patches take out its waits and watch its tasks.
"""

# ruff: noqa: E402
from __future__ import annotations

import asyncio
import atexit
import copy
import functools
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from typing import Any, Protocol
from unittest.mock import patch

from branchline.testing import home

home.isolate()  # Airflow reads its settings as it is imported.

from airflow import configuration, settings
from airflow.dag_processing.bundles.manager import DagBundlesManager
from airflow.dag_processing.collection import update_dag_parsing_results_in_db
from airflow.models.dagcode import DagCode
from airflow.models.taskinstance import TaskInstance
from airflow.models.taskreschedule import TaskReschedule
from airflow.models.xcom import XComModel
from airflow.providers.common.compat.sdk import ParamValidationError as ParamValidationError
from airflow.sdk import DAG
from airflow.sdk._shared import secrets_masker
from airflow.sdk.bases.xcom import BaseXCom
from airflow.sdk.definitions import dag as dag_module
from airflow.sdk.definitions.param import ParamsDict
from airflow.sdk.execution_time import supervisor, task_runner
from airflow.serialization.serialized_objects import LazyDeserializedDAG
from airflow.utils.session import create_session
from sqlalchemy import event, select
from sqlalchemy.orm import object_session

from branchline.testing.result import Instance
from branchline.testing.termination import own_handler_kept

_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


class Observer(Protocol):
    def run_try(self, task_id: str, index: int, run: Callable[[], BaseException | None]) -> None:
        """Call `run`, which makes one try of a task instance and returns its error."""

    def execute(self, context: Any, execute: Callable[[], Any]) -> Any:
        """Call `execute`, which is the task's own work, or stand in for it."""

    def idle(self) -> bool:
        """No task is ready. Return whether to sleep before looking again."""


@functools.cache
def start() -> None:
    """Connect Airflow to the private database, even if it was imported with other settings."""
    migrated = home.restore_migrated()
    if f"sqlite:///{home.database()}" != settings.SQL_ALCHEMY_CONN:
        _leave_users_airflow()
    event.listen(settings.engine, "connect", lambda db, _: db.execute("PRAGMA synchronous=OFF"))
    if not migrated:
        from airflow.utils.db import initdb

        initdb()
        home.cache_migrated()
    _start_execution_api()
    atexit.register(_close_async_engine)


def _close_async_engine() -> None:
    """Airflow's own exit handler does this outside an event loop, and prints a traceback."""
    if settings.async_engine is not None:
        asyncio.run(settings.async_engine.dispose())


def _leave_users_airflow() -> None:
    settings.dispose_orm()
    settings.configure_vars()
    settings.configure_orm()
    if (backends := vars(configuration).get("secrets_backend_list")) is not None:
        backends[:] = configuration.initialize_secrets_backends()


def _start_execution_api() -> None:
    """Serve the in-process API's routes without the layer that translates for older clients.

    That layer takes seconds to build, and the only client here is of the newest version.
    """
    from airflow.api_fastapi.execution_api.routes import execution_api_router
    from airflow.api_fastapi.execution_api.versions import bundle
    from fastapi import Depends, FastAPI

    async def use_newest_version() -> None:
        bundle.api_version_var.set(bundle.versions[0].value)

    api = supervisor.in_process_api_server()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        versioned = api.app
    api.app = FastAPI(
        lifespan=versioned.router.lifespan_context, exception_handlers=versioned.exception_handlers
    )
    api.app.state = versioned.state
    api.app.dependency_overrides = versioned.dependency_overrides
    api.app.include_router(execution_api_router, dependencies=[Depends(use_newest_version)])
    supervisor.in_process_api_server = lambda: api  # type: ignore[assignment]


def register(dag: DAG) -> None:
    """Store the DAG, as the DAG processor would after parsing its file."""
    errors: dict[tuple[str, str], str] = {}
    dag.relative_fileloc = dag.relative_fileloc or dag.fileloc
    with create_session() as session, patch.object(DagCode, "get_code_from_file", return_value="#"):
        DagBundlesManager().sync_bundles_to_db(session=session)
        session.flush()
        serialized = [LazyDeserializedDAG.from_dag(dag)]
        update_dag_parsing_results_in_db(
            home.BUNDLE, None, serialized, errors, None, set(), session=session
        )
    if errors:
        raise ValueError(f"Airflow cannot store DAG '{dag.dag_id}': {' '.join(errors.values())}")


def close_session() -> None:
    settings.Session.remove()  # type: ignore[union-attr]


def redact(value: Any) -> Any:
    """Mask what a worker's log would mask."""
    return secrets_masker.redact(value, max_depth=50)


def forget_secrets() -> None:
    secrets_masker.reset_secrets_masker()


@contextmanager
def param_defaults_kept(dag: DAG) -> Iterator[None]:
    """A task writes its run's values into the DAG's own params, where the next run finds them."""
    holders = [each.params for each in (dag, *dag.tasks) if isinstance(each.params, ParamsDict)]
    params = [holder.get_param(name) for holder in holders for name in holder]
    defaults = [copy.deepcopy(param.value) if param.has_value else param.value for param in params]
    try:
        yield
    finally:
        for param, default in zip(params, defaults, strict=True):
            param.value = default


@contextmanager
def observed(observer: Observer, *, skip_pokes: bool, skip_retries: bool) -> Iterator[None]:
    """Report to `observer` what any `dag.test()` does within this block."""
    run_task, execute_task = dag_module._run_task, task_runner._execute_task

    def run_one(ti: Any, **options: Any) -> BaseException | None:
        result = run_task(ti=ti, **options)
        if skip_pokes and ti.state == "up_for_reschedule":
            _skip_to_next_poke(ti)
        return result.error if result else None

    def run_ready(*, ti: Any, task: Any, **options: Any) -> None:
        for each in _ready_in_order(ti, list(task.dag.task_dict)):
            run = functools.partial(run_one, each, task=task.dag.task_dict[each.task_id], **options)
            observer.run_try(each.task_id, _index(each), run)

    def execute(context: Any, ti: Any, log: Any) -> Any:
        chain_sigterm()
        return observer.execute(context, lambda: execute_task(context, ti, log))

    with ExitStack() as stack:
        chain_sigterm = stack.enter_context(own_handler_kept())
        stack.enter_context(patch.object(dag_module, "_run_task", run_ready))
        stack.enter_context(patch.object(task_runner, "_execute_task", execute))
        stack.enter_context(idle_sleeps(observer.idle))
        if skip_retries:
            stack.enter_context(
                patch.object(TaskInstance, "next_retry_datetime", lambda *_, **__: _LONG_AGO)
            )
        yield


@contextmanager
def idle_sleeps(wanted: Callable[[], bool]) -> Iterator[None]:
    """Ask before each sleep of the loop in `dag.test()`. Anyone else's sleep is left alone."""
    real_sleep = time.sleep

    def sleep(seconds: float) -> None:
        if sys._getframe(1).f_code is not DAG.test.__code__ or wanted():
            real_sleep(seconds)

    with patch.object(time, "sleep", sleep):
        yield


def _ready_in_order(ti: Any, task_ids: list[str]) -> list[Any]:
    """`dag.test()` takes the ready tasks from a set. The first call runs them all, in order."""
    if ti.state != "scheduled":
        return []
    loaded = [each for each in object_session(ti) or [ti] if isinstance(each, TaskInstance)]
    ready = [each for each in loaded if each.state == "scheduled"]
    return sorted(ready, key=lambda each: (task_ids.index(each.task_id), _index(each)))


def _skip_to_next_poke(ti: Any) -> None:
    """Move a sensor's past pokes back by its wait: it is due, and its timeout counts the wait."""
    with create_session(scoped=False) as session:
        pokes = session.scalars(select(TaskReschedule).where(TaskReschedule.ti_id == ti.id)).all()
        now = datetime.now(UTC)
        wait = max([now, *(poke.reschedule_date for poke in pokes)]) - now
        for poke in pokes:
            poke.start_date -= wait
            poke.end_date -= wait
            poke.reschedule_date -= wait


def _index(row: Any) -> int:
    return int(row.region_index if hasattr(row, "region_index") else row.map_index)


def read_instances() -> list[Instance]:
    """Every task instance in the database, with its state and XComs."""
    with create_session() as session:
        found = {
            (ti.task_id, _index(ti)): Instance(
                ti.task_id, _index(ti), str(ti.state or "none"), ti.try_number
            )
            for ti in session.scalars(select(TaskInstance))
        }
        for xcom in session.scalars(select(XComModel)):
            found[xcom.task_id, _index(xcom)].xcoms[xcom.key] = BaseXCom.deserialize_value(xcom)
    return list(found.values())
