"""A user's own functions, operators and notifiers."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass

import airflow
import pytest
from airflow.providers.common.compat.sdk import AirflowSkipException
from airflow.providers.standard.operators.branch import BaseBranchOperator
from airflow.sdk import Asset, BaseNotifier, BaseOperator, Metadata, task

CALLS = []
IS_OLDEST = airflow.__version__.startswith("3.1.")
newer_airflow = pytest.mark.skipif(IS_OLDEST, reason="Airflow 3.1 does not have it")


def echo(value=None):
    return value


def fail():
    raise RuntimeError("broken")


def act(item):
    if item == "fail":
        fail()
    if item == "skip":
        raise AirflowSkipException
    return item


def pass_on_second_try(ti):
    return "passed" if ti.try_number > 1 else fail()


def dated(ds, logical_date, templates_dict):
    return [ds, logical_date, templates_dict]


def push(ti):
    ti.xcom_push(key="colour", value="red")


def pull(**context):
    return context["ti"].xcom_pull(task_ids="push", key="colour")


async def later(value):
    return value


@task
def decorated(value):
    return value


def with_metadata():
    yield Metadata(Asset("orders"), {"rows": 3})
    return "done"


def note(context, *results, what="called"):
    CALLS.append((what, *results))


def skip(context):
    raise AirflowSkipException


async def late(context, what):
    CALLS.append(what)


class Notify(BaseNotifier):
    template_fields = ("text",)

    def __init__(self, text: str, channel: str = "ops"):
        super().__init__()
        self.text, self.channel = text, channel

    def notify(self, context):
        self.render_template_fields(context)  # As SmtpNotifier does.
        CALLS.append((self.channel, self.text))

    async def async_notify(self, context):
        self.notify(context)


@dataclass
class Volume:
    name: str
    size: int = 1


class Echo(BaseOperator):
    template_fields = ("value", "text", "own")
    template_ext = (".sql",)

    def __init__(self, *, value=None, text: str | None = None, fixed=None, **kwargs):
        super().__init__(**kwargs)
        self.value, self.text, self.fixed = value, text, fixed
        self.own = "{{ task.task_id }}"

    def execute(self, context):
        self.render_template_fields(context)  # Some operators do this themselves.
        CALLS.append(self)
        return self.text or (None if isinstance(self.value, Volume) else self.value)


class Typed(BaseOperator):
    def __init__(
        self,
        *,
        wait: dt.timedelta | None = None,
        at: dt.datetime | None = None,
        day: dt.date | None = None,
        clock: dt.time | None = None,
        function: Callable[..., str] | None = None,
        env: dict[str, str] | None = None,
        names: list[str] | None = None,
        count: int = 0,
        **kwargs,
    ):
        super().__init__(**kwargs)
        self.given = [wait, at, day, clock, function, env, names, count]

    def execute(self, context):
        CALLS.append(self.given)


class Pick(BaseBranchOperator):
    template_fields = ("names",)

    def __init__(self, *, names, **kwargs):
        super().__init__(**kwargs)
        self.names = names

    def choose_branch(self, context):
        return self.names
