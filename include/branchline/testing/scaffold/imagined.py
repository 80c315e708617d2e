"""Evaluates a DAG's conditions over made-up inputs, with the code that a real run uses."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import SimpleNamespace
from typing import Any, cast

from airflow.providers.common.compat.sdk import AirflowFailException

from branchline.expressions.evaluate import ExpressionError
from branchline.plan.model import Decision, Plan, PlannedTask
from branchline.runtime import branching
from branchline.runtime.run import Run
from branchline.runtime.scope import Scope
from branchline.spec.names import child_id, group_of, resolve
from branchline.testing.scaffold.inputs import TIME, World, assembled

# Values that make a condition fail are not the ones being looked for.
_FAILURES = (ExpressionError, AirflowFailException)


class Imagined(Scope):
    def __init__(self, plan: Plan, task: PlannedTask, world: World) -> None:
        spec = plan.spec
        variables = {place.name for place in world if place.kind == "variable"}
        values = {name: assembled(world, "variable", name) for name in variables}
        setting = cast("Any", SimpleNamespace(timezone=spec.timezone))
        self.names = {
            "params": params_in(world, plan),
            "vars": spec.vars or {},
            "matrix": plan.origin.matrix,
            "var": {"value": values, "json": values},
            "run": Run(setting, {"logical_date": world.get(TIME)}),
            "tasks": _Results(plan, world, group_of(task.id)),
            "response": _response(task, world),
        }

    def holds(self, condition: str) -> bool:
        with suppress(*_FAILURES):
            return self.condition(condition)
        return False

    def choice(self, decision: Decision) -> tuple[int, ...]:
        with suppress(*_FAILURES):
            return branching.choose(decision, self)[0]
        return ()


def params_in(world: World, plan: Plan) -> dict[str, Any]:
    params = (plan.spec.params or {}).items()
    return {name: assembled(world, "param", name, param.default) for name, param in params}


def _response(task: PlannedTask, world: World) -> Any:
    return assembled(world, "reply", task.id, {"status": 200, "headers": {}})


class _Results(Mapping[str, Any]):
    def __init__(self, plan: Plan, world: World, group: str) -> None:
        self._plan = plan
        self._world = world
        self._group = group

    def __getitem__(self, name: str) -> Any:
        plan, world = self._plan, self._world
        task = plan.tasks[resolve(name, self._group, plan.tasks) or child_id(self._group, name)]
        if task.spec.group:
            return _Results(plan, world, task.id)
        if not (http := task.spec.http):
            return assembled(world, "result", task.id)
        scope, result = Imagined(plan, task, world), _response(task, world)
        if http.paginate:
            result = {**result, "items": scope.evaluate(http.paginate.items)}
        return scope.evaluate(http.select, response=result) if http.select else result

    def __iter__(self) -> Iterator[str]:
        return iter(self._plan.tasks)

    def __len__(self) -> int:
        return len(self._plan.tasks)
