"""What a scenario can set, and which of those things an expression reads."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from jinja2 import nodes

from branchline.expressions.reads import key_chain
from branchline.expressions.syntax import Expression, Template, parse
from branchline.plan.model import Plan, PlannedTask
from branchline.spec.names import child_id, group_of, resolve

Keys = tuple[str | int, ...]


class Input(NamedTuple):
    """A place in a param, a Variable, a task's reply or its result; or the run's time."""

    kind: Literal["param", "variable", "reply", "result", "time"]
    name: str = ""
    keys: Keys = ()


TIME = Input("time")
World = dict[Input, Any]
"""A value for each input that has been settled."""


def inputs_in(node: nodes.Node, task: PlannedTask, plan: Plan) -> Iterator[Input]:
    """The inputs that a part of an expression of `task` reads."""
    root, keys = key_chain(node)
    if not isinstance(root, nodes.Name):
        for child in root.iter_child_nodes():
            is_method = isinstance(root, nodes.Call) and isinstance(child, nodes.Getattr)
            is_method = is_method and child is getattr(root, "node", None)
            yield from inputs_in(child.node if is_method else child, task, plan)  # type: ignore[attr-defined]
    elif found := _input(root.name, keys, task, plan):
        yield found


def inputs_of(code: str, task: PlannedTask, plan: Plan) -> list[Input]:
    if not isinstance(code, Expression | Template):
        return []
    return list(dict.fromkeys(inputs_in(parse(code), task, plan)))


def place_of(code: Any, task: PlannedTask, plan: Plan, *more: str | int) -> Input | None:
    """The input that `code` is, if it is nothing but a read, or the place `more` below that."""
    if not isinstance(code, Expression | Template):
        return None
    root, keys = key_chain(parse(code))
    return _input(root.name, (*keys, *more), task, plan) if isinstance(root, nodes.Name) else None


def _input(name: str, keys: Keys, task: PlannedTask, plan: Plan) -> Input | None:
    match name, keys:
        case "run", _:
            return TIME
        case "params", [str(param), *rest] if param in (plan.spec.params or ()):
            return Input("param", param, tuple(rest))
        case "var", ["value" | "json", str(variable), *rest]:
            return Input("variable", variable, tuple(rest))
        case "response", ["json" | "text" | "status" | "headers", *_]:
            return Input("reply", task.id, keys)
        case "response", ["items", *rest] if task.spec.http and task.spec.http.paginate:
            return place_of(task.spec.http.paginate.items, task, plan, *rest)
        case "item", _:
            return place_of(task.spec.for_each, task, plan, 0, *keys)
        case "tasks", [str(first), *rest]:
            source = resolve(first, group_of(task.id), plan.tasks)
            return _in_result(plan.tasks[source], tuple(rest), plan) if source else None
    return None


def _in_result(task: PlannedTask, keys: Keys, plan: Plan) -> Input | None:
    spec = task.spec
    if spec.group:
        member = plan.tasks.get(child_id(task.id, str(keys[0]))) if keys else None
        return member and _in_result(member, keys[1:], plan)
    if task.kind is None or spec.for_each is not None or spec.arms() or spec.short_circuit:
        return None
    if not spec.http:
        return Input("result", task.id, keys)
    if spec.http.select:
        return place_of(spec.http.select, task, plan, *keys)
    return _input("response", keys, task, plan)


def assembled(world: World, kind: str, name: str, start: Any = None) -> Any:
    """The whole param, reply or result that holds every settled value."""
    places = [place for place in world if place[:2] == (kind, name)]
    for place in sorted(places, key=lambda place: len(place.keys)):
        start = _put(start, place.keys, world[place])
    return start


def _put(into: Any, keys: Keys, value: Any) -> Any:
    if not keys:
        return value
    key, rest = keys[0], keys[1:]
    if isinstance(key, str):
        mapping = into if isinstance(into, dict) else {}
        return {**mapping, key: _put(mapping.get(key), rest, value)}
    items = list(into) if isinstance(into, list) else []
    items += [None] * (max(key + 1, -key) - len(items))
    items[key] = _put(items[key], rest, value)
    return items
