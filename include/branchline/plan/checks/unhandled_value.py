"""A switch on a param that has no case for one of the param's values."""

from jinja2 import nodes

from branchline.expressions.reads import key_chain
from branchline.expressions.syntax import Expression, parse
from branchline.plan.model import Plan
from branchline.plan.report import Report
from branchline.spec.labels import matching_label


def check(plan: Plan, report: Report) -> None:
    params = plan.spec.params or {}
    for decision in plan.decisions if any(param.enum for param in params.values()) else ():
        branch = decision.task.spec.branch
        if not branch or not branch.switch or branch.default is not None:
            continue
        match key_chain(parse(Expression(branch.switch))):
            case nodes.Name(name="params"), (str(name),) if name in params:
                labels, values = list(branch.cases or ()), params[name].enum or ()
                if missed := [value for value in values if matching_label(value, labels) is None]:
                    message = (
                        f"when `params.{name}` is {' or '.join(map(repr, missed))}, no case "
                        "matches and the branch fails; add a case or a `default`"
                    )
                    path = (*decision.task.path, "branch", "cases")
                    report.warn(path, "unhandled-value", message, key=True)
