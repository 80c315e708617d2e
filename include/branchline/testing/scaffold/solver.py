"""Searches for inputs that lead a run to one outcome."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from typing import NamedTuple

from branchline.plan.model import Decision, Plan, PlannedTask
from branchline.plan.simulate import Arms, Walk, walk
from branchline.testing.coverage import Outcome
from branchline.testing.scaffold.candidates import Candidates
from branchline.testing.scaffold.imagined import Imagined
from branchline.testing.scaffold.inputs import Input, World, inputs_of

_MAX_TRIES = 20_000
_MAX_DRAFTS = 20


class _Demand(NamedTuple):
    """Something that must be true of the inputs."""

    inputs: list[Input]
    is_met: Callable[[World], bool]


@dataclass
class Draft:
    """A way to an outcome."""

    goal: Decision | None
    world: World
    way: Walk = field(default_factory=Walk)
    blanks: list[str] = field(default_factory=list)
    """What could not be worked out."""


def is_code(decision: Decision) -> bool:
    """Whether a function or an operator decides, and not an expression."""
    kind = decision.task.spec.branch or decision.task.spec.short_circuit
    return decision.kind != "only_if" and (kind is None or kind.python is not None)


class Solver:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._candidates = Candidates(plan)
        self._tries = 0

    def solve(self, outcome: Outcome | None) -> Draft:
        """The first draft with nothing left blank, or else the first draft."""
        graph = self._plan.graph
        goal, leading = outcome and outcome.decision, graph.space.everything
        if outcome:
            step_id = outcome.decision.step_id
            leading = graph.space.narrowed(graph.nodes[step_id].outcomes, step_id, [outcome.arm])
        on_the_way = [each for each in graph.space.lies_behind(leading) if not is_code(each)]
        demands = [
            demand
            for decision in on_the_way
            for demand in self._to_choose(decision, graph.space.arms_in(leading, decision.step_id))
        ]
        self._tries = 0
        worlds = list(islice(self._worlds(demands, {}), _MAX_DRAFTS)) or [{}]
        drafts = []
        for world in worlds:
            drafts.append(draft := self._complete(world, leading, goal))
            if not draft.blanks:
                return draft
        return drafts[0]

    def _complete(self, world: World, leading: int, goal: Decision | None) -> Draft:
        """Walk the DAG, and settle whatever else the decisions and tasks on the way read."""
        draft = Draft(goal, world)

        def choose(decision: Decision) -> Arms:
            wanted = self._plan.graph.space.arms_in(leading, decision.step_id) or [0]
            is_goal = decision is goal
            if is_code(decision):
                if is_goal:
                    draft.blanks.append(_make_choose(decision, wanted[0]))
                return (wanted[0],)
            for arms in [wanted] if is_goal else [wanted, range(len(decision.arms))]:
                if self._settle(draft, self._to_choose(decision, arms)):
                    return Imagined(self._plan, decision.task, draft.world).choice(decision)
            draft.blanks.append(_make_choose(decision, wanted[0]))
            return (wanted[0],)

        draft.way = walk(self._plan, choose)
        if goal and goal.step_id not in draft.way.steps:
            draft.blanks.append(f"make the run reach `{goal.task.id}`")
        for step in draft.way.steps.values():
            task = step.task if step.role == "task" else None
            if task and not self._settle(draft, self._to_succeed(task)):
                draft.blanks.append(f"give `{task.id}` a reply that it accepts")
        return draft

    def _settle(self, draft: Draft, demands: Sequence[_Demand]) -> bool:
        self._tries = 0
        world = next(self._worlds(demands, draft.world), None)
        draft.world = world or draft.world
        return world is not None

    def _worlds(self, demands: Sequence[_Demand], world: World) -> Iterator[World]:
        """Each way to extend `world` so that it meets all the demands."""
        if not demands:
            yield world
            return
        unsettled = [place for place in demands[0].inputs if place not in world]
        for values in product(*map(self._candidates.of, unsettled)):
            self._tries += 1
            if self._tries > _MAX_TRIES:
                return
            extended = world | dict(zip(unsettled, values, strict=True))
            if demands[0].is_met(extended):
                yield from self._worlds(demands[1:], extended)

    def _to_choose(self, decision: Decision, arms: Sequence[int]) -> list[_Demand]:
        plan, task = self._plan, decision.task
        is_condition = decision.kind == "only_if"
        codes = [code for code, path in task.code if (path[-1] == "only_if") == is_condition]
        inputs = list(
            dict.fromkeys(place for code in codes for place in inputs_of(code, task, plan))
        )
        replying = dict.fromkeys(place.name for place in inputs if place.kind == "reply")

        def chooses(world: World) -> bool:
            return not set(arms).isdisjoint(Imagined(plan, task, world).choice(decision))

        accepted = [demand for name in replying for demand in self._to_succeed(plan.tasks[name])]
        return [*accepted, _Demand(inputs, chooses)]

    def _to_succeed(self, task: PlannedTask) -> list[_Demand]:
        http = task.spec.http
        conditions = (http.until, http.response_check) if http else ()
        return [self._to_hold(each, task) for each in conditions if isinstance(each, str)]

    def _to_hold(self, condition: str, task: PlannedTask) -> _Demand:
        inputs = inputs_of(condition, task, self._plan)
        return _Demand(inputs, lambda world: Imagined(self._plan, task, world).holds(condition))


def _make_choose(decision: Decision, arm: int) -> str:
    label = decision.arms[arm].label
    return f"give the params, time or mocks that make `{decision.task.id}` choose `{label}`"
