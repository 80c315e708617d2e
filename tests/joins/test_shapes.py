"""Each shape of join: when its last task `t` runs, and which helper tasks that takes."""

from itertools import product

import pytest
import yaml

from branchline.plan.paths import all_paths
from tests.planning import plan_of

X = "X: {branch: {switch: params.x, cases: {a: a, b: b, c: c}}}"
Y = "Y: {branch: {switch: params.y, cases: {p: p, q: q}}}"


def switch(name, cases):
    return f"{name}: {{branch: {{switch: params.{name.lower()}, cases: {cases}}}}}"


# The config, the choices on which `t` runs, and the helpers when every other task is empty.
SHAPES = {
    "all arms": ([X, "t: {needs: [a, b, c]}"], "a b c", []),
    "some arms": ([X, "t: {needs: [a, b]}"], "a b", []),
    "an arm and a fixed task": ([X, "t: {needs: [a, s]}"], "a", []),
    "arms and a fixed task": ([X, "t: {needs: [a, b, s]}"], "a b", ["t__any_1"]),
    "arms of two branches": (
        [X, Y, "t: {needs: [a, b, p, q]}"],
        "ap aq bp bq",
        ["Y__done", "t__any_1", "t__any_2"],
    ),
    "all arms and a fixed task": ([X, "t: {needs: [a, b, c, s]}"], "a b c", []),
    "one arm of each": ([X, Y, "t: {needs: [a, p]}"], "ap", []),
    "nested": (
        [switch("X", "{n: [Y, a], o: b}"), Y, "t: {needs: [p, a, b]}"],
        "np o",
        ["t__any_1", "t__any_2"],
    ),
    "straight to the join": ([switch("X", "{a: a, b: t, c: []}"), "t: {needs: a}"], "a b", []),
    "named by two branches": (
        [switch("X", "{a: t, b: []}"), switch("Y", "{p: t, q: []}"), "t: {}"],
        "ap aq bp",
        ["X__to__t", "Y__to__t"],
    ),
    "named on fewer outcomes than its need": (
        [switch("X", "{a: [a, t], b: a, c: b}"), "t: {needs: a}"],
        "a",
        ["X__to__t"],
    ),
    "named, and needs a fixed task": ([switch("X", "{a: t, b: b}"), "t: {needs: s}"], "a", []),
    "several targets": ([switch("X", "{a: a, b: [b, c]}"), "t: {needs: [a, b, c]}"], "a b", []),
    "a branch that is a join": (
        [X, switch("Y", "{p: t, q: q}")[:-1] + ", needs: [a, b]}", "t: {}"],
        "ap bp",
        [],
    ),
    "explicit": (
        [X, Y, "t: {needs: {all: s, any: [a, b], after: p}}"],
        "ap aq bp bq",
        ["t__any_1", "t__after"],
    ),
    "after a branch": ([X, "t: {needs: {after: X}}"], "a b c", ["X__done"]),
}


def config_of(lines):
    tasks = {name: {} for name in "s" + "".join(n for n in "abcpq" if f" {n}" in str(lines))}
    tasks |= {name: {} for name in "abc" if f"[{name}" in str(lines)}
    return yaml.dump({"tasks": tasks | yaml.safe_load("\n".join(lines))})


@pytest.mark.parametrize(("lines", "runs_on", "helpers"), SHAPES.values(), ids=SHAPES)
def test_paths_and_helpers(lines, runs_on, helpers, tmp_path):
    plan = plan_of(tmp_path, config_of(lines))

    with_t = [path.choices for path in all_paths(plan) if "t" in path.ran]

    assert sorted("".join(v for _, v in sorted(c.items())) for c in with_t) == runs_on.split()
    # A branch can fail while the other clause is closed, and only the verdict would show it.
    found = {step.id for step in plan.steps if step.role == "helper"} - {"run__verdict"}
    assert found == set(helpers)


@pytest.mark.slow
@pytest.mark.parametrize("lines", [shape[0] for shape in SHAPES.values()], ids=SHAPES)
def test_paths_agree_with_real_runs(lines, tmp_path, branchline):
    assert_real_runs_take_the_paths(config_of(lines), tmp_path, branchline)


@pytest.mark.slow
def test_paths_agree_with_real_runs_under_every_written_rule(tmp_path, branchline):
    from branchline.spec.options import TriggerRule

    rules = [rule for rule in TriggerRule.__args__ if rule != "always"]
    chosen = [f"named_{rule}" for rule in rules]
    tasks = {"X": {"branch": {"switch": "params.x", "cases": {"a": "a", "b": "b", "c": chosen}}}}
    tasks |= {"a": {}, "b": {}, "s": {}, "early": {"needs": "a", "trigger_rule": "always"}}
    for rule, (name, needs) in product(rules, [("arms", "ab"), ("mixed", "as"), ("named", "a")]):
        if (name, rule) != ("named", "one_success"):  # It could start before the branch skips it.
            tasks[f"{name}_{rule}"] = {"needs": list(needs), "trigger_rule": rule}
    tasks["named_one_success"] = {}
    for rule in ("all_success", "none_skipped", "all_done_min_one_success"):
        del tasks[f"arms_{rule}"]  # Refused: two arms never both run.
    assert_real_runs_take_the_paths(yaml.dump({"tasks": tasks}), tmp_path, branchline)


def assert_real_runs_take_the_paths(config, tmp_path, branchline):
    for path in all_paths(plan_of(tmp_path, config)):
        run = branchline.run_yaml(config, conf={k.lower(): v for k, v in path.choices.items()})

        assert (run.state, run.ran, run.skipped) == ("success", {*path.ran}, {*path.skipped})


def test_an_arm_that_can_skip_itself_gets_a_stop(branchline):
    config = """
    params: {code: 0}
    tasks:
      pick: {branch: {if: params.code >= 0, then: arm, else: join}}
      arm: {bash: {command: 'test "$CODE" = 0 || exit 99', env: {CODE: "{{ params.code }}"}}}
      join: {needs: arm}
    """
    assert branchline.run_yaml(config).ran == {"pick", "arm", "join"}
    assert branchline.run_yaml(config, params={"code": 1}).skipped == {"arm", "join"}
    assert branchline.run_yaml(config, params={"code": -1}).ran == {"pick", "join"}


def test_helper_ids_survive_edits_to_other_tasks(tmp_path):
    def helpers(*lines):
        plan = plan_of(tmp_path, config_of([*lines, X, Y, "t: {needs: [a, b, p, q]}"]))
        return {step.id: step.upstream for step in plan.steps if step.id.startswith("t__")}

    edited = helpers(switch("A", "{1: u, 2: v}"), "u: {}", "v: {}", "w: {needs: [u, v, s]}")
    assert helpers() == edited == {"t__any_1": ("a", "b"), "t__any_2": ("p", "q")}


def test_a_join_of_wide_arms_grows_in_step_with_them(tmp_path):
    left, right = ([f"{side}{n}" for n in range(50)] for side in "lr")
    tasks = {name: {"bash": "date"} for name in left + right}
    tasks["X"] = {"branch": {"switch": "params.x", "cases": {"l": left, "r": right, "none": []}}}
    plan = plan_of(tmp_path, yaml.dump({"tasks": tasks | {"t": {"needs": left + right}}}))

    assert ["t" in path.ran for path in all_paths(plan)] == [True, False, True]
    assert sum(len(step.upstream) for step in plan.steps) < 7 * len(tasks)


def test_a_long_chain_needs_no_recursion(tmp_path):
    chain = "\n".join(f"  t{n}: {{needs: t{n - 1}}}" for n in range(5000, 0, -1))

    (path,) = all_paths(plan_of(tmp_path, f"tasks:\n{chain}\n  t0: {{}}"))

    assert len(path.ran) == 5001
