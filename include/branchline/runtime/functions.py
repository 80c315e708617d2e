"""Calls users' functions, as TaskFlow would."""

import inspect
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from branchline.runtime.scope import Scope
from branchline.spec.task import Task


def call_task_function(path: str, task: Task, scope: Scope) -> Any:
    """Call the function of a `python` task, branch or gate with the task's `args` and `with`."""
    return call_function(path, scope, scope.render(task.args or ()), scope.render(task.with_ or {}))


def call_function(path: str, scope: Scope, args: list[Any], keywords: dict[str, Any]) -> Any:
    """The function also gets the names of Airflow's context that it asks for."""
    function = resolve_name(path)
    function = getattr(function, "function", function)  # It may be decorated with `@task`.
    wanted = _wanted_context(function, len(args), scope)
    return function(*args, **(wanted | keywords))


def _wanted_context(function: Callable[..., Any], positional: int, scope: Scope) -> dict[str, Any]:
    try:
        signature = inspect.signature(function)
    except ValueError:  # Some built-in functions have no signature.
        return {}
    filled = signature.bind_partial(*[None] * positional).arguments
    parameters = signature.parameters
    takes_all = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    return {
        name: value
        for name, value in scope.context.items()
        if name not in filled and (takes_all or name in parameters)
    }
