"""A failed task fails the run, and the keys that say what follows a failure."""

import pytest

# `late` fails only after the skip beside it has been seen.
LATE_FAILURE = """
  wait_1: {}
  wait_2: {needs: wait_1}
  wait_3: {needs: wait_2}
  late: {needs: wait_3, bash: exit 1}
"""
GREEN_IN_PLAIN_AIRFLOW = {
    "behind a notifier": """
  late: {bash: exit 1}
  notify: {needs: late, trigger_rule: one_failed}
""",
    "beside a skip that is seen first": f"""{LATE_FAILURE}
  skips: {{bash: exit 99}}
  last: {{needs: [skips, late]}}
""",
    "under a gate that overwrites upstream_failed": """
  late: {bash: exit 1}
  wait: {}
  gate: {needs: wait, short_circuit: 1 > 2, ignore_downstream_trigger_rules: true}
  last: {needs: [late, gate]}
""",
    "under a branch that overwrites upstream_failed": """
  late: {bash: exit 1}
  wait: {}
  pick: {needs: wait, branch: {if: 1 > 2, then: last}}
  last: {needs: late}
""",
}


@pytest.mark.parametrize("tasks", GREEN_IN_PLAIN_AIRFLOW.values(), ids=GREEN_IN_PLAIN_AIRFLOW)
def test_a_failure_stays_red(tasks, branchline):
    run = branchline.run_yaml(f"tasks:{tasks}")

    assert (run.state, run.failed) == ("failed", {"late"})


def test_a_join_does_not_run_past_a_failure_that_a_skip_hides(branchline):
    run = branchline.run_yaml(f"""tasks:{LATE_FAILURE}
  pick: {{branch: {{if: 1 > 2, then: a, else: b}}}}
  a: {{}}
  b: {{}}
  hides: {{needs: [a, late]}}
  publish: {{needs: [hides, b]}}
""")

    assert run.state == "failed"
    assert (run.states["hides"], run.states["publish"]) == ("skipped", "upstream_failed")


SECTIONS = """
params: {fails: false}
tasks:
  optional: {bash: exit 1, allow_failure: true}
  pick: {needs: optional, branch: {if: params.fails, then: breaks, else: works}}
  breaks: {bash: exit 1}
  works: {bash: "echo {{ tasks.optional | default('no result') }}"}
on_failure:
  page: {python: builtins.sorted, args: ["{{ run.failed }}"]}
finally:
  tidy: {bash: echo tidy}
"""


def test_a_healthy_run_stays_green_and_skips_on_failure(branchline):
    run = branchline.run_yaml(SECTIONS)

    assert (run.state, run.failed, run.skipped) == ("success", {"optional"}, {"breaks", "page"})
    assert (run.results["works"], run.results["tidy"]) == ("no result", "tidy")


def test_on_failure_is_told_what_failed_and_finally_comes_last(branchline):
    run = branchline.run_yaml(SECTIONS, params={"fails": True})

    assert (run.state, run.results["page"]) == ("failed", ["breaks"])
    order = [each.task_id for each in run.instances]
    assert order.index("breaks") < order.index("page") < order.index("tidy")


def test_a_failure_in_finally_fails_the_run(branchline):
    run = branchline.run_yaml("tasks: {work: {}}\nfinally: {tidy: {bash: exit 1}}")

    assert (run.state, run.ran, run.failed) == ("failed", {"work"}, {"tidy"})


@pytest.mark.parametrize(("sweeps", "ran"), [("false", {"either", "cleanup"}), ("true", set())])
def test_a_false_gate_closes_only_its_own_ways_unless_it_sweeps(sweeps, ran, branchline):
    run = branchline.run_yaml(f"""
    tasks:
      gate: {{short_circuit: 1 > 2, ignore_downstream_trigger_rules: {sweeps}}}
      other: {{}}
      behind: {{needs: gate}}
      either: {{needs: {{any: [gate, other]}}}}
      cleanup: {{needs: gate, trigger_rule: all_done}}
    finally:
      tidy: {{}}
    """)

    assert (run.state, run.ran) == ("success", {"gate", "other", "tidy"} | ran)


@pytest.mark.parametrize(
    ("params", "skipped"),
    [
        ({"wanted": False}, {"optional"}),
        ({"wanted": True}, {"optional", "last"}),
        ({"wanted": False, "open": False}, {"optional", "last"}),
    ],
    ids=["false", "true, but the task skips itself", "on an arm that was not chosen"],
)
def test_only_a_false_only_if_lets_the_next_task_go_on(params, skipped, branchline):
    config = """
    params: {wanted: true, open: true}
    tasks:
      pick: {branch: {if: params.open, then: optional}}
      optional: {only_if: params.wanted, bash: exit 99}
      last: {needs: optional}
    """
    run = branchline.run_yaml(config, params=params)

    assert (run.state, run.skipped) == ("success", skipped)
