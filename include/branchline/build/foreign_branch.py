"""Operators that skip other tasks. They name targets, and the plan knows the real children."""

from collections.abc import Iterable
from typing import Any

from airflow.sdk import get_current_context

from branchline.build.rendering import named_like
from branchline.build.site import Site
from branchline.plan.model import PlannedTask, Step
from branchline.runtime.branching import choice_by_names, take
from branchline.runtime.scope import Scope
from branchline.runtime.setting import Setting
from branchline.spec.names import group_of, resolve

_NAMES_TARGETS = ("follow_task_ids_if_true", "follow_task_ids_if_false", "options_mapping")


def check_targets(operator: Any, keywords: dict[str, Any], task: PlannedTask, site: Site) -> None:
    name, targets = operator.__name__, task.spec.targets
    skips_others = hasattr(operator, "skip_all_except")
    if skips_others and not targets:
        message = (
            f"`{name}` skips other tasks, and could skip a join or `finally` too; "
            "list the tasks that it decides on under `targets`"
        )
        site.at("uses").refuse("foreign-skip", message)
    if not targets:
        return
    if not skips_others:
        message = f"`{name}` is not a branch operator, so it would never skip a target"
        site.at("targets").refuse("foreign-skip", message, key=True)
    if keywords.get(key := "ignore_downstream_trigger_rules"):
        message = "this would also skip joins and `finally`; use a `short_circuit` task instead"
        site.at("with", key).refuse("foreign-skip", message, key=True)
    group, known = group_of(task.id), site.setting.results
    allowed = {resolve(target, group, known) for target in targets}
    for key in _NAMES_TARGETS:
        for chosen in _listed(keywords.get(key)):
            if "{" not in str(chosen) and resolve(str(chosen), group, known) not in allowed:
                site.at("with", key).refuse("unknown-task", f"`{chosen}` is not in `targets`")


def _listed(names: Any) -> list[Any]:
    if isinstance(names, dict):
        return list(names.values())
    is_many = isinstance(names, Iterable) and not isinstance(names, str)
    return list(names) if is_many else [] if names is None else [names]


def with_own_routes(base: Any, step: Step, setting: Setting) -> Any:
    assert step.decision is not None
    decision, routes = step.decision, step.routes
    every_target = [arm.label for arm in decision.arms]
    children = {route.step_id for route in routes}

    class Routed(base):  # type: ignore[misc]
        inherits_from_skipmixin = True
        _has_decided = False

        def do_branch(self, context: Any, branches_to_execute: Any) -> Any:
            # Not Airflow's own, which would turn a group's name into those of its first tasks.
            self.skip_all_except(context["ti"], branches_to_execute)

        def skip_all_except(self, ti: Any, branch_task_ids: Any) -> None:
            names = _listed(branch_task_ids)
            if set(map(str, names)) == children:  # "All that comes next", helpers included.
                names = every_target
            scope = Scope(setting, get_current_context())
            choice = choice_by_names(decision, names, base.__name__, scope)
            self._has_decided = True
            super().skip_all_except(ti, take(decision, routes, choice, scope))

        def skip(self, ti: Any, tasks: Iterable[Any]) -> None:
            skipped = {task.task_id for task in tasks}
            closed = {arm for each in routes if each.step_id in skipped for arm in each.arms or ()}
            self.skip_all_except(
                ti, [name for n, name in enumerate(every_target) if n not in closed]
            )

        def post_execute(self, context: Any, result: Any = None) -> None:
            super().post_execute(context, result)
            if not self._has_decided:  # A gate that is open says nothing.
                self.skip_all_except(context["ti"], every_target)

    return named_like(Routed, base)
