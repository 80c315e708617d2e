"""Lists a DAG's tasks and groups under their full ids."""

import re
from typing import Any

from branchline.plan.model import PlannedTask
from branchline.plan.report import Report
from branchline.source.tree import KeyPath
from branchline.spec.base import code_in
from branchline.spec.dag import SECTIONS, Dag, Section
from branchline.spec.names import child_id
from branchline.spec.task import Tasks

MAX_TASKS = 20_000
MAX_ID_LENGTH = 200  # Airflow's limit for a group. It leaves room for helpers' suffixes.
_NAME = re.compile(r"[\w-]+")


def list_tasks(spec: Dag, report: Report) -> dict[str, PlannedTask]:
    found: dict[str, PlannedTask] = {}

    def add(tasks: Tasks, section: Section, group: str, parent_path: KeyPath) -> None:
        for name, task in tasks.items():
            task_id, path = child_id(group, name), (*parent_path, name)
            if problem := _id_problem(name, task_id, found):
                report.error(path, "bad-id", problem, key=True)
            own: dict[str, Any] = task.written()
            own.pop("group", None)
            if "with_" in own:
                own["with"] = own.pop("with_")
            code = tuple(code_in(own, path))
            found[task_id] = PlannedTask(task_id, task, *task.kind, section, path, code)
            if task.group:
                add(task.group.tasks, section, task_id, (*path, "group", "tasks"))

    for section in SECTIONS:
        add(spec.section(section), section, "", (section,))
    if len(found) > MAX_TASKS:
        report.error(("tasks",), "limit", f"a DAG has at most {MAX_TASKS:,} tasks", key=True)
    return found


def _id_problem(name: str, task_id: str, found: dict[str, PlannedTask]) -> str | None:
    if not _NAME.fullmatch(name):
        fixed = re.sub(r"[^\w-]+", "_", name)
        return f"a task id has only letters, digits, `_` and `-`; write `{fixed or 'a_name'}`"
    if len(task_id) > MAX_ID_LENGTH:
        return f"a task id, with its groups, has at most {MAX_ID_LENGTH} characters"
    if task_id in found:
        return f"`{task_id}` is already a task under `{found[task_id].section}`"
    return None
