"""Reading `tasks.x` where `x` has `do_xcom_push: false` would always give null."""

from contextlib import suppress

from jinja2 import TemplateSyntaxError

from branchline.expressions.reads import Read, reads_of
from branchline.plan.model import Plan, PlannedTask
from branchline.plan.report import Report
from branchline.spec.names import child_id, group_of, resolve


def check(plan: Plan, report: Report) -> None:
    unstored = [task.id for task in plan.tasks.values() if _stores_nothing(task)]
    for task in plan.tasks.values() if unstored else ():
        for code, path in task.code:
            with suppress(TemplateSyntaxError):  # Those are reported already.
                sources = {_source(read, task, plan) for read in reads_of(code)}
                for source in filter(sources.__contains__, unstored):
                    message = f"`{source}` has `do_xcom_push: false`, so it has no result to read"
                    report.error(path, "unstored-result", message)


def _stores_nothing(task: PlannedTask) -> bool:
    spec = task.spec  # A decision is stored either way.
    is_plain = not (spec.group or spec.branch or spec.short_circuit or spec.targets)
    return spec.do_xcom_push is False and is_plain


def _source(read: Read, reader: PlannedTask, plan: Plan) -> str | None:
    if read.name != "tasks" or not read.keys:
        return None
    source = resolve(str(read.keys[0]), group_of(reader.id), plan.tasks)
    for key in read.keys[1:]:
        if source and source in plan.tasks and plan.tasks[source].spec.group:
            source = child_id(source, str(key))
    return source
