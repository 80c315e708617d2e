"""Calls users' functions, as TaskFlow would."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import Any

from branchline.expressions.names import LOGICAL_DATE_NAMES
from branchline.runtime.scope import Scope
from branchline.spec.task import Task

log = logging.getLogger("airflow.task.branchline")


def call_task_function(path: str, task: Task, scope: Scope) -> Any:
    """Call the function of a `python` task, branch or gate with the task's `args` and `with`."""
    context = {**scope.context, "templates_dict": scope.render(task.templates_dict)}
    args, keywords = scope.render(task.args or ()), scope.render(task.with_ or {})
    result = _call(path, context, args, keywords)
    if task.python and inspect.isgenerator(result):
        return _run_generator(result, scope)
    return result


def call_function(path: str, scope: Scope, args: list[Any], keywords: dict[str, Any]) -> Any:
    """The function also gets the names of Airflow's context that it asks for."""
    return _call(path, scope.context, args, keywords)


def call_plainly(function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
    """Call a function, and run it to its end if it is `async`."""
    result = function(*args, **keywords)
    return asyncio.run(result) if inspect.iscoroutine(result) else result


def import_name(path: str) -> Any:
    try:
        return resolve_name(path)
    except AttributeError:
        # That form hides why a module failed to import, and `module:name` does not.
        return resolve_name(":".join(path.rsplit(".", 1)))


def import_function(path: str) -> Any:
    function = import_name(path)
    return getattr(function, "function", function)  # It may be decorated with `@task`.


def _call(path: str, context: Mapping[str, Any], args: list[Any], keywords: dict[str, Any]) -> Any:
    function = import_function(path)
    wanted = _wanted_context(function, len(args), context)
    return call_plainly(function, *args, **(wanted | keywords))


def _wanted_context(
    function: Callable[..., Any], positional: int, context: Mapping[str, Any]
) -> dict[str, Any]:
    try:
        signature = inspect.signature(function)
    except ValueError:  # Some built-in functions have no signature.
        return {}
    filled = signature.bind_partial(*[None] * positional).arguments
    parameters = signature.parameters
    takes_all = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    # A run without a logical date has no `ds` and the like, and TaskFlow passes `None` for them.
    absent = {
        name: None
        for name, each in parameters.items()
        if name in LOGICAL_DATE_NAMES and each.default is each.empty
    }
    return {
        name: value
        for name, value in {**absent, **context}.items()
        if name not in filled and (takes_all or name in parameters)
    }


def _run_generator(generator: Any, scope: Scope) -> Any:
    """A task may yield `Metadata` for its outlets, and return its result."""
    from airflow.sdk.execution_time.callback_runner import create_executable_runner

    def delegate() -> Any:
        return (yield from generator)

    return create_executable_runner(delegate, scope.context["outlet_events"], logger=log).run()
