"""What the builder of each kind is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from airflow.sdk import DAG, TaskGroup

from branchline.plan.model import Plan, PlannedTask, Step
from branchline.runtime.scope import Scope
from branchline.runtime.setting import Setting
from branchline.spec.options import TaskOptions

_OPTIONS = frozenset(TaskOptions.model_fields)
# A helper takes no pool slot, fires no callback and is not retried.
_HELPER_OPTIONS = frozenset({"owner", "queue", "executor"})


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

    def arguments(self) -> dict[str, Any]:
        """The arguments that every operator takes."""
        step = self.step
        options = step.task.spec if step.task else self.plan.spec.defaults
        names = _OPTIONS if step.role == "task" else _HELPER_OPTIONS
        written = options.written() if options else {}
        return {name: value for name, value in written.items() if name in names} | {
            "task_id": step.id.rpartition(".")[2],
            "dag": self.dag,
            "task_group": self.group,
            "trigger_rule": step.trigger_rule,
        }

    def taskflow(self, decorator: Any, work: Callable[[Scope], Any], **arguments: Any) -> Any:
        """The operator that a TaskFlow `decorator` makes of `work`.

        Config values reach `work` by closure and not as arguments, which Airflow would render and
        store. It should hold on to its own spec, and not to this builder.
        """
        setting = self.setting

        def run(**context: Any) -> Any:
            return work(Scope(setting, context))

        return decorator(run, multiple_outputs=False, **self.arguments(), **arguments)().operator
