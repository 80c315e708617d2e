"""Compares a run with what a scenario expects of it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote

from branchline.plan.model import Plan, PlannedTask
from branchline.runtime.results import items_step
from branchline.source.tree import KeyPath
from branchline.spec.scalars import as_data
from branchline.testing.result import Run
from branchline.testing.scenario import Expect, ExpectedRequest, ExpectedRequests

if TYPE_CHECKING:
    from branchline.testing.server import Received

STATE_LISTS = {
    "ran": "success",
    "skipped": "skipped",
    "failed": "failed",
    "upstream_failed": "upstream_failed",
}
_MAX_SHOWN = 300


class Problem(NamedTuple):
    """Why a scenario fails. `path` leads from the scenario to the line that it is about."""

    path: KeyPath
    code: str
    message: str


def unmet(expect: Expect, plan: Plan, run: Run) -> Iterator[Problem]:
    if run.state != expect.state:
        yield _differs(("state",), "the run's state", expect.state, run.state)
    yield from _states(expect, plan, run)
    for task_id, wanted in expect.requests.items():
        yield from _requests(task_id, wanted, run.requests.get(task_id, []))
    for task_id, result in expect.results.items():
        yield from _result(plan.tasks[task_id], result, run)
    for task_id, part in expect.errors.items():
        if task_id not in run.errors or part not in run.errors[task_id]:
            got = run.errors.get(task_id, f"no error ({run.states.get(task_id)})")
            yield _differs(("errors", task_id), f"the error of `{task_id}`", shown(part), got)
    for task_id, tries in expect.tries.items():
        if (made := sum(each.tries for each in run.instances if each.task_id == task_id)) != tries:
            yield _differs(("tries", task_id), f"the tries of `{task_id}`", tries, made)


def shown(value: Any, limit: int = _MAX_SHOWN) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    return text if len(text) <= limit else f"{text[:limit]}..."


def _differs(path: KeyPath, what: str, expected: object, actual: object) -> Problem:
    return Problem(("expect", *path), "expectation", f"{what}: expected {expected}, got {actual}")


def _states(expect: Expect, plan: Plan, run: Run) -> Iterator[Problem]:
    states = run.states
    for key, state in STATE_LISTS.items():
        names = getattr(expect, key)
        if names == () and (found := [name for name in states if states[name] == state]):
            yield _differs((key,), f"`{key}`", "no task", ", ".join(found))
        for index, name in enumerate(names or ()):
            for task_id in _members(name, plan):
                if (actual := states.get(task_id, "none")) != state:
                    yield _differs((key, index), f"the state of `{task_id}`", state, actual)


def _members(name: str, plan: Plan) -> list[str]:
    """The task itself, or all the tasks of a group."""
    inside = (task for task in plan.tasks.values() if f"{task.id}.".startswith(f"{name}."))
    return [task.id for task in inside if not task.spec.group]


def _result(task: PlannedTask, written: Any, run: Run) -> Iterator[Problem]:
    path, what = ("results", task.id), f"the result of `{task.id}`"
    # A command prints text, so its `3` is not a number.
    expected = _as_typed(written) if task.spec.bash else as_data(written)
    results = run.results
    if run.xcoms("return_value").get(items_step(task.id)) == []:
        results[task.id] = []  # Airflow skips a task that has no items.
    if task.id not in results:
        yield _differs(path, what, shown(expected), f"no result ({run.states.get(task.id)})")
        return
    actual = json.loads(shown(results[task.id], limit=2**63))
    if task.kind_name == "sql" or (task.spec.http and task.spec.http.select is None):
        actual = _with_keys_of(expected, actual)
    if difference := _difference(expected, actual):
        yield _differs(path, what + difference[0], *difference[1:])


def _as_typed(value: Any) -> Any:
    if isinstance(value, list):
        return [_as_typed(item) for item in value]
    return str(value) if isinstance(value, str) else as_data(value)


def _with_keys_of(expected: Any, actual: Any) -> Any:
    """Only the parts of a reply that are written: its headers, say, differ from run to run."""
    if isinstance(expected, dict) and isinstance(actual, dict) and expected:
        return {key: actual[key] for key in expected if key in actual} or actual
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        return list(map(_with_keys_of, expected, actual))
    return actual


def _difference(expected: Any, actual: Any, at: str = "") -> tuple[str, str, str] | None:
    """The first place where two JSON values differ, and both values there. `1` is not `true`."""
    if isinstance(expected, dict) and isinstance(actual, dict) and expected.keys() == actual.keys():
        parts = [(expected[key], actual[key], f"{at}.{key}") for key in expected]
    elif isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        parts = [(item, actual[index], f"{at}[{index}]") for index, item in enumerate(expected)]
    elif expected == actual and isinstance(expected, bool) == isinstance(actual, bool):
        return None
    else:
        return at and f", at `{at.removeprefix('.')}`", shown(expected), shown(actual)
    return next(filter(None, (_difference(*part) for part in parts)), None)


def _requests(task_id: str, wanted: ExpectedRequests, sent: list[Received]) -> Iterator[Problem]:
    path: KeyPath = ("requests", task_id)
    if isinstance(wanted, list):
        runs = [((*path, n), each, each.count) for n, each in enumerate(wanted)]
    else:
        runs = [(path, wanted, len(sent) or None if wanted.count is None else wanted.count)]
    counts = [1 if count is None else count for *_, count in runs]
    if sum(counts) != len(sent):
        what = f"the number of requests from `{task_id}`"
        yield _differs((*path, "count"), what, sum(counts), len(sent))
    each_one = (one for run, n in zip(runs, counts, strict=True) for one in repeat(run[:2], n))
    for number, ((at, expected), request) in enumerate(zip(each_one, sent, strict=False), start=1):
        differences = [
            _differs((*at, *key), f"request {number} of `{task_id}`, {' '.join(key)}{where}", *both)
            for key, one, other in _parts(expected, request)
            if (difference := _difference(one, other))
            for where, *both in [difference]
        ]
        if differences:
            yield from differences
            return


def _parts(want: ExpectedRequest, got: Received) -> Iterator[tuple[tuple[str, ...], Any, Any]]:
    """Each part of a request that is written: its key, the expected and the actual value."""
    if want.method is not None:
        yield ("method",), want.method.upper(), got.method
    for key, text, actual in (("url", want.url, got.url), ("path", want.path, got.path)):
        if text is not None:
            yield (key,), text, text if text == unquote(actual) else actual
    for name, values in (want.query or {}).items():
        yield ("query", name), _lone(values), _lone(got.query.get(name))
    for name, value in (want.headers or {}).items():
        yield ("headers", name), value, got.headers.get(name.lower())
    if want.form is not None:
        forms = ({name: _lone(form[name]) for name in form} for form in (want.form, got.form))
        yield ("form",), next(forms), next(forms)
    if want.body is not None:
        yield ("body",), want.body, got.body
    if "json_" in want.model_fields_set:
        yield ("json",), want.json_, _json_of(got)


def _lone(values: Any) -> Any:
    return values and (values[0] if len(values) == 1 else list(values))


def _json_of(request: Received) -> Any:
    try:
        return request.json
    except ValueError:
        return f"not JSON: {request.body}"
