from datetime import UTC, datetime

import pytest

from branchline.expressions.evaluate import ExpressionError, MissingError, evaluate
from branchline.expressions.syntax import Expression, Template
from branchline.testing.runner import run_dag

REPLY = {"status": 200, "headers": {"x-id": "7"}, "json": {"items": [1, 2], "next": None}}
NAMES = {
    "response": REPLY,
    "tasks": {"get": REPLY},
    "when": datetime(2026, 3, 2, 8, tzinfo=UTC),
    "text": "{{ 7*7 }}",
}


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("{{ tasks.get.json.items }}", [1, 2]),
        ("{{ response.json.items[-1] }}", 2),
        ("{{ tasks.get.json.keys() }}", ["items", "next"]),
        ("{{ tasks.get.json.items | select('odd') }}", [1]),
        ("{{ tasks.get.json.a.b.c | default(0) }}", 0),
        ("{{ tasks.get.json.next | default(0) }}", None),
        ("{{ tasks.get.headers['X-Id'] }}{{ response.headers.get('X-ID') }}", "77"),
        ("{{ 'X-Id' in response.headers }}", True),
        ("is {{ true }} {{ none }} {{ ['é'] }}", 'is true null ["é"]'),
        ("a{{ 'b' if false }}", "a"),
        ("{{ 'b' if false }}", None),
        ("<{{ text }}>", "<{{ 7*7 }}>"),
        ("{{ when | ds }} {{ when | ts_nodash_with_tz }}", "2026-03-02 20260302T080000+0000"),
    ],
)
def test_values(template, value):
    assert evaluate(Template(template), NAMES) == value


@pytest.mark.parametrize("root", ["response", "tasks.get"])
@pytest.mark.parametrize("key", ["values", "next.id", "items[5]"])
def test_a_missing_key_is_named_and_is_never_a_method(root, key):
    with pytest.raises(MissingError, match=r"there is no `(values|id|5)`"):
        evaluate(Expression(f"{root}.json.{key}"), NAMES)


@pytest.mark.parametrize("code", ["when.__class__", "tasks.get.json.items.append(3)", "1 / 0"])
def test_a_failure_shows_the_expression(code):
    with pytest.raises(ExpressionError) as failure:
        evaluate(Expression(code), NAMES)
    assert code in str(failure.value)


def test_a_task_fetches_only_the_results_that_it_names(load, monkeypatch):
    from airflow.sdk.execution_time.task_runner import RuntimeTaskInstance

    def spy(self, task_ids=None, **options):
        if options.get("key") == "return_value":
            pulled.append(task_ids)
        return pull(self, task_ids, **options)

    pulled, pull = [], RuntimeTaskInstance.xcom_pull
    monkeypatch.setattr(RuntimeTaskInstance, "xcom_pull", spy)
    dag = load("""
        tasks:
          a: {bash: echo 1}
          b: {bash: echo 2}
          c: {needs: [a, b], bash: "echo {{ tasks.b }}{{ tasks.b }}"}
    """)
    assert run_dag(dag).results["c"] == "22"
    assert pulled == ["b"]


def test_a_missing_variable_is_named_or_takes_its_default(load):
    dag = load("""
        tasks:
          a: {bash: "echo {{ var.value.no | default(1) }} {{ var.json.yes.n }}"}
          b: {bash: "echo {{ var.value.no }}"}
    """)
    run = run_dag(dag, variables={"yes": {"n": 2}})
    assert run.results == {"a": "1 2"}
    assert "there is no Variable `no`" in run.errors["b"]
