"""The `python` kind."""

from functools import partial
from typing import Any

from airflow.sdk import task

from branchline.build.step import StepBuilder
from branchline.runtime.functions import call_task_function


def build(builder: StepBuilder) -> Any:
    spec = builder.task.spec
    assert spec.python is not None
    return builder.taskflow(task, partial(call_task_function, spec.python.function, spec))
