"""A case label given twice, in two spellings. The reader catches it in one."""

from branchline.plan.model import Plan
from branchline.plan.report import Report
from branchline.spec.labels import canonical


def check(plan: Plan, report: Report) -> None:
    for task in plan.tasks.values():
        seen: dict[str, str] = {}
        for label in (task.spec.branch and task.spec.branch.cases) or ():
            if (first := seen.setdefault(canonical(label), label)) != label:
                message = f"`{label}` and `{first}` are the same label"
                path = (*task.path, "branch", "cases", label)
                report.error(path, "repeated-label", message, key=True)
