"""What branches, gates and `only_if`s do when they run."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any

from airflow.providers.common.compat.sdk import AirflowFailException

from branchline.expressions.evaluate import as_condition
from branchline.expressions.reads import reads_of
from branchline.expressions.syntax import Expression
from branchline.plan.model import Decision, Route
from branchline.runtime.functions import call_task_function
from branchline.runtime.masking import hide
from branchline.runtime.results import DECISION_KEY
from branchline.runtime.scope import Scope
from branchline.spec.branch import Branch
from branchline.spec.labels import matching_label
from branchline.spec.names import group_of, resolve

log = logging.getLogger("airflow.task.branchline")
_MAX_SHOWN = 300

Choice = tuple[tuple[int, ...], str]
"""The indexes of the arms taken, and what was seen that led to them."""


def follow(decision: Decision, routes: Sequence[Route], scope: Scope) -> list[str]:
    """Decide, and return the children that Airflow should not skip."""
    return take(decision, routes, choose(decision, scope), scope)


def take(decision: Decision, routes: Sequence[Route], choice: Choice, scope: Scope) -> list[str]:
    """Record a choice in the log and in XCom, and return the children that it follows."""
    arms, saw = choice
    labels = [decision.arms[arm].label for arm in arms]
    targets = [name for arm in arms for name in decision.arms[arm].targets]
    leads_to = f", so {', '.join(targets) or 'nothing'} runs" if decision.kind == "branch" else ""
    log.info("Saw %s. Chose %s%s.", saw, ", ".join(labels) or "nothing", leads_to)
    record = {"saw": saw, "chose": labels, "arms": list(arms), "result": _result(decision, arms)}
    scope.context["ti"].xcom_push(key=DECISION_KEY, value=record)
    return [route.step_id for route in routes if route.is_followed(arms)]


def pass_gate(decision: Decision, sweeps: Sequence[str], scope: Scope) -> bool:
    choice = choose(decision, scope)
    take(decision, (), choice, scope)
    is_open = choice[0] == (0,)
    if sweeps and not is_open:
        # Airflow's own sweep would also take `finally` and the verdict.
        gate = scope.context["task"]
        gate.skip(ti=scope.context["ti"], tasks=[gate.dag.get_task(name) for name in sweeps])
    return is_open


def choice_by_names(decision: Decision, returned: Any, chooser: str, scope: Scope) -> Choice:
    """The arms that a function or an operator picked, by their names or their full ids."""
    is_many = isinstance(returned, Iterable) and not isinstance(returned, str)
    names = [] if returned is None else list(returned) if is_many else [returned]
    labels = [arm.label for arm in decision.arms]
    group, known = group_of(decision.task.id), scope.setting.results
    targets = [resolve(label, group, known) for label in labels]
    arms = set()
    for name in names:
        target = resolve(name, group, known) if isinstance(name, str) else None
        if target not in targets:
            message = f"{chooser} returned {name!r}, which is not in `targets`: {', '.join(labels)}"
            raise AirflowFailException(message)
        arms.add(targets.index(target))
    return tuple(sorted(arms)), f"{chooser} return {_shown(names if is_many else returned)}"


def _result(decision: Decision, arms: tuple[int, ...]) -> Any:
    if decision.kind != "branch":
        return arms == (0,)
    labels = [decision.arms[arm].label for arm in arms]
    return labels if decision.chooses_several else labels[0]


def choose(decision: Decision, scope: Scope) -> Choice:
    task = decision.task.spec
    if decision.kind == "only_if":
        return _two_way(task.only_if or "", scope)
    kind = task.branch or task.short_circuit
    assert kind is not None
    if kind.python:
        returned = call_task_function(kind.python, task, scope)
        if isinstance(kind, Branch):
            return choice_by_names(decision, returned, kind.python, scope)
        is_open = as_condition(returned, kind.python)
        return (0 if is_open else 1,), f"{kind.python} return {_shown(returned)}"
    if kind.if_ is not None or not isinstance(kind, Branch):
        return _two_way(kind.if_ or "", scope)
    return _by_rules(kind, scope) if kind.rules else _by_switch(kind, scope)


def _two_way(condition: str, scope: Scope) -> Choice:
    holds, saw = _test(condition, scope)
    return (0 if holds else 1,), saw


def _test(condition: str, scope: Scope) -> tuple[bool, str]:
    holds = scope.condition(condition)
    return holds, f"`{condition}` is {str(holds).lower()}{_operands(condition, scope)}"


def _by_switch(branch: Branch, scope: Scope) -> Choice:
    labels = list(branch.cases or ())
    value = scope.evaluate(branch.switch or "")
    saw = f"`{branch.switch}` is {_shown(value)}"
    if (arm := matching_label(value, labels)) is not None:
        return (arm,), saw
    return _default(branch, len(labels), saw, f"it matches none of the cases {', '.join(labels)}")


def _by_rules(branch: Branch, scope: Scope) -> Choice:
    arms, seen = [], []
    for arm, rule in enumerate(branch.rules or ()):
        holds, saw = _test(rule.if_, scope)
        seen.append(saw)
        if holds:
            arms.append(arm)
            if not branch.chooses_several:
                break
    saw = "; ".join(seen)
    return (tuple(arms), saw) if arms else _default(branch, len(seen), saw, "no rule matches")


def _default(branch: Branch, arm: int, saw: str, no_match: str) -> Choice:
    if branch.default is None:
        raise AirflowFailException(f"{saw}: {no_match}, and the branch has no `default`")
    return (arm,), saw


def _operands(condition: str, scope: Scope) -> str:
    """The plain values behind a condition. Connections and Variables may be secret: not those."""
    shown = {}
    for read in reads_of(Expression(condition)):
        if read.name in ("tasks", "params", "vars", "matrix", "run") and read.keys:
            keys = "".join(f"[{key!r}]" for key in read.keys)
            value = scope.evaluate(Expression(f"{read.name}{keys} | default([])"))
            if value is None or isinstance(value, str | int | float):
                shown[".".join(map(str, (read.name, *read.keys)))] = _shown(value)
            elif read.name == "run":
                shown["run.time"] = str(scope.names["run"].time)
    listed = ", ".join(f"{name} = {value}" for name, value in shown.items())
    return f" ({listed})" if shown else ""


def _shown(value: Any) -> str:
    text = hide(repr(value))
    return text if len(text) <= _MAX_SHOWN else f"{text[:_MAX_SHOWN]}..."
