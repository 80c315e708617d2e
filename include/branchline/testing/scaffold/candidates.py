"""The values worth trying for each input: the DAG's own constants, and their neighbours."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo

from jinja2 import nodes

from branchline.expressions.evaluate import as_text
from branchline.expressions.reads import key_chain
from branchline.expressions.syntax import parse
from branchline.plan.model import Plan, PlannedTask
from branchline.source.tree import BOOLEANS, NULLS, NUMBER, Unquoted
from branchline.testing.scaffold.inputs import TIME, Input, inputs_in, inputs_of

PLACEHOLDER = "example"
_FIRST_DAY = date(2026, 3, 2)
_MAX_LENGTH = 101


class Candidates:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._constants: dict[Input, list[Any]] = defaultdict(list)
        self._lists: set[Input] = set()
        for task in plan.tasks.values():
            for code, _ in task.code:
                self._note(parse(code), task)
            if task.spec.branch and task.spec.branch.switch:
                texts = list(task.spec.branch.cases or ())
                labels = [*map(_label_value, texts), *texts]
                for place in inputs_of(task.spec.branch.switch, task, plan):
                    self._constants[place] += labels

    def _note(self, node: nodes.Node, task: PlannedTask) -> None:
        """Give each input the constants that it is compared with."""
        if isinstance(node, nodes.Compare | nodes.Call | nodes.Test):
            for place in inputs_in(node, task, self._plan):
                self._constants[place] += self._constants_in(node)
        match node:
            case (
                nodes.Filter(name="length" | "count", node=nodes.Node() as whole)
                | nodes.Operand(op="in" | "notin", expr=whole)
            ):
                self._lists.update(inputs_in(whole, task, self._plan))
        for child in node.iter_child_nodes():
            self._note(child, task)

    def _constants_in(self, node: nodes.Node) -> Iterator[Any]:
        root, keys = key_chain(node)
        match root:
            case nodes.Const(value=value):
                yield value
            case nodes.Neg(node=nodes.Const(value=int() | float() as value)):
                yield -value
            case nodes.Test(name="none"):
                yield None
            case nodes.Name(name=name):
                yield from _flattened(self._known(name, keys))
            case _:
                for child in root.iter_child_nodes():
                    yield from self._constants_in(child)

    def _known(self, name: str, keys: tuple[str | int, ...]) -> Any:
        spec = self._plan.spec
        defaults = {key: param.default for key, param in (spec.params or {}).items()}
        value: Any = {"vars": spec.vars, "matrix": self._plan.origin.matrix, "params": defaults}
        try:
            for key in (name, *keys):
                value = value[key]
        except (LookupError, TypeError):
            return []
        return value

    def of(self, place: Input) -> list[Any]:
        constants = self._constants[place]
        if place == TIME:
            return self._times(constants)
        values = _near(constants) if constants else [True, False]
        if place in self._lists:
            sizes = [n for n in values if type(n) is int and 0 < n <= _MAX_LENGTH]
            lists = [[PLACEHOLDER] * n for n in sizes] + [[value] for value in constants]
            values = [[], *lists, [PLACEHOLDER]]
        return list({repr(value): value for value in self._fitting(place, values)}.values())

    def _fitting(self, place: Input, values: list[Any]) -> list[Any]:
        """Only what the input can hold."""
        task = self._plan.tasks.get(place.name)
        if place.kind == "param" and not place.keys:
            return self._for_param(place.name, values)
        if place.kind == "reply" and place.keys == ("status",) and task and task.spec.http:
            ok = sorted(task.spec.http.ok_status or range(200, 300))
            return [status for status in (*values, *ok) if status in ok]
        is_printed = place.kind == "result" and task and task.spec.bash
        is_text = place.kind == "reply" and place.keys[0] in ("text", "headers")
        if is_printed or is_text or (place.kind == "variable" and not place.keys):
            return [as_text(value) for value in values]
        return values

    def _for_param(self, name: str, values: list[Any]) -> list[Any]:
        param = (self._plan.spec.params or {})[name]
        if isinstance(param.default, str) or param.type == ("string",):
            values = [as_text(value) for value in values]
        values = [*([param.default] if param.has_default else []), *(param.enum or values)]
        return [value for value in values if not param.misfit(value)]

    def _times(self, constants: list[Any]) -> list[datetime]:
        spec, texts = self._plan.spec, [each for each in constants if isinstance(each, str)]
        first = _FIRST_DAY
        if spec.end_date:
            first = min(first, spec.end_date.date() - timedelta(days=63))
        if spec.start_date:
            first = max(first, spec.start_date.date() + timedelta(days=1))
        days = [first + timedelta(days=n) for n in (*range(62), *range(62, 366, 28))]
        days += [date.fromisoformat(text) for text in texts if _is_date(text)]
        clocks = [re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", text) for text in texts]
        hours = [time(12), *(time(int(each[1]), int(each[2])) for each in clocks if each)]
        hours += [time(n) for n in _near(constants) if type(n) is int and 0 <= n < 24]
        zone = ZoneInfo(spec.timezone)
        return [datetime.combine(day, hour, zone) for day in days for hour in hours]


def _is_date(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


def _label_value(label: str) -> Any:
    if label in NULLS - {""}:
        return None
    return Unquoted(label).value if label in BOOLEANS or NUMBER.fullmatch(label) else label


def _flattened(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | dict) else [value]


def _near(constants: list[Any]) -> list[Any]:
    """The constants, and a value on each side of them and between them."""
    numbers = sorted({value for value in constants if type(value) in (int, float)})
    values = [*constants, *(n + step for n in numbers for step in (1, -1))]
    values += [(low + high) / 2 for low, high in pairwise(numbers)]
    values += [not value for value in constants if isinstance(value, bool)]
    return (
        values if numbers and len(numbers) == len(set(map(repr, constants))) else [*values, "other"]
    )
