"""Empty tasks and helpers. The scheduler settles them itself, without a worker."""

from typing import Any

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import task

from branchline.build.step import StepBuilder


def build(builder: StepBuilder) -> Any:
    if builder.step.role == "task" and builder.task.spec.runs_hooks:
        return builder.taskflow(task, lambda _: None)  # Hooks only run on a worker.
    return EmptyOperator(**builder.arguments())
