"""Lists a DAG's tasks and groups under their full ids."""

import re
from collections.abc import Iterator

from branchline.expressions.syntax import Expression, Template
from branchline.plan.model import PlannedTask
from branchline.plan.report import Report
from branchline.source.tree import KeyPath
from branchline.spec.base import Foreign, FunctionPath, marked_in
from branchline.spec.dag import SECTIONS, Dag, Section
from branchline.spec.names import child_id
from branchline.spec.task import Task, Tasks

MAX_ID_LENGTH = 200  # Airflow's limit for a group. It leaves room for helpers' suffixes.
_NAME = re.compile(r"[\w-]+")


def list_tasks(spec: Dag, report: Report) -> dict[str, PlannedTask]:
    found: dict[str, PlannedTask] = {}
    for section in SECTIONS:
        for name, task in _walk(spec.section(section), section, "", (section,)):
            if problem := _id_problem(name, task.id, found):
                is_ambiguous = not name or "." in name or task.id in found
                report.error(task.path, "bad-id", problem, key=True, halts=is_ambiguous)
            found[task.id] = task
    return found


def _walk(
    tasks: Tasks, section: Section, group: str, parent_path: KeyPath
) -> Iterator[tuple[str, PlannedTask]]:
    for name, task in tasks.items():
        task_id, path = child_id(group, name), (*parent_path, name)
        yield name, _planned(task_id, task, section, path)
        if task.group:
            yield from _walk(task.group.tasks, section, task_id, (*path, "group", "tasks"))


def imports_of_dag(spec: Dag) -> list[tuple[FunctionPath | Foreign, KeyPath]]:
    """What the DAG's own keys name, such as its timetable and its callbacks."""
    marked = marked_in(spec, (), skip=(*SECTIONS, "finally_"))
    return [(text, at) for text, at in marked if isinstance(text, (FunctionPath, Foreign))]


def _planned(task_id: str, task: Task, section: Section, path: KeyPath) -> PlannedTask:
    code: list[tuple[Expression | Template, KeyPath]] = []
    imports: list[tuple[FunctionPath | Foreign, KeyPath]] = []
    for text, at in marked_in(task, path, skip=("group",)):
        if isinstance(text, (Expression, Template)):
            code.append((text, at))
        else:
            imports.append((text, at))
    return PlannedTask(task_id, task, *task.kind, section, path, tuple(code), tuple(imports))


def _id_problem(name: str, task_id: str, found: dict[str, PlannedTask]) -> str | None:
    if not _NAME.fullmatch(name):
        fixed = re.sub(r"[^\w-]+", "_", name)
        return f"a task id has only letters, digits, `_` and `-`; write `{fixed or 'a_name'}`"
    if len(task_id) > MAX_ID_LENGTH:
        return f"a task id, with its groups, has at most {MAX_ID_LENGTH} characters"
    if task_id in found:
        return f"`{task_id}` is already a task under `{found[task_id].section}`"
    return None
