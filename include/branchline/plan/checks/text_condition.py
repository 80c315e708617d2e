"""A condition that is a text param or var: "false" and "no" would count as true."""

from collections.abc import Iterator

from jinja2 import TemplateSyntaxError, nodes

from branchline.expressions.reads import key_chain, reads_of
from branchline.expressions.syntax import Expression, parse
from branchline.plan.model import Plan
from branchline.plan.report import Report
from branchline.spec.params import BOOLEAN_WORDS

_CONDITIONS = frozenset({"if", "only_if", "until", "response_check"})


def check(plan: Plan, report: Report) -> None:
    texts = _texts(plan)
    for task in plan.tasks.values() if texts else ():
        for code, path in task.code:
            if path[-1] in _CONDITIONS and isinstance(code, Expression):
                for name in _used_as_conditions(code, texts):
                    report.error(path, "text-condition", _message(".".join(name), texts[name]))


def _texts(plan: Plan) -> dict[tuple[str, str], str]:
    """The params and vars that hold text, each with its default."""
    values = (plan.spec.vars or {}).items()
    texts = {("vars", name): value for name, value in values if isinstance(value, str)}
    for name, param in (plan.spec.params or {}).items():
        if isinstance(param.default, str) or {*(param.type or ()), "null"} == {"string", "null"}:
            texts["params", name] = param.default or ""
    return texts


def _used_as_conditions(
    code: Expression, texts: dict[tuple[str, str], str]
) -> Iterator[tuple[str, str]]:
    try:
        if not any((read.name, *read.keys) in texts for read in reads_of(code)):
            return
    except TemplateSyntaxError:
        return
    # `not text` and `text and ...` are fair tests for empty text, unless it spells a boolean.
    pending: list[tuple[nodes.Node, bool]] = [(parse(code), True)]
    while pending:
        node, is_result = pending.pop()
        match key_chain(node):
            case nodes.Not(node=operand), ():
                pending.append((operand, False))
            case ((nodes.And() | nodes.Or()) as both, ()):
                pending += [(both.left, False), (both.right, is_result)]
            case nodes.Name(name=owner), (str(key),) if (owner, key) in texts:
                if is_result or texts[owner, key].lower() in BOOLEAN_WORDS:
                    yield owner, key


def _message(name: str, value: str) -> str:
    if value.lower() in BOOLEAN_WORDS:
        meant = str(BOOLEAN_WORDS[value.lower()]).lower()
        return f"`{name}` is the text '{value}', not a boolean; declare it as `{meant}`, unquoted"
    return f"`{name}` is text, and a condition needs true or false; write `{name} == '{value}'`"
