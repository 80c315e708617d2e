"""The step that lists the items of a `for_each`."""

from functools import partial
from typing import Any

from airflow.sdk import task

from branchline.build.step import StepBuilder
from branchline.runtime.items import list_items


def build(builder: StepBuilder) -> Any:
    work = partial(list_items, builder.task.spec.for_each)
    return builder.taskflow(task, work, show_return_value_in_logs=False)
