"""The names that a task's expressions and templates can read."""

from collections.abc import Callable, Mapping
from typing import Any

from branchline.expressions.evaluate import as_condition, as_text, render, render_text
from branchline.expressions.syntax import Expression, Template
from branchline.runtime.results import Results
from branchline.runtime.run import Run
from branchline.runtime.setting import Setting
from branchline.spec.names import group_of


class Scope:
    """Made once for each try of a task."""

    def __init__(self, setting: Setting, context: Mapping[str, Any]) -> None:
        self.setting = setting
        self.context = context
        """Airflow's context. Under `for_each` it also has `item`."""
        ti = context["ti"]
        self.names = {
            **context,
            **setting.constants,
            "run": Run(setting, context),
            "tasks": Results(setting, ti, group_of(ti.task_id)),
        }

    def evaluate(self, code: Expression | Template | str, **extra: Any) -> Any:
        return self.render(code, **extra)

    def condition(self, code: str, **extra: Any) -> bool:
        return as_condition(self.evaluate(code, **extra), code)

    def render(self, value: Any, **extra: Any) -> Any:
        """A config's value with its templates evaluated. A whole `{{ }}` keeps its type."""
        return render(value, self.names | extra)

    def text(self, text: str, write: Callable[[Any], str] = as_text, **extra: Any) -> str:
        """A template as text. `write` turns the value of each `{{ }}` into its part of it."""
        return render_text(text, self.names | extra, write)
