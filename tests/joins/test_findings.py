"""What `check` says about branches and joins, and what it leaves alone."""

import pytest

from tests.planning import findings_of

HEAD = """\
params: {x: {default: a, enum: [a, b, c]}, flag: true}
tasks:
  pick: {branch: {switch: params.x, cases: {a: [a, both], b: [b, both]}, default: []}}
  a: {bash: date}
  b: {bash: date}
  both: {bash: date}
"""
LINE = HEAD.count("\n") + 1

FOUND = [
    ("t: {needs: {all: [a, b]}}", "never-runs", "`a` (on `a`) and `b` (on `b`)"),
    ("t: {bash: 'echo {{ tasks.a }} {{ tasks.b }}'}", "never-runs", "no path can run `t`"),
    ("t: {needs: [a, both]}", "ambiguous-join", "`needs: {all: [both], after: [a]}` if so"),
    ("t: {bash: 'echo {{ tasks.pick }}'}", "ambiguous-read", "`pick` is a branch"),
    ("t: {only_if: tasks.a is defined}", "ambiguous-read", "`needs: {after: [a]}`"),
    ("t: {needs: pick}", "needs-branch", "`pick` never chooses `t`"),
    (
        "t: {branch: {switch: params.x, cases: {null: [], ~: []}, default: []}}",
        "repeated-label",
        "",
    ),
    ("t: {needs: [a, b], bash: 'echo {{ tasks.a }}'}", "skipped-read", "when `pick` chooses `b`"),
    ("t: {only_if: 'true'}", "constant-condition", "reads nothing"),
    ("t: {only_if: \"params.x == 'a' or 'b'\"}", "constant-condition", "`x in [a, b]`"),
    ("t: {branch: {switch: params.x, cases: {a: [], b: []}}}", "unhandled-value", "is 'c'"),
    ("t: {needs: [a, both], trigger_rule: one_success}", "early-join", "`pick` chooses `a`"),
    ("t: {needs: t}", "cycle", "t -> t"),
    (
        "y: {branch: {if: params.flag, then: t}}\n  t: {needs: {all: a}}",
        "chosen-then-skipped",
        "`pick` chooses `b`",
    ),
]
FINE = [
    "t: {needs: [a, b], bash: 'echo {{ first_ran(tasks.a, tasks.b) }}'}",
    "t: {bash: 'echo {{ first_ran(tasks.a, tasks.b) }}'}",
    "t: {needs: [a, b], bash: 'echo {{ tasks.a | default(0) }} {{ tasks.pick }}'}",
    "t: {needs: {after: a}, only_if: tasks.a is defined, bash: 'echo {{ tasks.a }}'}",
    "t: {bash: 'echo {{ tasks.a }}'}",
    "t: {needs: [a, b], trigger_rule: one_success}",
    "join: {needs: [a, b]}\n  t: {needs: [a, join]}",
]


@pytest.mark.parametrize(("task", "code", "words"), FOUND)
def test_found_at_its_line(task, code, words, tmp_path):
    (finding,) = findings_of(tmp_path, f"{HEAD}  {task}\n")

    assert (finding.code, finding.position.line) == (code, LINE)
    assert words in finding.message


@pytest.mark.parametrize("task", FINE)
def test_left_alone(task, tmp_path):
    assert findings_of(tmp_path, f"{HEAD}  {task}\n") == []


def test_arms_of_match_all_can_be_needed_together_but_not_with_its_default(tmp_path):
    config = """
    params: {n: 1}
    tasks:
      pick:
        branch:
          match: all
          rules: [{if: params.n > 1, then: a}, {if: params.n > 2, then: b}]
          default: c
      a: {}
      b: {}
      c: {}
      fine: {needs: {all: [a, b]}}
      never: {needs: {all: [a, c]}}
    """
    assert [(f.code, "`never`" in f.message) for f in findings_of(tmp_path, config)] == [
        ("never-runs", True)
    ]


def test_finally_is_warned_about_a_read_from_an_arm(tmp_path):
    (finding,) = findings_of(tmp_path, HEAD + "finally:\n  t: {bash: 'echo {{ tasks.a }}'}")

    assert (finding.code, finding.severity) == ("skipped-read", "warning")


def test_a_task_cannot_take_a_helpers_id(tmp_path):
    tasks = "  s: {}\n  t: {needs: [a, b, s]}\n  t__any_1: {}\n  stg__orders: {}"

    (finding,) = findings_of(tmp_path, HEAD + tasks)

    assert (finding.code, finding.position.line) == ("bad-id", LINE + 2)
