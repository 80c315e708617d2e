"""The join rule holds in whatever order a scheduler settles the tasks."""

import os

import pytest

from tests.joins.random_configs import Case
from tests.joins.scheduler_model import RUNNING, Scheduler

CONFIGS = max(400, 5 * int(os.environ.get("BRANCHLINE_JOIN_RUNS", "0")))
RUNS_EACH = 12
BATCH = 100


@pytest.mark.parametrize("first_seed", range(0, CONFIGS, BATCH))
def test_states_follow_the_rule_in_any_order(first_seed, tmp_path):
    for seed in range(first_seed, first_seed + BATCH):
        case = Case(seed, tmp_path)
        for _ in range(RUNS_EACH):
            dice = case.roll()
            run = Scheduler(case.plan, dice, case.random)
            case.assert_follows_the_rule(dice, run.states, run.run_state)
            assert_sections_take_turns(case, run)
        case.file.unlink()


def assert_sections_take_turns(case, run):
    order = ["tasks", "on_failure", "finally"]
    for task in case.tasks:
        states = run.started_during.get(task.id, {})
        for other in case.tasks:
            if other.id in states and order.index(other.section) < order.index(task.section):
                assert states[other.id] not in (None, RUNNING), f"{task.id}, {other.id}\n{case}"
