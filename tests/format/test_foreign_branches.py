import datetime as dt
from unittest.mock import patch

import pytest

STANDARD = "airflow.providers.standard.operators"
MONDAY_NOON = dt.datetime(2026, 3, 2, 12, tzinfo=dt.UTC)
IF_ELSE = "follow_task_ids_if_true: a, follow_task_ids_if_false: g"


def config(uses, arguments):
    """`late` comes after `a`, so Airflow alone would run it whenever `a` is chosen."""
    return f"""
        tasks:
          pick: {{uses: {uses}, with: {{{arguments}}}, targets: [a, g, late]}}
          a: {{}}
          g: {{group: {{tasks: {{x: {{}}, y: {{}}}}}}}}
          late: {{needs: {{after: a}}}}
          join: {{needs: {{after: [a, g]}}}}
        finally:
          report: {{python: tests.format.parts.echo, args: "{{{{ tasks.pick }}}}"}}
    """


def assert_chose(run, *targets):
    tasks = {name for each in targets for name in (["g.x", "g.y"] if each == "g" else [each])}
    assert (run.state, run.ran) == ("success", {"pick", "join", "report", *tasks}), run.errors
    assert run.results["report"] == run.decisions["pick"]["chose"] == list(targets)


@pytest.mark.parametrize(
    ("uses", "arguments", "chosen"),
    [
        ("tests.format.parts.Pick", "names: a", ["a"]),
        ("tests.format.parts.Pick", "names: [g, late]", ["g", "late"]),
        ("tests.format.parts.Pick", "names: null", []),
        (
            f"{STANDARD}.weekday.BranchDayOfWeekOperator",
            f"{IF_ELSE}, week_day: [Monday], use_task_logical_date: true",
            ["a"],
        ),
        (
            f"{STANDARD}.datetime.BranchDateTimeOperator",
            f"{IF_ELSE}, target_lower: '22:00', target_upper: '06:00', use_task_logical_date: true",
            ["g"],
        ),
        (
            "airflow.providers.common.sql.operators.sql.BranchSQLOperator",
            f"{IF_ELSE}, conn_id: db, sql: select 0",
            ["g"],
        ),
        (f"{STANDARD}.latest_only.LatestOnlyOperator", "", ["a", "g", "late"]),
        (f"{STANDARD}.python.ShortCircuitOperator", "python_callable: tests.format.parts.echo", []),
        (
            f"{STANDARD}.python.ShortCircuitOperator",
            "python_callable: tests.format.parts.echo, op_args: [true]",
            ["a", "g", "late"],
        ),
    ],
)
def test_any_operator_that_skips_follows_the_join_rule(configs, sqlite, uses, arguments, chosen):
    connections = {"db": sqlite}
    run = configs.run(config(uses, arguments), at=MONDAY_NOON, connections=connections)
    assert_chose(run, *chosen)


@pytest.mark.parametrize(
    ("operator", "arguments", "answer", "chosen"),
    [
        ("HITLBranchOperator", "options: [Yes, No], options_mapping: {Yes: a, No: g}", "No", ["g"]),
        ("ApprovalOperator", "", "Approve", ["a", "g", "late"]),
        ("ApprovalOperator", "", "Reject", []),
    ],
)
def test_a_human_in_the_loop(configs, operator, arguments, answer, chosen):
    def answered(self, context):
        user = {"id": "1", "name": "user"}
        event = {"chosen_options": [answer], "params_input": {}, "responded_by_user": user}
        return self.execute_complete(context, event | {"responded_at": MONDAY_NOON})

    with patch(f"{STANDARD}.hitl.HITLOperator.execute", answered):
        run = configs.run(config(f"{STANDARD}.hitl.{operator}", f"subject: Ship, {arguments}"))
    assert_chose(run, *chosen)


def test_short_names_work_inside_a_group(configs):
    run = configs.run("""
        tasks:
          g:
            group:
              tasks:
                pick: {uses: tests.format.parts.Pick, with: {names: b}, targets: [a, b]}
                a: {}
                b: {}
    """)
    assert (run.ran, run.skipped) == ({"g.pick", "g.b"}, {"g.a"})


def test_a_name_outside_targets_fails_the_branch(configs):
    run = configs.run(config("tests.format.parts.Pick", "names: join"))
    assert (run.state, run.failed) == ("failed", {"pick", "report"})
    assert "'join', which is not in `targets`" in run.errors["pick"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"tasks: {{a: {{uses: {STANDARD}.latest_only.LatestOnlyOperator}}}}", "under `targets`"),
        (config("tests.format.parts.Echo", ""), "is not a branch operator"),
        (
            config(f"{STANDARD}.hitl.ApprovalOperator", "ignore_downstream_trigger_rules: true"),
            "would also skip joins",
        ),
        (
            config(f"{STANDARD}.weekday.BranchDayOfWeekOperator", f"{IF_ELSE}g, week_day: Monday"),
            "`gg` is not in `targets`",
        ),
    ],
)
def test_what_would_break_the_rule_is_refused(configs, text, message):
    assert message in configs.finding(text)
