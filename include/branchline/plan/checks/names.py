"""Names, keys and filters that an expression uses and that will not be there."""

import re
from collections.abc import Collection

from jinja2 import TemplateSyntaxError

from branchline.expressions.names import FILTERS, LOGICAL_DATE_NAMES, NAMES, RUN_NAMES, TESTS
from branchline.expressions.reads import Read, uses_of
from branchline.expressions.syntax import Expression, Template
from branchline.findings import did_you_mean
from branchline.plan.model import Plan, PlannedTask
from branchline.plan.report import Report
from branchline.source.tree import KeyPath

_SEE_THE_REPLY = ("until", "response_check", "select", "paginate")
_DASHED = re.compile(r"(?<![\w.])(\w+(?:\.\w+)*)\.([^\W\d]\w*(?:-[^\W\d]\w*)+)")
_ADVICE = {
    "response": "it exists only in `until`, `response_check`, `select` and `paginate`",
    "item": "it exists only in a task with `for_each`, once the list is known",
    "null": "write `none`",
    "env": "pass values in with `params`, `vars` or Airflow's `var`",
    **dict.fromkeys(
        ("len", "int", "str", "float"), "use a filter: `| length`, `| int`, `| string`"
    ),
    **dict.fromkeys(
        ("execution_date", "next_ds", "prev_ds", "yesterday_ds", "tomorrow_ds"),
        "Airflow 3 removed it; use `run.date` or `run.time`",
    ),
}


def check(plan: Plan, report: Report) -> None:
    for task in plan.tasks.values():
        for code, path in task.code:
            try:
                uses = uses_of(code)
            except TemplateSyntaxError:
                continue  # Reported when the tasks were linked.
            place = _Place(plan, task, code, path, report)
            for read in uses.reads:
                place.check_read(read)
            for name in uses.filters:
                place.check_function("filter", name, FILTERS)
            for name in uses.tests:
                place.check_function("test", name, TESTS)


class _Place:
    """One expression or template, where it stands."""

    def __init__(
        self,
        plan: Plan,
        task: PlannedTask,
        code: Expression | Template,
        path: KeyPath,
        report: Report,
    ) -> None:
        self.plan, self.task, self.code, self.path, self.report = plan, task, code, path, report

    def check_function(self, kind: str, name: str, known: Collection[str]) -> None:
        if name not in known:
            self.unknown(f"there is no {kind} `{name}`{did_you_mean(name, sorted(known))}")

    def check_read(self, read: Read) -> None:
        name, spec = read.name, self.plan.spec
        if read.optional or name == "tasks":
            return
        if name == "params":
            self.check_key(read, self.params())
        elif name == "vars":
            self.check_key(read, spec.vars or ())
        elif name == "matrix":
            self.check_key(read, self.plan.origin.matrix)
        elif name == "run":
            self.check_key(read, RUN_NAMES)
        elif name in LOGICAL_DATE_NAMES and not self.runs_by_the_clock():
            fix = "run.date" if name.startswith("ds") else "run.time"
            message = f"no time schedules this DAG, so a run may have no `{name}`; use `{fix}`"
            self.report.warn(self.path, "no-logical-date", message)
        elif name not in NAMES and not self.is_local(name):
            self.unknown_name(name)

    def params(self) -> set[str]:
        own = self.task.spec
        of_operator = (own.with_ or {}).get("params") if own.uses else None
        layers = (self.plan.spec.params, own.params, of_operator)
        return {name for layer in layers if isinstance(layer, dict) for name in layer}

    def runs_by_the_clock(self) -> bool:
        schedule = self.plan.spec.schedule
        is_timed = schedule and (schedule.cron or schedule.every or schedule.uses)
        return bool(is_timed) or self.report.lost("schedule")

    def is_local(self, name: str) -> bool:
        task = self.task
        key, *inner = self.path[len(task.path) :]
        if name == "response":
            return key == "http" and inner[0] in _SEE_THE_REPLY
        if name == "item" and key not in ("for_each", "only_if"):
            return task.spec.for_each is not None or self.report.lost(*task.path, "for_each")
        return False

    def check_key(self, read: Read, known: Collection[str]) -> None:
        if not read.keys or (key := str(read.keys[0])) in known or self.report.lost(read.name, key):
            return
        is_method = read.called and len(read.keys) == 1 and read.name != "run"
        if is_method or any(f"{key}-" in dashed for _, dashed in _DASHED.findall(self.code)):
            return
        hint = did_you_mean(key, sorted(known))
        if read.name == "params":
            hint = hint or "; declare it under `params`, or each run must give it"
            self.report.warn(self.path, "undeclared-param", f"`params.{key}` is not declared{hint}")
        else:
            self.unknown(f"there is no `{read.name}.{key}`{hint}")

    def unknown_name(self, name: str) -> None:
        plan = self.plan
        for owner, dashed in _DASHED.findall(self.code):
            first, *rest = dashed.split("-")
            if name in rest:
                # Where the first part is no task, that has been reported with this same fix.
                if owner != "tasks" or first in plan.tasks:
                    self.unknown(f"`.{dashed}` reads as a subtraction; write `{owner}['{dashed}']`")
                return
        owners = {"tasks": plan.tasks, "params": plan.spec.params, "vars": plan.spec.vars}
        fixes = [
            f"; write `{each}.{name}`" for each, known in owners.items() if name in (known or ())
        ]
        fixes += [f"; {_ADVICE[name]}"] if name in _ADVICE else [did_you_mean(name, sorted(NAMES))]
        self.unknown(f"unknown name `{name}`" + (fixes[0] or f"; if it is text, write `'{name}'`"))

    def unknown(self, message: str) -> None:
        self.report.error(self.path, "unknown-name", message)
