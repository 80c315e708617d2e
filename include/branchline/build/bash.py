"""The `bash` kind."""

from typing import Any

from airflow.sdk import task

from branchline.build.step import StepBuilder


def build(builder: StepBuilder) -> Any:
    bash = builder.task.spec.bash
    assert bash is not None
    return builder.taskflow(task.bash, lambda _: bash.command)
