"""Imports the functions that tasks name, and matches `with` and `args` to their signatures."""

import inspect
import sys
from functools import lru_cache
from importlib import import_module
from typing import Any

from branchline.expressions.names import CONTEXT_NAMES
from branchline.findings import cause_of, did_you_mean
from branchline.plan.model import Plan, PlannedTask
from branchline.plan.report import Report
from branchline.plan.tasks import imports_of_dag
from branchline.source.tree import KeyPath
from branchline.spec.base import FunctionPath

_TAKE_THE_ARGUMENTS = ("python", "branch", "short_circuit")
_cached_signature = lru_cache(maxsize=1024)(inspect.signature)


class _NotImportedError(Exception):
    pass


def check(plan: Plan, report: Report) -> None:
    for name, path in imports_of_dag(plan.spec):
        _function(name, path, report)
    for task in plan.tasks.values():
        for name, path in task.imports:
            function = _function(name, path, report)
            if function is not None and path[len(task.path)] in _TAKE_THE_ARGUMENTS:
                _check_arguments(function, name, task, report)


def _function(name: str, path: KeyPath, report: Report) -> Any:
    try:
        return _import(name) if isinstance(name, FunctionPath) else None
    except _NotImportedError as error:
        report.error(path, "bad-import", f"cannot import `{name}`: {error}")
        return None


def _import(path: str) -> Any:
    """Like `pkgutil.resolve_name`, which hides why a module failed to import."""
    name, *parts = path.split(".")
    found = _module(name)
    if found is None:
        raise _NotImportedError(f"there is no module `{name}`")
    for part in parts:
        inner = _module(f"{name}.{part}") if hasattr(found, "__path__") else None
        if inner is None and not hasattr(found, part):
            raise _NotImportedError(
                f"`{name}` has no `{part}`{did_you_mean(part, _members(found))}"
            )
        found, name = inner or getattr(found, part), f"{name}.{part}"
    function = getattr(found, "function", found)  # It may be decorated with `@task`.
    if not callable(function):
        raise _NotImportedError(f"it is a {type(found).__name__}, not a function")
    return function


def _module(name: str) -> Any:
    try:
        return sys.modules.get(name) or import_module(name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and error.name == name:
            return None
        raise _NotImportedError(f"importing `{name}` raises {cause_of(error)}") from None


def _members(owner: Any) -> list[str]:
    from pkgutil import iter_modules

    modules = [module.name for module in iter_modules(getattr(owner, "__path__", []))]
    return [name for name in [*dir(owner), *modules] if not name.startswith("_")]


def _check_arguments(function: Any, name: str, task: PlannedTask, report: Report) -> None:
    # A callable object may not be hashable.
    signature_of = _cached_signature if inspect.isfunction(function) else inspect.signature
    try:
        signature = signature_of(function)
    except (TypeError, ValueError):  # Some built-in functions have no signature.
        return
    if report.lost(*task.path, "with") or report.lost(*task.path, "args"):
        return
    args, keywords = task.spec.args or (), task.spec.with_ or {}
    try:
        filled = signature.bind_partial(*args).arguments
    except TypeError:
        message = f"`{name}{_outline(signature)}` does not take {len(args)} by position"
        report.error((*task.path, "args"), "bad-argument", message)
        return
    refused = [key for key in keywords if not _takes(signature, args, key)]
    for key in refused:
        if key in filled:
            message = f"`{key}` is already given in `args`"
        else:
            hint = did_you_mean(key, signature.parameters.keys() - {key})
            message = f"`{name}{_outline(signature)}` takes no `{key}` by keyword{hint}"
        report.error((*task.path, "with", key), "bad-argument", message, key=True)
    mapped = task.spec.for_each is not None or report.lost(*task.path, "for_each")
    given = {*filled, *keywords, *CONTEXT_NAMES, *(["item"] if mapped else [])}
    for key, each in () if refused else signature.parameters.items():
        is_variadic = each.kind in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
        if each.default is each.empty and not is_variadic and key not in given:
            place = "args" if each.kind is each.POSITIONAL_ONLY else "with"
            message = f"`{name}` needs `{key}`; give it under `{place}`"
            report.error((*task.path, task.kind_name), "bad-argument", message)


def _takes(signature: inspect.Signature, args: tuple[Any, ...], keyword: str) -> bool:
    try:
        signature.bind_partial(*args, **{keyword: None})
    except TypeError:
        return "{{" in keyword
    return True


def _outline(signature: inspect.Signature) -> str:
    return f"({', '.join(signature.parameters)})"
