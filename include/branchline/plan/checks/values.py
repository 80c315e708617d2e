"""Values that are each well formed, but that Airflow would refuse together or quietly pass over."""

from datetime import datetime
from zoneinfo import ZoneInfo

from branchline.plan.model import Plan
from branchline.plan.report import Report
from branchline.source.tree import KeyPath

_NEED_A_VALUE = frozenset(
    {"bash", "branch", "group", "http", "python", "short_circuit", "sql", "uses"}
)


def check(plan: Plan, report: Report) -> None:
    spec = plan.spec
    _check_dates(spec.first_date, spec.end_date, (), plan, report)
    if spec.schedule:
        _check_params_have_defaults(plan, report)
    for task in plan.tasks.values():
        written = task.spec.model_fields_set
        if "end_date" in written:
            start = task.spec.start_date or spec.start_date
            _check_dates(start, task.spec.end_date, task.path, plan, report)
        for key in () if task.kind else written & _NEED_A_VALUE:
            if not any(report.lost(*task.path, each) for each in _NEED_A_VALUE):
                message = f"`{key}` has no value; indent its content below it, or remove it"
                report.error((*task.path, key), "no-value", message, key=True)


def _check_dates(
    start: datetime | None, end: datetime | None, path: KeyPath, plan: Plan, report: Report
) -> None:
    if start and end and not report.lost("timezone"):
        zone = ZoneInfo(plan.spec.timezone)
        first, last = (each if each.tzinfo else each.replace(tzinfo=zone) for each in (start, end))
        if last < first:
            message = (
                f"`end_date` is before `start_date` ({first.isoformat()}), so nothing would run"
            )
            report.error((*path, "end_date"), "bad-date", message)


def _check_params_have_defaults(plan: Plan, report: Report) -> None:
    for name, param in (plan.spec.params or {}).items():
        is_unset = param.default is None and (not param.has_default or param.misfit(None))
        if is_unset and not report.lost("params", name):
            message = f"a scheduled run gives no params, so `{name}` needs a default that fits it"
            report.error(("params", name), "bad-param", message, key=True)
