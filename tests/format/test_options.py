import datetime as dt
import inspect

import attrs
import pytest
from airflow.sdk import DAG, BaseOperator

from branchline.spec.dag import Dag
from branchline.spec.hints import other_name
from branchline.spec.task import Task
from tests.format.parts import IS_OLDEST, newer_airflow

NOTE = "tests.format.parts.note"


def test_each_of_airflows_arguments_is_taken_or_refused_with_a_reason():
    of_tasks = set(inspect.signature(BaseOperator.__init__).parameters) - {"self", "kwargs"}
    of_dags = {field.alias for field in attrs.fields(DAG) if field.init}
    for model, names in ((Task, of_tasks), (Dag, of_dags)):
        assert not {name for name in names - set(model.model_fields) if not other_name(model, name)}


@pytest.mark.filterwarnings("ignore:Setting email")
def test_options_reach_tasks_of_every_kind_and_no_helper(configs):
    dag = configs.dag("""
        timezone: Asia/Seoul
        defaults:
          owner: data
          email: a@example.com
          email_on_retry: false
          email_on_failure: false
          retries: 2
          retry_delay: 30s
          retry_exponential_backoff: true
          max_retry_delay: 1h
          execution_timeout: 90
          start_date: 2024-03-01
          end_date: 2040-01-01
          depends_on_past: true
          wait_for_past_depends_before_skipping: true
          priority_weight: 7
          weight_rule: absolute
          queue: big
          pool: api
          pool_slots: 2
          max_active_tis_per_dag: 3
          max_active_tis_per_dagrun: 4
          run_as_user: etl
          resources: {cpus: 2}
          executor_config: {pod: {uses: builtins.dict, with: {image: etl}}}
          on_failure_callback: tests.format.parts.note
        tasks:
          a: {bash: date, only_if: 1 > 0, doc_md: "Uses `{{ ds }}`", logger_name: mine}
          b: {http: {conn_id: api}, for_each: [1]}
          c: {uses: tests.format.parts.Echo}
          d: {sql: {conn_id: db, query: select 1}}
          e: {branch: {if: 1 > 0, then: f}}
          f: {}
    """)
    expected = {
        "owner": "data",
        "email": "a@example.com",
        "email_on_retry": False,
        "email_on_failure": False,
        "retries": 2,
        "retry_delay": dt.timedelta(seconds=30),
        "retry_exponential_backoff": True if IS_OLDEST else 2,
        "max_retry_delay": dt.timedelta(hours=1),
        "execution_timeout": dt.timedelta(seconds=90),
        "start_date": dt.datetime(2024, 2, 29, 15, tzinfo=dt.UTC),
        "end_date": dt.datetime(2039, 12, 31, 15, tzinfo=dt.UTC),
        "depends_on_past": True,
        "wait_for_past_depends_before_skipping": True,
        "priority_weight": 7,
        "queue": "big",
        "pool": "api",
        "pool_slots": 2,
        "max_active_tis_per_dag": 3,
        "max_active_tis_per_dagrun": 4,
        "run_as_user": "etl",
        "executor_config": {"pod": {"image": "etl"}},
    }
    for task in map(dag.get_task, "abcdef"):
        assert {name: getattr(task, name) for name in expected} == expected
        assert task.resources.cpus.qty == 2
    assert dag.get_task("a").doc_md == "Uses `{{ ds }}`"
    helpers = [task for task in dag.tasks if "__" in task.task_id]
    assert {"a__if", "b__items"} <= {task.task_id for task in helpers}
    for task in helpers:
        assert (task.owner, task.queue, task.pool, task.retries) == (
            "data",
            "big",
            "default_pool",
            0,
        )
        assert not task.on_failure_callback


def test_callbacks_and_hooks_run_in_order(configs, calls):
    run = configs.run(f"""
        on_success_callback: {{python: {NOTE}, with: {{what: dag}}}}
        tasks:
          flaky:
            python: tests.format.parts.pass_on_second_try
            retries: 1
            pre_execute: {NOTE}
            post_execute: {NOTE}
            on_retry_callback: {{python: {NOTE}, with: {{what: "retry {{{{ ti.try_number }}}}"}}}}
            on_success_callback: [{NOTE}, {{python: {NOTE}, with: {{what: success}}}}]
    """)
    assert run.state == "success"
    first_try = [("called",), ("retry 1",)]
    assert calls == [
        *first_try,
        ("called",),
        ("called", "passed"),
        ("called",),
        ("success",),
        ("dag",),
    ]


def test_a_notifier_renders_afresh_for_each_task_and_only_once(configs, calls):
    run = configs.run(
        """
        params: {data: ""}
        vars: {team: data}
        tasks:
          each:
            for_each: [1, "{{ params.data }}"]
            python: tests.format.parts.fail
            on_failure_callback:
              uses: tests.format.parts.Notify
              with: {text: "{{ item }}", channel: "{{ vars.team }}"}
        """,
        params={"data": "{{ 6 * 7 }}"},
    )
    assert run.state == "failed"
    assert calls == [("data", "1"), ("data", "{{ 6 * 7 }}")]


def test_a_hook_can_skip_an_empty_task_and_a_join_goes_on(configs, calls):
    run = configs.run(f"""
        tasks:
          a: {{pre_execute: tests.format.parts.skip, on_skipped_callback: {NOTE}}}
          b: {{needs: a}}
          c: {{needs: {{after: a}}}}
    """)
    assert (run.state, run.skipped, run.ran, calls) == ("success", {"a", "b"}, {"c"}, [("called",)])


def test_execution_timeout_ends_a_task(configs):
    run = configs.run("tasks: {slow: {python: time.sleep, args: 30, execution_timeout: 100ms}}")
    assert "AirflowTaskTimeout" in run.errors["slow"]


@newer_airflow
def test_a_retry_policy_decides(configs):
    run = configs.run("""
        tasks:
          a:
            python: tests.format.parts.fail
            retries: 3
            retry_policy:
              uses: airflow.sdk.ExceptionRetryPolicy
              with:
                rules:
                  - uses: airflow.sdk.RetryRule
                    with:
                      exception: builtins.RuntimeError
                      action: {uses: airflow.sdk.RetryAction, args: fail}
    """)
    assert (run.state, run.instance("a").tries) == ("failed", 1)


def test_functions_are_called_as_in_taskflow(configs):
    run = configs.run("""
        defaults: {show_return_value_in_logs: false, templates_dict: {n: "{{ 1 + 1 }}"}}
        tasks:
          push: {python: tests.format.parts.push}
          pull: {python: tests.format.parts.pull, needs: push}
          dated: {python: tests.format.parts.dated}
          later: {python: tests.format.parts.later, args: [quiet], do_xcom_push: false}
          decorated: {python: tests.format.parts.decorated, with: {value: {k: 1}}, multiple_outputs: true}
          own: {python: tests.format.parts.later, params: {p: 5}, args: "{{ params.p }}"}
          not_a_function: {bash: echo}
    """)  # noqa: E501
    assert run.results["pull"] == "red"
    assert run.results["dated"] == [None, None, {"n": 2}]
    assert (run.results["later"], run.results["own"]) == (None, 5)
    assert "quiet" not in run.logs["later"]
    assert run.instance("decorated").xcoms["k"] == 1


def test_a_task_at_the_end_is_absent_outside_its_dates(configs):
    text = "tasks: {a: {}, b: {needs: a, start_date: 2026-01-01}}"
    run = configs.run(text, at=dt.datetime(2025, 1, 1, tzinfo=dt.UTC))
    assert (run.state, run.states) == ("success", {"a": "success"})


def test_options_that_do_not_meet_a_join_are_passed_on(configs):
    dag = configs.dag("""
        fail_fast: true
        max_active_tasks: 3
        dag_display_name: Example DAG
        owner_links: {data: "mailto:a@example.com"}
        tasks: {a: {bash: date, wait_for_downstream: true}, b: {needs: a}}
    """)
    assert (dag.fail_fast, dag.max_active_tasks, dag.dag_display_name) == (True, 3, "Example DAG")
    assert dag.get_task("a").wait_for_downstream


BRANCH = "p: {branch: {if: run.weekday == 'monday', then: a, else: b}}, b: {}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"fail_fast: true\ntasks: {{{BRANCH}, a: {{}}, j: {{needs: [a, b]}}}}", "`j` needs"),
        (
            "tasks: {a: {wait_for_downstream: true}, b: {needs: a, only_if: run.failed}}",
            "would wait for the helper task `b__if`",
        ),
        (f"tasks: {{{BRANCH}, a: {{end_date: 2026-01-01}}}}", "`p` could still choose it"),
        (
            "tasks: {a: {start_date: 2026-01-01}, b: {needs: a}}",
            "only_if: run.date >= '2026-01-01'",
        ),
        (
            "tasks: {a: {bash: date, do_xcom_push: false}}\n"
            "finally: {b: {bash: 'echo {{ tasks.a }}'}}",
            "no result to read",
        ),
        ("defaults: {trigger_rule: all_done}\ntasks: {a: {}}", "switch the join rule off"),
        (
            "on_failure_callback: {python: a.b, with: {c: '{{ tasks.a }}'}}\ntasks: {a: {}}",
            "`finally`",
        ),
        ("tasks: {a: {sla: 1h}}", "`deadline`"),
        ("render_template_as_native_obj: true\ntasks: {a: {}}", "keeps its type"),
        ("tasks: {a: {priority_weight: 3000000000}}", "priority_weight"),
        ("tasks: {a: {weight_rule: up}}", "is not downstream"),
        ("tasks: {a: {retry_exponential_backoff: 0.5}}", "a factor of at least 1"),
        ("tasks: {a: {on_failure_callback: {uses: tests.format.parts.note}}}", "not a notifier"),
        ("owner_links: {a: nowhere}\ntasks: {a: {}}", "is not a link"),
        ("tasks: {a: {short_circuit: run.failed, with: {a: 1}}}", "nothing would receive it"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(configs, text, message):
    assert message in configs.finding(text)


@pytest.mark.parametrize(
    "keys",
    [
        "rerun_with_latest_version: true",
        "allowed_run_types: manual",
        "defaults: {retry_exponential_backoff: 1.5}",
        f"deadline: {{interval: 1h, callback: {NOTE}}}",
    ],
)
def test_newer_features_work_or_name_the_version(configs, keys):
    _, findings = configs.load(f"{keys}\ntasks: {{a: {{}}}}")
    assert [each.code for each in findings] == (["old-airflow"] if IS_OLDEST else [])


@pytest.mark.skipif(IS_OLDEST, reason="its dag.test() has no `exception`, and a DAG unfit for this")
def test_failure_notifiers_of_a_task_and_of_the_dag(configs, calls):
    configs.run("""
        on_failure_callback: {uses: tests.format.parts.Notify, with: {text: "{{ dag.dag_id }}"}}
        tasks:
          a:
            for_each: [1]
            python: tests.format.parts.fail
            on_failure_callback: {uses: tests.format.parts.Notify, with: {text: "{{ exception }}"}}
    """)
    assert calls == [("ops", "broken"), ("ops", "example")]


@pytest.mark.skipif(IS_OLDEST, reason="its dag.test() raises TypeError as it prunes deadlines")
def test_a_run_is_given_its_deadlines(configs):
    from airflow.models.deadline import Deadline
    from airflow.utils.session import create_session

    def read_deadlines(context, execute):
        with create_session(scoped=False) as session:
            due.extend(sorted(each.deadline_time for each in session.query(Deadline)))
        return execute()

    due, at = [], dt.datetime(2026, 3, 2, tzinfo=dt.UTC)
    run = configs.run(
        """
        vars: {team: data}
        deadline:
          - reference: logical_date
            interval: 2h
            callback: {python: tests.format.parts.late, with: {what: "{{ vars.team }}"}}
          - reference: 2040-01-01
            interval: 1h
            callback: {uses: tests.format.parts.Notify, with: {text: "{{ dag_run.dag_id }}"}}
        tasks: {a: {python: tests.format.parts.echo}}
        """,
        at=at,
        around=read_deadlines,
    )
    assert run.state == "success"
    assert due == [at + dt.timedelta(hours=2), dt.datetime(2040, 1, 1, 1, tzinfo=dt.UTC)]
