"""Resolves the names that tasks give each other: needs, branch targets and `tasks.x` reads."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from jinja2 import TemplateSyntaxError

from branchline.expressions.reads import Read, reads_of
from branchline.findings import did_you_mean
from branchline.plan.model import PlannedTask
from branchline.plan.report import Report
from branchline.source.tree import KeyPath
from branchline.spec.dag import SECTIONS
from branchline.spec.names import child_id, group_of, resolve
from branchline.spec.task import Needs


class Link(NamedTuple):
    """The id of what a task waits for, and where the config says so."""

    source: str
    path: KeyPath


class ResultRead(NamedTuple):
    source: str
    path: KeyPath
    read: Read


class Naming(NamedTuple):
    """A branch that names a task, with the indexes of the arms that do."""

    source: str
    path: KeyPath
    arms: tuple[int, ...]


@dataclass(slots=True)
class Links:
    listed: list[Link] = field(default_factory=list)
    all: list[Link] = field(default_factory=list)
    any: list[Link] = field(default_factory=list)
    after: list[Link] = field(default_factory=list)
    named_by: dict[str, Naming] = field(default_factory=dict)
    reads: list[ResultRead] = field(default_factory=list)
    earlier_reads: list[ResultRead] = field(default_factory=list)
    """Reads from a section that has ended before this one starts. They make no edge."""

    def declared(self) -> list[Link | Naming]:
        return [*self.listed, *self.all, *self.any, *self.after, *self.named_by.values()]

    def every(self) -> list[Link | Naming | ResultRead]:
        return [*self.declared(), *self.reads]


def link_tasks(tasks: Mapping[str, PlannedTask], report: Report) -> dict[str, Links]:
    linker = _Linker(tasks, report)
    for task in tasks.values():
        linker.add_targets(task)
    for task in tasks.values():
        linker.add_needs(task)
        linker.add_reads(task)
    return linker.links


def by_call(reads: list[ResultRead]) -> list[list[ResultRead]]:
    """Lists of reads of which one must have a result: a `first_ran` call, or those of one task."""
    calls: dict[object, list[ResultRead]] = {}
    for read in reads:
        call = read.source if read.read.first_ran is None else (read.path, read.read.first_ran)
        calls.setdefault(call, []).append(read)
    return list(calls.values())


def is_branch(task: PlannedTask) -> bool:
    return bool(task.spec.branch or task.spec.targets)


class _Linker:
    def __init__(self, tasks: Mapping[str, PlannedTask], report: Report) -> None:
        self.tasks = tasks
        self.report = report
        self.links = {task_id: Links() for task_id in tasks}

    def add_targets(self, task: PlannedTask) -> None:
        for index, arm in enumerate(task.spec.arms() if is_branch(task) else ()):
            for target, path in self.find_all(arm.targets, task, (*task.path, *arm.path)):
                named_by = self.links[target].named_by
                naming = named_by.get(task.id) or Naming(task.id, path, ())
                named_by[task.id] = naming._replace(arms=(*naming.arms, index))

    def add_needs(self, task: PlannedTask) -> None:
        needs, links, path = task.spec.needs, self.links[task.id], (*task.path, "needs")
        if isinstance(needs, Needs):
            links.all = self.find_all(needs.all, task, (*path, "all"))
            links.any = self.find_all(needs.any, task, (*path, "any"))
            links.after = self.find_all(needs.after, task, (*path, "after"))
            return
        for link in self.find_all(needs or (), task, path):
            if not is_branch(self.tasks[link.source]):
                links.listed.append(link)
            elif link.source not in links.named_by:
                message = (
                    f"the branch `{link.source}` never chooses `{task.id}`; name it as a target, "
                    f"need the branch's arms, or write `needs: {{after: [{link.source}]}}`"
                )
                self.report.error(link.path, "needs-branch", message)

    def add_reads(self, task: PlannedTask) -> None:
        for code, path in task.code:
            try:
                reads = reads_of(code)
            except TemplateSyntaxError as error:
                self.report.error(path, "bad-expression", f"this does not parse: {error.message}")
                continue
            for read in reads:
                if read.name == "tasks" and (source := self.find_read(read, code, task, path)):
                    self.add_read(task, ResultRead(source, path, read))

    def add_read(self, task: PlannedTask, read: ResultRead) -> None:
        if SECTIONS.index(self.tasks[read.source].section) < SECTIONS.index(task.section):
            self.links[task.id].earlier_reads.append(read)
        elif self.in_same_section(read.source, task, read.path):
            self.links[task.id].reads.append(read)

    def find_read(self, read: Read, code: str, task: PlannedTask, path: KeyPath) -> str | None:
        if not read.keys:
            message = "name the task outright, as `tasks.name`, so that it can be waited for"
            self.report.error(path, "unknown-task", message)
            return None
        source, keys = "", [str(key) for key in read.keys]
        while keys and (not source or self.tasks[source].spec.group):
            name = child_id(source, keys.pop(0))
            found = resolve(name, "" if source else group_of(task.id), self.tasks)
            if not found:
                self.report.error(path, "unknown-task", self.unknown_read(name, code, task))
                return None
            source = found
        return source

    def unknown_read(self, name: str, code: str, task: PlannedTask) -> str:
        short_name = name.rpartition(".")[2]
        if dashed := re.search(rf"(?<=\.){re.escape(short_name)}(-\w+)+", code):
            return f"`.{dashed[0]}` reads as a subtraction; write `tasks['{dashed[0]}']`"
        return self.unknown(name, task)

    def find_all(self, names: Iterable[str], task: PlannedTask, path: KeyPath) -> list[Link]:
        found: dict[str, Link] = {}
        for index, name in enumerate(names):
            source = resolve(name, group_of(task.id), self.tasks)
            if source is None:
                self.report.error((*path, index), "unknown-task", self.unknown(name, task))
            elif self.in_same_section(source, task, (*path, index)):
                found.setdefault(source, Link(source, (*path, index)))
        return list(found.values())

    def unknown(self, name: str, task: PlannedTask) -> str:
        if "," in name:
            return f"there is no task `{name}`; write a list as `[{name}]`"
        prefix = child_id(group_of(task.id), "")
        known = [task_id.removeprefix(prefix) for task_id in self.tasks if task_id != task.id]
        inside_group = (task_id for task_id in known if task_id.endswith(f".{name}"))
        return f"there is no task `{name}`{did_you_mean(next(inside_group, name), known)}"

    def in_same_section(self, source: str, task: PlannedTask, path: KeyPath) -> bool:
        section = self.tasks[source].section
        if section != task.section:
            message = (
                f"`{source}` is under `{section}` and `{task.id}` is under `{task.section}`; "
                "the sections run one after another, so no edge goes between them"
            )
            self.report.error(path, "cross-section", message)
        return section == task.section
