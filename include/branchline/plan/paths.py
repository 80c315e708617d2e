"""The ways through a DAG. No condition is evaluated: every outcome counts as possible."""

from collections.abc import Iterator
from itertools import combinations, islice
from typing import NamedTuple

from branchline.plan.model import Decision, Plan
from branchline.plan.simulate import Arms, Walk, walk

MAX_PATHS = 256


class Path(NamedTuple):
    """Tasks have the ids of the config, in its order."""

    choices: dict[str, str | list[str]]
    """By task id: a label, or a list of them for a branch that can take several arms."""
    ran: list[str]
    skipped: list[str]


def all_paths(plan: Plan) -> list[Path] | None:
    """Each combination of choices, or `None` if there are more than `MAX_PATHS`."""
    walks = list(islice(_walks(plan), MAX_PATHS + 1))
    return [_as_path(plan, each) for each in walks] if len(walks) <= MAX_PATHS else None


def paths_by_decision(plan: Plan) -> list[Path]:
    """Each outcome on its own, with the tasks that it lets through and those that it rules out."""
    space = plan.graph.space
    paths = {
        decision.step_id: [
            Path(_choices([(decision, (arm,))]), [], []) for arm in range(len(decision.arms))
        ]
        for decision in plan.decisions
    }
    for task_id in _task_ids(plan):
        outcomes = plan.graph.nodes[task_id].outcomes
        for decision in space.restricting(outcomes):
            arms = space.arms_in(outcomes, decision.step_id)
            for arm, path in enumerate(paths[decision.step_id]):
                (path.ran if arm in arms else path.skipped).append(task_id)
    return [path for of_decision in paths.values() for path in of_decision]


def _walks(plan: Plan) -> Iterator[Walk]:
    """Depth first: each walk repeats the last one up to its last choice that has another option."""
    chosen: dict[str, tuple[Arms, Iterator[Arms]]] = {}

    def choose(decision: Decision) -> Arms:
        if decision.step_id not in chosen:
            options = _options(decision)
            chosen[decision.step_id] = next(options), options
        return chosen[decision.step_id][0]

    while True:
        yield walk(plan, choose)
        while chosen:
            step_id, (_, options) = chosen.popitem()
            if (arms := next(options, None)) is not None:
                chosen[step_id] = arms, options
                break
        else:
            return


def _options(decision: Decision) -> Iterator[Arms]:
    arms = range(len(decision.arms))
    if not decision.chooses_several:
        yield from combinations(arms, 1)
        return
    combinable = arms[:-1] if decision.has_default else arms
    for size in range(1, len(combinable) + 1):
        yield from combinations(combinable, size)
    if decision.has_default:
        yield (arms[-1],)
    if decision.may_choose_nothing:
        yield ()


def _as_path(plan: Plan, way: Walk) -> Path:
    path = Path(_choices(way.choices), [], [])
    for task_id in _task_ids(plan):
        (path.ran if task_id in way.steps else path.skipped).append(task_id)
    return path


def _choices(choices: list[tuple[Decision, Arms]]) -> dict[str, str | list[str]]:
    return {
        decision.task.id: [decision.arms[arm].label for arm in arms]
        if decision.chooses_several
        else decision.label(arms)
        for decision, arms in choices
    }


def _task_ids(plan: Plan) -> list[str]:
    return [task.id for task in plan.tasks.values() if not task.spec.group]
