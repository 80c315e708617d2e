"""Random configs with injected failures, through real `dag.test()`, against the rule.

`make test-joins` sets BRANCHLINE_JOIN_RUNS to run many more.
"""

import os

import pytest

from branchline.build import build_dag
from branchline.plan.simulate import walk
from branchline.testing.runner import run_dag
from tests.joins.random_configs import Case
from tests.joins.scheduler_model import arms_of

RUNS = int(os.environ.get("BRANCHLINE_JOIN_RUNS", "32"))
RUNS_EACH = 4


@pytest.mark.parametrize("seed", range(RUNS // RUNS_EACH))
def test_real_runs_follow_the_rule(seed, tmp_path, httpserver):
    httpserver.expect_request("/ok").respond_with_json({})
    httpserver.expect_request("/fail").respond_with_data(status=400)
    case = Case(seed, tmp_path)
    dag = build_dag(case.plan, tmp_path.parent)
    for number in range(RUNS_EACH):
        httpserver.clear_log()
        dice = case.roll(failure_rate=0 if number == 0 else None)

        run = run_dag(dag, params=case.params(dice), connections={"api": httpserver.url_for("/")})

        states = run.all_states
        case.assert_follows_the_rule(dice, states, run.state)
        sent = [t for t in case.tasks if t.kind == "http" and states[t.id] in ("success", "failed")]
        assert len(httpserver.log) == sum(dice.items.get(task.id, 1) for task in sent)
        if number == 0:
            assert_paths_would_say_the_same(case, dice, states)


def assert_paths_would_say_the_same(case, dice, states):
    way = walk(case.plan, lambda decision: arms_of(decision, dice.choices[decision.task.id]))
    over_nothing = {name for name, count in dice.items.items() if count == 0}
    assert way.steps.keys() - over_nothing == {n for n, s in states.items() if s == "success"}
