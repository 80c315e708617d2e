"""A copied operator is the one that its decorator would have made, and shares nothing mutable."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from airflow.sdk import DAG, TaskGroup, task
from airflow.serialization.serialized_objects import LazyDeserializedDAG

from branchline.build.stamping import run, taskflow_operator

DECORATORS = [task, task.branch, task.short_circuit, task.bash, task.sensor]
OPTIONS = {"retries": 2, "retry_delay": timedelta(seconds=9), "trigger_rule": "all_done"}


def by_the_decorator(decorator, function, **arguments):
    return decorator(function, **arguments)().operator


def dag_made(make, decorator):
    dag = DAG("example", start_date=datetime(2024, 1, 1, tzinfo=UTC), auto_register=False)
    group = TaskGroup("group", dag=dag)
    first = make(decorator, run, task_id="first", dag=dag, task_group=dag.task_group, **OPTIONS)
    first >> make(decorator, run, task_id="second", dag=dag, task_group=group, **OPTIONS)
    return dag


def plain_state(operator):
    tied_to_its_dag = ("_dag", "task_group", "_BaseOperator__init_kwargs", "_log")
    state = {name: v for name, v in vars(operator).items() if name not in tied_to_its_dag}
    return {name: re.sub(" at 0x[0-9a-f]+", "", repr(value)) for name, value in state.items()}


@pytest.mark.parametrize("decorator", DECORATORS)
def test_a_copy_equals_the_real_thing(decorator):
    copied, real = dag_made(taskflow_operator, decorator), dag_made(by_the_decorator, decorator)

    assert list(map(plain_state, copied.tasks)) == list(map(plain_state, real.tasks))
    assert LazyDeserializedDAG.from_dag(copied).data == LazyDeserializedDAG.from_dag(real).data


@pytest.mark.parametrize("decorator", DECORATORS)
def test_copies_share_no_more_than_real_operators_do(decorator):
    def shared(make):
        one, other = (vars(dag_made(make, decorator).tasks[0]) for _ in range(2))
        mutable = {name for name, value in one.items() if type(value).__hash__ is None}
        return {name for name in mutable | {"params"} if one[name] is other[name]}

    assert shared(taskflow_operator) <= shared(by_the_decorator)
