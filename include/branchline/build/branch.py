"""Branches, and the condition of an `only_if`."""

from functools import partial
from typing import Any

from airflow.sdk import DAG, task

from branchline.build.step import StepBuilder
from branchline.plan.model import Step
from branchline.runtime.branching import follow


def build(builder: StepBuilder) -> Any:
    step = builder.step
    assert step.decision is not None
    return builder.taskflow(task.branch, partial(follow, step.decision, step.routes))


def label_edges(step: Step, dag: DAG) -> None:
    for child, arms in step.routes:
        if arms and step.decision:
            dag.set_edge_info(step.id, child, {"label": step.decision.label(arms)})
