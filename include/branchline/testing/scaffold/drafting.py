"""A draft, spelt out as the keys of a scenario."""

from typing import Any

from branchline.plan.model import Plan, PlannedTask
from branchline.testing.scaffold.candidates import PLACEHOLDER
from branchline.testing.scaffold.imagined import params_in
from branchline.testing.scaffold.inputs import TIME, Input, World, assembled, inputs_of, place_of
from branchline.testing.scaffold.solver import Draft, is_code

_SAMPLES = {"integer": 1, "number": 1, "boolean": True, "array": [], "object": {}, "null": None}


def scenario_for(draft: Draft, plan: Plan) -> dict[str, Any]:
    steps = draft.way.steps
    running = [
        task
        for task in plan.tasks.values()
        if task.id in steps and _has_items(task, draft.world, plan)
    ]
    world = _with_placeholders(draft.world, running, plan)
    variables = dict.fromkeys(place.name for place in world if place.kind == "variable")
    skipped = [task for task in plan.tasks.values() if task not in running and not task.spec.group]
    expect = {"ran": [task.id for task in running], "skipped": [task.id for task in skipped]}
    scenario = {
        "todo": "; ".join(draft.blanks),
        "params": _params(world, plan),
        "at": world[TIME].isoformat() if TIME in world else None,
        "variables": {name: assembled(world, "variable", name) for name in variables},
        "mocks": _mocks(running, world, plan) | _decided_in_code(draft),
        "expect": {key: tasks for key, tasks in expect.items() if tasks},
    }
    return {key: value for key, value in scenario.items() if value}


def _with_placeholders(world: World, running: list[PlannedTask], plan: Plan) -> World:
    """Add a value for whatever else the tasks read."""
    wanted: dict[Input | None, Any] = {}
    for task in running:
        for code, _ in task.code:
            wanted |= {p: PLACEHOLDER for p in inputs_of(code, task, plan) if p not in wanted}
        wanted[place_of(task.spec.for_each, task, plan, 0)] = PLACEHOLDER
        if paginate := task.spec.http and task.spec.http.paginate:
            wanted[place_of(paginate.items, task, plan)] = []
            following = paginate.cursor.from_ if paginate.cursor else paginate.next_url
            wanted[place_of(following, task, plan)] = None
    extra = {place: value for place, value in wanted.items() if place and _is_free(place, world)}
    return extra | world


def _is_free(place: Input, world: World) -> bool:
    if place.kind in ("time", "param") or place.keys[:1] == ("status",):
        return False
    settled = (other.keys for other in world if other[:2] == place[:2])
    return not any(place.keys[: len(keys)] == keys for keys in settled)


def _params(world: World, plan: Plan) -> dict[str, Any]:
    """Those that a decision reads, and those that have no default."""
    values = params_in(world, plan)
    params = {place.name: values[place.name] for place in world if place.kind == "param"}
    for name, param in (plan.spec.params or {}).items():
        if not param.has_default:
            sample = _SAMPLES.get(param.type[0] if param.type else "", PLACEHOLDER)
            params.setdefault(name, param.enum[0] if param.enum else sample)
    return params


def _mocks(running: list[PlannedTask], world: World, plan: Plan) -> dict[str, Any]:
    """Every task that does work is mocked, so that a new scenario runs no command or query."""
    mocks = {}
    for task in running:
        spec = task.spec
        if spec.http:
            mocks[task.id] = _replies(task, world, plan)
        elif task.kind and not (spec.arms() or spec.short_circuit):
            mocks[task.id] = {"result": assembled(world, "result", task.id)}
    return mocks


def _has_items(task: PlannedTask, world: World, plan: Plan) -> bool:
    return (
        task.spec.for_each != []
        and world.get(place_of(task.spec.for_each, task, plan) or TIME) != []
    )


def _replies(task: PlannedTask, world: World, plan: Plan) -> Any:
    http, reply = task.spec.http, assembled(world, "reply", task.id, {})
    assert http is not None
    if http.ok_status and 200 not in http.ok_status:
        reply.setdefault("status", min(http.ok_status))
    if "text" not in reply:
        reply.setdefault("json", {})
    if http.paginate and (http.paginate.page or http.paginate.offset):
        items = place_of(http.paginate.items, task, plan)
        last = assembled({items: []} if items else {}, "reply", task.id, reply)
        return reply if last == reply else [reply, last]
    return reply


def _decided_in_code(draft: Draft) -> dict[str, Any]:
    """The function under test is left to run; any other is told what to choose."""
    return {
        decision.task.id: {
            "result": arms == (0,) if decision.kind == "gate" else decision.label(arms)
        }
        for decision, arms in draft.way.choices
        if is_code(decision) and decision is not draft.goal
    }
