"""Builds the DAG, one operator for each step of the plan."""

from dataclasses import replace
from datetime import datetime
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from airflow.sdk import DAG, Param, TaskGroup

from branchline.build import branch, empty, items
from branchline.build.callbacks import callbacks
from branchline.build.docs import dag_docs
from branchline.build.schedule import schedule_argument
from branchline.build.signatures import signature_of
from branchline.build.site import Site
from branchline.build.step import StepBuilder
from branchline.findings import ConfigError, Finding
from branchline.plan.model import Plan, PlannedTask, Step
from branchline.runtime.setting import ResultKind, Setting
from branchline.spec.dag import Dag
from branchline.spec.dag_options import DagOptions
from branchline.spec.names import group_of

_HELPER_BUILDERS = {"helper": empty.build, "condition": branch.build, "items": items.build}
_FROM_SETTINGS = (
    "disable_bundle_versioning",
    "max_active_runs",
    "max_active_tasks",
    "max_consecutive_failed_dag_runs",
)
_ANY_DATE = datetime(2000, 1, 1)  # noqa: DTZ001


def build_dag(plan: Plan, repo: Path) -> DAG:
    """`repo` is the folder that relative paths in the config start from."""
    setting = _setting(plan, repo)
    site = Site(setting, plan.origin.tree)
    try:
        dag = _empty_dag(plan, site)
    except ValueError as error:
        # The models have checked all else. These two depend on each other and on the version.
        key = "allowed_run_types" if plan.spec.allowed_run_types else "schedule"
        site.at(key).refuse("airflow", f"Airflow refuses this DAG: {error}")
    groups = _groups(plan, dag)
    findings: list[Finding] = []
    for step in plan.steps:
        group = groups[group_of(step.task.id) if step.task else ""]
        try:
            operator = _build_step(StepBuilder(plan, step, dag, group, setting))
        except ConfigError as error:
            findings += error.findings
        if findings:
            continue  # To find the other tasks' mistakes too.
        # `set_upstream` does only this here, after hashing the whole DAG for each edge.
        operator.upstream_task_ids.update(step.upstream)
        for parent in step.upstream:
            dag.task_dict[parent].downstream_task_ids.add(step.id)
        branch.label_edges(step, dag)
    if findings:
        raise ConfigError(findings)
    return dag


def _build_step(builder: StepBuilder) -> Any:
    build = _HELPER_BUILDERS.get(builder.step.role) or _kind_builder(builder.task.kind_name)
    return build(builder)


@cache
def _kind_builder(kind: str) -> Any:
    return import_module(f"branchline.build.{kind}").build


def _empty_dag(plan: Plan, site: Site) -> DAG:
    spec = plan.spec
    dag = DAG(
        plan.dag_id,
        auto_register=False,
        doc_md=dag_docs(plan, site.setting.repo),
        schedule=schedule_argument(spec.schedule, site.at("schedule")) if spec.schedule else None,
        # Airflow takes a DAG's timezone from its start date.
        start_date=site.localised(spec.first_date or _ANY_DATE),
        end_date=site.localised(spec.end_date) if spec.end_date else None,
        catchup=spec.catchup,
        params={name: Param(**param.arguments()) for name, param in (spec.params or {}).items()},
        **_configured_defaults() | _options(spec, site),
    )
    if not spec.first_date:
        dag.start_date = None
    return dag


@cache
def _configured_defaults() -> dict[str, Any]:
    """Looking these up in Airflow's settings is most of the work of making a `DAG`."""
    blank = DAG("blank", auto_register=False)
    return {name: getattr(blank, name) for name in _FROM_SETTINGS}


def _options(spec: Dag, site: Site) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for name, value in spec.written().items():
        if name in ("on_success_callback", "on_failure_callback"):
            # Airflow lends it the context of the last task, whose item is not its concern.
            setting = replace(site.setting, labels={})
            options[name] = callbacks(value, Site(setting, site.tree, (name,)))
        elif name in DagOptions.model_fields:
            if name not in signature_of(DAG).keywords:
                site.at(name).needs_newer_airflow(f"`{name}`")
            options[name] = [str(each) for each in value] if isinstance(value, tuple) else value
    if spec.deadline:
        from branchline.build.deadlines import deadline_alerts

        options["deadline"] = deadline_alerts(spec.deadline, site.at("deadline"))
    if spec.schedule and spec.schedule.is_continuous:
        options["max_active_runs"] = 1
    return options


def _groups(plan: Plan, dag: DAG) -> dict[str, TaskGroup]:
    groups = {"": dag.task_group}
    for task in plan.tasks.values():
        if group := task.spec.group:
            parent, _, name = task.id.rpartition(".")
            groups[task.id] = TaskGroup(
                group_id=name,
                dag=dag,
                parent_group=groups[parent],
                tooltip=group.tooltip or "",
                group_display_name=task.spec.task_display_name or "",
            )
    return groups


def _setting(plan: Plan, repo: Path) -> Setting:
    tasks = plan.tasks.values()
    return Setting(
        timezone=plan.spec.timezone,
        repo=repo,
        constants={"vars": plan.spec.vars or {}, "matrix": plan.origin.matrix},
        results={task.id: _result_kind(task) for task in tasks},
        counted={step.id: step.task.id for step in plan.steps if step.task and _counts(step)},
        labels={t.id: t.spec.map_index_template for t in tasks if t.spec.for_each is not None},
    )


def _result_kind(task: PlannedTask) -> ResultKind:
    spec = task.spec
    if spec.branch or spec.short_circuit or spec.targets:
        return "decision"
    return "group" if spec.group else "value" if spec.for_each is None else "mapped"


def _counts(step: Step) -> bool:
    return not (step.role == "task" and step.task and step.task.spec.allow_failure)
