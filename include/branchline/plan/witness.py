"""Finds a way through the DAG that shows what a warning claims.

Sets of outcomes only suggest where to look. A warning is given once a walk has borne it out.
"""

from collections.abc import Iterator
from functools import reduce
from operator import and_

from branchline.plan.model import Decision, Plan
from branchline.plan.simulate import Arms, Walk, walk


class Witnesses:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._space = plan.graph.space
        self._walks: dict[tuple[int, ...], Walk] = {}

    def outside(self, outcomes: int, other: int) -> Iterator[tuple[Walk, str]]:
        """Walks within `outcomes`, each with one choice that is not in `other`."""
        for decision in self._space.differing(outcomes, other):
            for arm in self._space.arms_in(outcomes & ~other, decision.step_id):
                yield self.within(self._space.narrowed(outcomes, decision.step_id, [arm]))

    def within(self, *sets: int) -> tuple[Walk, str]:
        """A walk that keeps to all the sets where it can, and the choices that matter, in words."""
        space, common = self._space, reduce(and_, sets)

        def choose(decision: Decision) -> Arms:
            if arms := space.arms_in(common, decision.step_id):
                return (arms[0],)
            firsts = {arm for each in sets for arm in space.arms_in(each, decision.step_id)[:1]}
            return tuple(sorted(firsts))[: None if decision.chooses_several else 1] or (0,)

        if sets not in self._walks:
            self._walks[sets] = walk(self._plan, choose)
        found = self._walks[sets]
        relevant = {decision.step_id for decision in space.restricting(common)}
        words = [_in_words(*choice) for choice in found.choices if choice[0].step_id in relevant]
        return found, " and ".join(words)


def _in_words(decision: Decision, arms: Arms) -> str:
    name, label = decision.task.id, decision.label(arms)
    if decision.kind == "branch":
        return f"`{name}` chooses `{label}`"
    return f"`{name}` is {label}" if decision.kind == "gate" else f"`{name}`'s `only_if` is {label}"
