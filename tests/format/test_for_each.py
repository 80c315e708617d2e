from unittest.mock import patch

import pytest
from airflow.sdk.execution_time import task_runner

FAN_OUT = """
    params: {items: {type: array, default: []}}
    tasks:
      each: {for_each: params.items, python: tests.format.parts.act}
      after: {python: tests.format.parts.echo, args: ["{{ tasks.each }}"]}
"""


def stored_labels():
    from airflow.models import TaskInstance
    from airflow.utils.session import create_session

    with create_session() as session:
        instances = session.query(TaskInstance).filter_by(task_id="each").all()
        return sorted(each.rendered_map_index for each in instances)


@pytest.mark.parametrize(
    "items", [[], [[1, 2]], [None], [3, None, "{{ 1 + 1 }}", {"a": "{% x"}, None, 0]]
)
def test_results_are_a_list_in_the_order_of_the_items(configs, items):
    run = configs.run(FAN_OUT, params={"items": items})
    assert (run.state, run.results["after"]) == ("success", items)


def test_results_come_in_a_few_calls_however_many_there_are(configs):
    def count_pulls(context, execute):
        if context["ti"].task_id != "after":
            return execute()
        comms = task_runner.SUPERVISOR_COMMS
        with patch.object(type(comms), "send", autospec=True, side_effect=type(comms).send) as send:
            result = execute()
        calls.append(send.call_count)
        return result

    calls, items = [], [None, *range(7)]
    run = configs.run(FAN_OUT, params={"items": items}, around=count_pulls)
    assert run.results["after"] == items
    assert calls == [3]


def test_a_failed_item_fails_the_run_and_the_others_still_run(configs):
    run = configs.run(FAN_OUT, params={"items": ["fail", "b"]})
    assert (run.state, run.upstream_failed) == ("failed", {"after"})
    assert run.instance("each", 1).state == "success"


def test_failed_and_skipped_items_keep_their_place(configs):
    text = FAN_OUT.replace("for_each:", "allow_failure: true, for_each:")
    run = configs.run(text, params={"items": ["fail", "b", "skip", "d"]})
    assert (run.state, run.results["after"]) == ("success", [None, "b", None, "d"])


def test_a_skipped_source_skips_it_and_leaves_no_result(configs):
    run = configs.run("""
        tasks:
          pick: {branch: {if: 1 > 2, then: source, else: other}}
          source: {python: tests.format.parts.echo, args: [[1]]}
          other: {}
          each: {for_each: tasks.source, python: tests.format.parts.act}
          join:
            needs: [each, other]
            python: tests.format.parts.echo
            args: "{{ tasks.each | default('none') }}"
    """)
    assert (run.state, run.skipped) == ("success", {"source", "each"})
    assert run.results["join"] == "none"


def test_every_kind_can_be_mapped(configs, httpserver, sqlite):
    httpserver.expect_request("/a").respond_with_json(1)
    httpserver.expect_request("/b").respond_with_json(2)
    run = configs.run(
        """
        defaults: {http: {conn_id: api, endpoint: "/{{ item }}", select: response.json}}
        tasks:
          g:
            group:
              tasks:
                get: {for_each: "{'a': 1, 'b': 2}.keys()", http: {}}
                poll: {for_each: [b], http: {until: response.json == 2}}
                shell: {for_each: tasks.get, bash: "echo {{ item }}", resources: {cpus: 1}}
                query: {for_each: [x], sql: {conn_id: db, query: "select {{ item }}"}}
                any:
                  for_each: [a, null, "{{ '{{ ds }}' }}"]
                  uses: tests.format.parts.Echo
                  with: {value: "{{ item }}"}
          all:
            python: tests.format.parts.echo
            args: [["{{ tasks.g.shell }}", "{{ tasks.g.poll }}", "{{ tasks.g.query[0].value }}", "{{ tasks.g.any }}"]]
        """,  # noqa: E501
        connections={"api": httpserver.url_for("/"), "db": sqlite},
    )
    assert run.results["all"] == [["1", "2"], [2], "x", ["a", None, "{{ ds }}"]], run.errors


@pytest.mark.parametrize(
    ("keys", "labels"),
    [
        ("python: tests.format.parts.act", ["7", "eu", "{{ x }}"]),
        (
            "uses: tests.format.parts.Echo, map_index_template: 'n{{ item | length }}'",
            ["n1", "n2", "n7"],
        ),
    ],
)
def test_items_have_readable_labels(configs, keys, labels):
    run = configs.run(
        FAN_OUT.replace("python: tests.format.parts.act", keys),
        params={"items": [{"name": "eu", "id": 1}, {"id": 7}, "{{ x }}"]},
    )
    assert (run.state, stored_labels()) == ("success", labels)


@pytest.mark.parametrize(
    ("items", "message"),
    [("\"'abc'\"", "needs a list"), ("params", "`.items()`"), ("range(1025)", "max_map_length")],
)
def test_what_cannot_be_mapped_fails_with_the_cause(configs, items, message):
    run = configs.run(f"tasks: {{each: {{for_each: {items}, bash: date}}}}")
    assert run.state == "failed"
    assert message in "".join(run.errors.values())


def test_a_decision_is_refused_with_the_reason(configs):
    finding = configs.finding("tasks: {a: {for_each: [1], short_circuit: item > 0}}")
    assert "does not skip anything on behalf of one item" in finding
