"""Gates."""

from functools import partial
from typing import Any

from airflow.sdk import task

from branchline.build.step import StepBuilder
from branchline.runtime.branching import pass_gate


def build(builder: StepBuilder) -> Any:
    step = builder.step
    assert step.decision is not None
    work = partial(pass_gate, step.decision, step.sweeps)
    return builder.taskflow(task.short_circuit, work, ignore_downstream_trigger_rules=False)
