"""The `sql` kind."""

from functools import partial
from typing import Any

from airflow.sdk import task

from branchline.build.step import StepBuilder
from branchline.runtime.scope import Scope
from branchline.spec.sql import Sql


def build(builder: StepBuilder) -> Any:
    sql = builder.task.spec.sql
    assert sql is not None
    return builder.taskflow(task, partial(_run, sql), show_return_value_in_logs=False)


def _run(sql: Sql, scope: Scope) -> Any:
    from branchline.runtime.sql import run_sql  # The provider would slow every parse.

    return run_sql(sql, scope)
