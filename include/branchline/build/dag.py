"""Builds the DAG, one operator for each step of the plan."""

from datetime import datetime
from importlib import import_module
from pathlib import Path
from typing import Any

import pendulum
from airflow.sdk import DAG, Param, TaskGroup

from branchline.build import branch, empty
from branchline.build.docs import dag_docs
from branchline.build.step import StepBuilder
from branchline.plan.model import Plan, PlannedTask, Step
from branchline.runtime.setting import ResultKind, Setting
from branchline.spec.dag import Dag, DagOptions
from branchline.spec.names import group_of
from branchline.spec.scalars import as_duration


def build_dag(plan: Plan, repo: Path) -> DAG:
    """`repo` is the folder that relative paths in the config start from."""
    dag = DAG(plan.dag_id, auto_register=False, doc_md=dag_docs(plan), **_arguments(plan.spec))
    setting = _setting(plan, repo)
    groups = _groups(plan, dag)
    for step in plan.steps:
        group = groups[group_of(step.task.id) if step.task else ""]
        operator = _build_step(StepBuilder(plan, step, dag, group, setting))
        if step.upstream:
            operator.set_upstream([dag.task_dict[parent] for parent in step.upstream])
        branch.label_edges(step, dag)
    return dag


def _build_step(builder: StepBuilder) -> Any:
    step = builder.step
    if step.role == "helper":
        return empty.build(builder)
    if step.role == "condition":
        return branch.build(builder)
    return import_module(f"branchline.build.{builder.task.kind_name}").build(builder)


def _arguments(spec: Dag) -> dict[str, Any]:
    written = spec.written()
    arguments = {name: value for name, value in written.items() if name in DagOptions.model_fields}
    return arguments | {
        "schedule": spec.schedule and (as_duration(spec.schedule) or spec.schedule),
        # Airflow takes a DAG's timezone from its start date.
        "start_date": _in_timezone(spec.start_date or datetime(2000, 1, 1), spec.timezone),  # noqa: DTZ001
        "end_date": spec.end_date and _in_timezone(spec.end_date, spec.timezone),
        "catchup": spec.catchup,
        "params": {name: _param(param.written()) for name, param in (spec.params or {}).items()},
    }


def _param(fields: dict[str, Any]) -> Param:
    if "type" in fields:
        fields["type"] = list(fields["type"]) if len(fields["type"]) > 1 else fields["type"][0]
    return Param(**fields)


def _in_timezone(moment: datetime, timezone: str) -> datetime:
    return pendulum.instance(moment, tz=timezone).in_timezone(timezone)


def _groups(plan: Plan, dag: DAG) -> dict[str, TaskGroup]:
    groups = {"": dag.task_group}
    for task in plan.tasks.values():
        if group := task.spec.group:
            parent, _, name = task.id.rpartition(".")
            groups[task.id] = TaskGroup(
                group_id=name, dag=dag, parent_group=groups[parent], tooltip=group.tooltip or ""
            )
    return groups


def _setting(plan: Plan, repo: Path) -> Setting:
    return Setting(
        timezone=plan.spec.timezone,
        repo=repo,
        constants={"vars": plan.spec.vars or {}, "matrix": plan.origin.matrix},
        results={task.id: _result_kind(task) for task in plan.tasks.values()},
        counted={step.id: step.task.id for step in plan.steps if step.task and _counts(step)},
    )


def _result_kind(task: PlannedTask) -> ResultKind:
    spec = task.spec
    if spec.branch or spec.short_circuit or spec.targets:
        return "decision"
    return "group" if spec.group else "value" if spec.for_each is None else "mapped"


def _counts(step: Step) -> bool:
    return not (step.role == "task" and step.task and step.task.spec.allow_failure)
