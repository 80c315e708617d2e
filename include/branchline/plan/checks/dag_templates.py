"""Templates outside any task: in the DAG's callbacks, its deadlines and its timetable."""

from jinja2 import TemplateSyntaxError

from branchline.expressions.names import NAMES
from branchline.expressions.reads import Read, reads_of
from branchline.expressions.syntax import Expression, Template
from branchline.findings import did_you_mean
from branchline.plan.model import Plan
from branchline.plan.report import Report
from branchline.spec.base import code_in
from branchline.spec.constants import run_time_name

_KEYS = ("on_success_callback", "on_failure_callback", "deadline", "schedule")
_NOT_IN_A_DEADLINE = frozenset({"tasks", "run", "vars", "matrix", "params"})


def check(plan: Plan, report: Report) -> None:
    for key in _KEYS:
        for code, path in code_in(getattr(plan.spec, key), (key,)):
            try:
                problems = [_problem(plan, key, code, read) for read in reads_of(code)]
            except TemplateSyntaxError as error:
                problems = [("bad-expression", f"this does not parse: {error}")]
            for problem in filter(None, problems):
                report.error(path, *problem)


def _problem(
    plan: Plan, key: str, code: Expression | Template, read: Read
) -> tuple[str, str] | None:
    if key == "deadline" and read.name in _NOT_IN_A_DEADLINE and run_time_name(code):
        return "early-template", (
            "Airflow renders this with only `dag_run` and `deadline`; "
            "a value can read those, or else `vars` and `matrix`"
        )
    if read.name == "tasks" or (read.name, *read.keys[:1]) == ("run", "failed"):
        return "unknown-name", (
            "this is outside any task, so it cannot read results or states; "
            "use a task under `on_failure` or `finally`"
        )
    if read.optional or key == "deadline":
        return None
    if read.name not in NAMES:
        return "unknown-name", f"unknown name `{read.name}`{did_you_mean(read.name, sorted(NAMES))}"
    known = {"vars": plan.spec.vars or {}, "matrix": plan.origin.matrix}.get(read.name)
    if known is not None and read.keys and not read.called and read.keys[0] not in known:
        return "unknown-name", f"there is no `{read.name}.{read.keys[0]}`"
    return None
