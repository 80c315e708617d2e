"""The `http` kind. What it runs is imported late: requests and the hook would slow every parse."""

from functools import partial
from typing import Any

from airflow.sdk import task

from branchline.build.step import StepBuilder
from branchline.runtime.scope import Scope
from branchline.spec.http import Http


def build(builder: StepBuilder) -> Any:
    http = builder.task.spec.http
    assert http is not None
    if http.until is None:
        return builder.taskflow(task, partial(_request, http), show_return_value_in_logs=False)
    return builder.taskflow(
        _sensor,
        partial(_poll, http),
        mode="reschedule",
        poke_interval=http.poll_interval.total_seconds(),
        timeout=http.poll_timeout.total_seconds(),
    )


def _sensor(function: Any, *, multiple_outputs: bool, **arguments: Any) -> Any:
    return task.sensor(function, **arguments)  # It sets `multiple_outputs` itself.


def _request(http: Http, scope: Scope) -> Any:
    from branchline.runtime.http.task import request

    return request(http, scope)


def _poll(http: Http, scope: Scope) -> Any:
    from branchline.runtime.http.task import poll

    return poll(http, scope)
