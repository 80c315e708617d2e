"""What each form of branch chooses, and what it says about it."""

import pytest

from branchline.spec.labels import matching_label

LABELS = ["1", "true", "null", "1.10", "1.1", "no", "01234", "2"]


@pytest.mark.parametrize(
    ("value", "label"),
    [
        (1, "1"),
        ("1", "1"),
        (True, "true"),
        (False, None),
        (0, None),
        (None, "null"),
        ("1.10", "1.10"),
        (1.1, "1.1"),
        (2.0, "2"),
        ("no", "no"),
        (1234, None),
        ([1], None),
    ],
)
def test_a_label_matches_by_its_text(value, label):
    index = matching_label(value, LABELS)

    assert (None if index is None else LABELS[index]) == label


def test_true_never_matches_the_label_one():
    assert matching_label(True, ["1"]) is None
    assert matching_label(1, ["true"]) is None


def test_no_match_fails_without_retries_and_says_why(branchline):
    run = branchline.run_yaml("""
    params: {size: huge}
    tasks:
      pick: {retries: 3, branch: {switch: params.size, cases: {small: a, large: a}}}
      a: {}
    """)

    assert (run.state, run.upstream_failed, run.instance("pick").tries) == ("failed", {"a"}, 1)
    assert "is 'huge': it matches none of the cases small, large" in run.errors["pick"]


@pytest.mark.parametrize(
    ("match", "n", "ran", "result"),
    [
        ("first", 9, {"big"}, "params.n > 5"),
        ("all", 9, {"big", "some"}, ["params.n > 5", "params.n > 0"]),
        ("all", 0, {"none"}, ["default"]),
    ],
)
def test_rules(match, n, ran, result, branchline):
    run = branchline.run_yaml(f"""
    params: {{n: {n}}}
    tasks:
      pick:
        branch:
          match: {match}
          rules: [{{if: params.n > 5, then: big}}, {{if: params.n > 0, then: some}}]
          default: none
      big: {{}}
      some: {{}}
      none: {{}}
      join:
        needs: [big, some, none]
        python: tests.core.functions.echo
        args: ["{{{{ tasks.pick }}}}"]
    """)

    assert (run.state, run.ran) == ("success", {"pick", "join"} | ran)
    assert run.results["join"] == result
    assert f"Saw `params.n > 5` is {str(n > 5).lower()} (params.n = {n})" in run.logs["pick"]


FUNCTION = """
params: {choice: {type: [string, array, "null"], default: null}}
tasks:
  pick:
    branch: {python: tests.core.functions.echo, targets: [a, b]}
    with: {value: "{{ params.choice }}"}
  a: {}
  b: {}
  other: {}
"""


@pytest.mark.parametrize(
    ("choice", "skipped"), [(None, {"a", "b"}), ("b", {"a"}), (["a", "b"], set())]
)
def test_a_function_chooses_by_name(choice, skipped, branchline):
    run = branchline.run_yaml(FUNCTION, params={"choice": choice})

    assert (run.state, run.skipped) == ("success", skipped)


def test_a_function_that_leaves_its_targets_fails(branchline):
    run = branchline.run_yaml(FUNCTION, params={"choice": "other"})

    assert (run.state, run.upstream_failed) == ("failed", {"a", "b"})
    assert "returned 'other', which is not in `targets`: a, b" in run.errors["pick"]


def test_a_condition_that_gives_text_fails(branchline):
    run = branchline.run_yaml("""
    tasks:
      answer: {bash: echo false}
      gate: {short_circuit: tasks.answer}
      by_function: {short_circuit: {python: tests.core.functions.echo}, with: {value: "no"}}
      work: {needs: [gate, by_function]}
    """)

    assert (run.state, run.failed) == ("failed", {"gate", "by_function"})
    assert "'false'" in run.errors["gate"]


def test_a_gate_can_be_a_function_and_is_read_as_its_condition(branchline):
    run = branchline.run_yaml("""
    tasks:
      gate: {short_circuit: {python: tests.core.functions.echo}, with: {value: false}}
      work: {needs: gate}
      report: {needs: {after: gate}, python: tests.core.functions.echo, args: "{{ tasks.gate }}"}
    """)

    assert (run.state, run.skipped, run.results["report"]) == ("success", {"work"}, False)


def test_a_result_of_none_is_not_a_task_that_did_not_run(branchline):
    run = branchline.run_yaml("""
    tasks:
      nothing: {python: tests.core.functions.echo, with: {value: null}}
      pick: {branch: {switch: tasks.nothing, cases: {null: a}, default: b}}
      a: {}
      b: {}
    """)

    assert (run.state, run.skipped) == ("success", {"b"})
