"""What the builder of each kind is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from airflow.sdk import DAG, TaskGroup, get_current_context

from branchline.build.options import operator_options
from branchline.build.site import Site
from branchline.build.stamping import taskflow_operator
from branchline.plan.model import Plan, PlannedTask, Step
from branchline.runtime.items import keep_place, scope_for
from branchline.runtime.results import items_step
from branchline.runtime.scope import Scope
from branchline.runtime.setting import Setting
from branchline.spec.options import CALLBACKS, TaskLabels, TaskOptions

_OPTIONS = frozenset(TaskOptions.model_fields | TaskLabels.model_fields)
# A helper takes no pool slot, fires no callback and is not retried.
_HELPER_OPTIONS = frozenset({"owner", "queue", "executor", "start_date", "end_date"})
# What a task's `only_if` and `for_each` need to be evaluated as the task itself would be.
_EVALUATION_OPTIONS = _HELPER_OPTIONS | {"params"}


@dataclass(frozen=True, slots=True)
class StepBuilder:
    plan: Plan
    step: Step
    dag: DAG
    group: TaskGroup
    setting: Setting

    @property
    def task(self) -> PlannedTask:
        assert self.step.task is not None
        return self.step.task

    @property
    def site(self) -> Site:
        """Where the step's options are written."""
        task = self.step.task
        return Site(self.setting, self.plan.origin.tree, task.path if task else ("defaults",))

    @property
    def is_mapped(self) -> bool:
        return self.step.role == "task" and self.task.spec.for_each is not None

    def arguments(self) -> dict[str, Any]:
        """The arguments that every operator takes."""
        step = self.step
        options = step.task.spec if step.task else self.plan.spec.defaults
        names = {"task": _OPTIONS, "helper": _HELPER_OPTIONS}.get(step.role, _EVALUATION_OPTIONS)
        return (operator_options(options, names, self.site) if options else {}) | {
            "task_id": step.id.rpartition(".")[2],
            "dag": self.dag,
            "task_group": self.group,
            "trigger_rule": step.trigger_rule,
        }

    def taskflow(self, decorator: Any, work: Callable[[Scope], Any], **arguments: Any) -> Any:
        """The operator that a TaskFlow `decorator` makes of `work`, mapped under `for_each`.

        Config values reach `work` by closure and not as arguments, which Airflow would render and
        store. It should hold on to its own spec, and not to this builder.
        """
        setting, is_mapped = self.setting, self.is_mapped

        def run(**_: Any) -> Any:
            scope = scope_for(setting, get_current_context())
            return keep_place(work(scope), scope) if is_mapped else work(scope)

        run.__qualname__ = "run"  # Airflow stores it with every task.
        arguments = {"multiple_outputs": False} | self.arguments() | arguments
        if self.step.decision:
            arguments["multiple_outputs"] = False  # It may have come from `defaults`.
        if self.step.role == "task" and self.task.spec.show_return_value_in_logs is not None:
            arguments["show_return_value_in_logs"] = self.task.spec.show_return_value_in_logs
        if is_mapped:
            return self.expanded(decorator(run, **arguments)).operator
        # Set afterwards, so that tasks with callbacks can still be copied from one another.
        called = {name: arguments.pop(name) for name in CALLBACKS.intersection(arguments)}
        operator = taskflow_operator(decorator, run, **arguments)
        for name, callbacks in called.items():
            setattr(operator, name, callbacks)
        return operator

    def expanded(self, partial: Any) -> Any:
        """Map a decorated function, or a partial operator, over the task's items."""
        return partial.expand_kwargs(self.dag.task_dict[items_step(self.task.id)].output)
