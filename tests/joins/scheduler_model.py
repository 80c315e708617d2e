"""A model of Airflow's scheduler that settles a plan's steps in a random order.

`dag.test()` always takes one order. A real scheduler takes any, and the order decides whether a
skip or a failure is seen first. test_random_graphs.py checks the same plans on real Airflow.
"""

from tests.joins.rule import BLOCKED, FAILED, RAN, SKIPPED

RUNNING = "running"


def verdict_of(rule, parents):
    """RUNNING, the state that the task is given without running, or None while it has to wait."""
    is_over = None not in parents and RUNNING not in parents
    failure, skip, success = {FAILED, BLOCKED} & {*parents}, SKIPPED in parents, RAN in parents
    all_skipped = {*parents} == {SKIPPED}
    settled = {
        "all_success": (failure and BLOCKED) or (skip and SKIPPED),
        "none_failed": failure and BLOCKED,
        "none_failed_min_one_success": (failure and BLOCKED) or (all_skipped and SKIPPED),
        "all_done": None,
        "one_failed": (failure and RUNNING) or (is_over and SKIPPED),
        "one_done": ((success or FAILED in parents) and RUNNING) or (is_over and SKIPPED),
        "all_done_min_one_success": (skip and SKIPPED) or (is_over and not success and BLOCKED),
    }[rule]
    return settled or (RUNNING if is_over else None)


class Scheduler:
    def __init__(self, plan, dice, random):
        self.steps = {step.id: step for step in plan.steps}
        self.dice = dice
        self.states = dict.fromkeys(self.steps)
        self.started_during = {}
        # A few slow steps make rare orders likely.
        pace = {step.id: random.choice((1, 1, 0.01)) for step in plan.steps}
        while moves := [step for step in plan.steps if self.next_state(step)]:
            self.advance(random.choices(moves, [pace[step.id] for step in moves])[0])
        parents = {parent for step in plan.steps for parent in step.upstream}
        leaves = {state for step_id, state in self.states.items() if step_id not in parents}
        self.run_state = FAILED if leaves & {FAILED, BLOCKED} else RAN

    def next_state(self, step):
        if self.states[step.id] is None:
            parents = [self.states[parent] for parent in step.upstream]
            return verdict_of(step.trigger_rule, parents) if parents else RUNNING
        return self.states[step.id] == RUNNING and self.end_of(step)

    def end_of(self, step):
        if step.role != "task":
            return RAN
        end = self.dice.ends[step.id] if self.dice.items.get(step.id, 1) else "skip"
        return {"ok": RAN, "fail": FAILED, "skip": SKIPPED}[end]

    def advance(self, step):
        state = self.states[step.id] = self.next_state(step)
        if state == RUNNING:
            self.started_during[step.id] = dict(self.states)
        if state == RAN and step.decision:
            for child in self.skipped_by(step):
                if self.states[child] not in (RUNNING, RAN, FAILED):
                    self.states[child] = SKIPPED

    def skipped_by(self, step):
        choice = self.dice.choices[step.task.id]
        children = {route.step_id for route in step.routes}
        if step.decision.kind == "gate":
            return set() if choice else children | set(step.sweeps)
        arms = arms_of(step.decision, choice)
        spared = {route.step_id for route in step.routes if route.is_followed(arms)}
        for other in self.steps.values():
            if spared.intersection(other.upstream):
                spared.add(other.id)
        return children - spared


def arms_of(decision, choice):
    """The indexes of the arms that a roll of the dice takes."""
    labels = choice if isinstance(choice, list) else [str(choice).lower()]
    return tuple(
        index
        for index, arm in enumerate(decision.arms)
        if any(arm.label == label or arm.label.startswith(f"'{label}'") for label in labels)
    )
