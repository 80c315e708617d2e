"""Makes TaskFlow operators by copying one that was built with the same options.

Running an operator's constructors is most of the time that a parse takes, and the tasks of a
repo share a handful of option sets. tests/core/test_stamping.py holds the copies to what the
decorator itself would have made.
"""

from collections.abc import Callable
from copy import copy
from datetime import timedelta
from functools import lru_cache
from typing import Any

from airflow.sdk import DAG, TaskGroup

_PLAIN = (str, int, float, timedelta, tuple, type(None))


def taskflow_operator(
    decorator: Any,
    function: Callable[..., Any],
    *,
    task_id: str,
    dag: DAG,
    task_group: TaskGroup,
    **options: Any,
) -> Any:
    """`decorator(function, ...)().operator`. `function` must take nothing but `**context`."""
    if not all(isinstance(value, _PLAIN) for value in options.values()):
        decorated = decorator(function, task_id=task_id, dag=dag, task_group=task_group, **options)
        return decorated().operator
    original, containers = _original(decorator, **options)
    operator = object.__new__(type(original))
    state = vars(operator)
    state.update(vars(original))
    for name in containers:
        state[name] = state[name].copy()
    own = {"task_id": task_group.child_id(task_id), "python_callable": function}
    state.update(own, params=copy(original.params))
    state["_BaseOperator__init_kwargs"].update(own)
    task_group.add(operator)
    operator.dag = dag
    return operator


def run(**_: Any) -> None:
    pass


@lru_cache(maxsize=256, typed=True)
def _original(decorator: Any, **options: Any) -> tuple[Any, list[str]]:
    """An operator in no DAG, and the names of the attributes that copies must not share."""
    operator = decorator(run, **options)().operator
    state = vars(operator).items()
    return operator, [name for name, value in state if isinstance(value, list | dict | set)]
