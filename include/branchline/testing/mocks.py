"""Plays a scenario's mocks: answers the requests of HTTP tasks and stands in for other tasks."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NoReturn
from unittest.mock import patch

import requests
from airflow.providers.common.compat.sdk import AirflowFailException
from airflow.providers.http.hooks.http import HttpHook
from airflow.sdk import Connection

from branchline.expressions.evaluate import as_text
from branchline.plan.model import Plan, PlannedTask
from branchline.runtime import branching
from branchline.runtime.http.network import Network, Purpose
from branchline.runtime.items import ITEMS_KEY
from branchline.runtime.results import items_step
from branchline.testing.environment import connection_variable
from branchline.testing.expectations import Problem
from branchline.testing.scenario import ByItem, Mock, TaskMocks
from branchline.testing.server import MockServer, Received

_TOKEN = Mock.model_validate({"json": {"access_token": "test-token"}})


class MockedError(Exception):
    """What a `fail:` mock raises."""


class NoWaits(Network):
    """The real network, with no back-off and no poll interval. A poll's timeout counts them."""

    def __init__(self) -> None:
        self.context: Any = None
        self._waited: dict[tuple[str, int], float] = {}

    def around(self, context: Any, execute: Callable[[], Any]) -> Any:
        self.context = context
        if waited := self._waited.get(self._instance):
            self._shorten_poll(waited)
        return execute()

    def delay(self, seconds: float) -> float:
        self._waited[self._instance] = self._waited.get(self._instance, 0) + seconds
        return 0

    @property
    def _instance(self) -> tuple[str, int]:
        return self.context["ti"].task_id, self.context["ti"].map_index

    def _shorten_poll(self, seconds: float) -> None:
        task = self.context["task"]  # Each try has its own copy.
        if hasattr(task, "poke_interval"):
            task.timeout = max(task.timeout - seconds, 0)


@dataclass
class _Script:
    """The mocks of one task, or of one of its items."""

    name: str
    path: tuple[str, ...]
    mocks: Mock | list[Mock]
    used: int = 0

    def peek(self) -> Mock | None:
        if isinstance(self.mocks, Mock):
            return self.mocks
        place = self.used
        for mock in self.mocks:
            if (place := place - mock.times) < 0:
                return mock
        return None

    @property
    def length(self) -> int:
        return 1 if isinstance(self.mocks, Mock) else sum(mock.times for mock in self.mocks)


class Mocks(NoWaits):
    def __init__(self, plan: Plan, mocks: Mapping[str, TaskMocks], server: MockServer) -> None:
        super().__init__()
        self._tasks = {step.id: step.task for step in plan.steps if step.role == "task"}
        self._server = server
        self._scripts = dict(_scripts(mocks))
        self._script: _Script | None = None
        self._problems: list[Problem] = []
        self.requests: dict[str, list[Received]] = {}

    def problems(self) -> list[Problem]:
        """Each request that had no mock, and each mock that was not used."""
        unused = [
            Problem(each.path, "unused-mock", _unused(each))
            for each in self._scripts.values()
            if each.used < each.length
        ]
        return list(dict.fromkeys(self._problems)) + unused

    def around(self, context: Any, execute: Callable[[], Any]) -> Any:
        task = self._tasks.get(context["ti"].task_id)
        self._script = task and self._script_for(task, context["ti"])
        if task is None:
            return execute()
        mock = self._script and self._script.peek()
        if task.spec.http and not (mock and mock.replaces_task):
            with _stand_in_connections(task):
                return super().around(context, execute)
        if self._script is None and not any(key[0] == task.id for key in self._scripts):
            return super().around(context, execute)
        return _replace(task, self._take(task.id, "ran"), context, execute)

    def send(self, adapter: Any, request: Any, *, purpose: Purpose, **settings: Any) -> Any:
        task_id = self.context["ti"].task_id
        call = f"sent {request.method} {request.url.partition('?')[0]}"
        mock = _TOKEN if purpose == "token" else self._take(task_id, call)
        if mock.replaces_task:
            self._refuse(task_id, f"{call} in the middle of a try, where the next mock is no reply")
        if self._script and self._script.mocks is mock and self._polled_before():
            self._shorten_poll(float("inf"))  # The same reply again: it will never be done.
        routed = request.copy()
        routed.url = f"http://{self._server.host}:{self._server.port}{request.path_url}"
        self._server.next = request.url, mock
        try:
            response = adapter.send(routed, stream=True, proxies={}, timeout=settings["timeout"])
        finally:
            received, self._server.received, self._server.next = self._server.received, [], None
            if purpose == "request":
                self.requests.setdefault(task_id, []).extend(received)
        if mock.timeout:
            response.close()
            raise requests.ReadTimeout
        return response

    def _polled_before(self) -> bool:
        return self._instance in self._waited

    def _script_for(self, task: PlannedTask, ti: Any) -> _Script | None:
        if (task.id, None) in self._scripts or task.spec.for_each is None:
            return self._scripts.get((task.id, None))
        item = ti.xcom_pull(task_ids=items_step(task.id), key=ITEMS_KEY, map_indexes=-1)[
            ti.map_index
        ]
        label = str(ti.map_index) if isinstance(item, dict | list) else as_text(item)
        return self._scripts.get((task.id, label))

    def _take(self, task_id: str, action: str) -> Mock:
        if self._script is None:
            self._refuse(task_id, f"{action}, and has no mock for it")
        if (mock := self._script.peek()) is None:
            self._refuse(task_id, f"{action}, and its list of {self._script.length} is used up")
        self._script.used += 1
        return mock

    def _refuse(self, task_id: str, what: str) -> NoReturn:
        message = f"`{task_id}` {what}"
        self._problems.append(Problem(("mocks", task_id), "no-mock", message))
        raise AirflowFailException(message)


def _scripts(mocks: Mapping[str, TaskMocks]) -> Iterator[tuple[tuple[str, str | None], _Script]]:
    for task_id, given in mocks.items():
        if not isinstance(given, ByItem):
            yield (task_id, None), _Script(f"`{task_id}`", ("mocks", task_id), given)
            continue
        for label, each in given.by_item.items():
            path = ("mocks", task_id, "by_item", label)
            yield (task_id, label), _Script(f"item `{label}` of `{task_id}`", path, each)


def _unused(script: _Script) -> str:
    if script.used == 0:
        return f"the mock for {script.name} was never used"
    return f"only {script.used} of the {script.length} mocks for {script.name} were used"


def _replace(task: PlannedTask, mock: Mock, context: Any, execute: Callable[[], Any]) -> Any:
    if mock.fail is not None:
        raise MockedError(mock.fail)
    if task.spec.branch or task.spec.short_circuit:
        # Only the function is replaced, so that the branch still checks, records and skips.
        with patch.object(branching, "call_task_function", return_value=mock.result):
            return execute()
    if task.spec.targets:
        context["task"].skip_all_except(context["ti"], mock.result)
    return mock.result


@contextmanager
def _stand_in_connections(task: PlannedTask) -> Iterator[None]:
    """Make up any connection that the scenario does not give, with what the task's `auth` needs."""
    look_up, auth = HttpHook.get_connection, task.spec.http and task.spec.http.auth

    def get_connection(conn_id: str) -> Any:
        if connection_variable(conn_id) in os.environ:
            return look_up(conn_id)
        return Connection(
            conn_id=conn_id,
            conn_type="http",
            host=f"https://{re.sub('[^a-z0-9]+', '-', conn_id.lower())}.test",
            login="test-login" if auth in ("basic", "oauth2") else None,
            password="test-password" if auth else None,
            extra='{"token_url": "/token"}' if auth == "oauth2" else None,
        )

    with patch.object(HttpHook, "get_connection", staticmethod(get_connection)):
        yield
