"""A task: at most one kind, what it needs, and its options."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PlainValidator, Tag, model_validator

from branchline.expressions.syntax import Expression
from branchline.source.tree import Unquoted
from branchline.spec.base import Kind, Mistake, Model, by_shape, shorthand
from branchline.spec.bash import Bash
from branchline.spec.branch import Arm, Branch, ShortCircuit, Targets, arms_for
from branchline.spec.http import Http
from branchline.spec.options import FunctionOptions, TaskLabels, TaskOptions, TriggerRule
from branchline.spec.python import Python
from branchline.spec.scalars import Data, Expr, OneOrMore, Templated, Text, as_data
from branchline.spec.sql import Sql
from branchline.spec.uses import Uses


class Needs(Model):
    """The explicit form of `needs`."""

    all: OneOrMore[Text] = ()
    """Each of these must succeed."""
    any: OneOrMore[Text] = ()
    """One of these must succeed."""
    after: OneOrMore[Text] = ()
    """These are only waited for: they may be skipped, but not fail."""


def _items(value: Any) -> Any:
    if isinstance(value, str) and not isinstance(value, Unquoted):
        return Expression(value)
    if isinstance(value, list):
        return as_data(value, templated=True)
    raise Mistake("`for_each` takes an expression or a list")


class Group(Kind):
    """Tasks that are named, needed and skipped together."""

    tasks: "Tasks" = Field(min_length=1)
    """The group's tasks. Inside it, their short names are enough."""
    tooltip: Text | None = None
    """Shown over the group in Airflow's graph."""


class Task(TaskLabels, FunctionOptions, TaskOptions):
    """One task. With no kind, it is an empty task."""

    http: Http | None = None
    """Send an HTTP request."""
    branch: Branch | None = None
    """Choose what runs next."""
    short_circuit: Annotated[ShortCircuit, shorthand("if")] | None = None
    """A condition that must hold for the tasks after it to run."""
    python: Annotated[Python, shorthand("function")] | None = None
    """Call the function at this import path."""
    bash: Annotated[Bash, shorthand("command")] | None = None
    """Run a shell command."""
    sql: Sql | None = None
    """Run SQL."""
    uses: Annotated[Uses, shorthand("operator")] | None = None
    """Run the operator at this import path."""
    group: Group | None = None
    """Hold other tasks. The options beside it are their defaults."""

    extends: OneOrMore[Text] | None = None
    """The `templates` that it starts from. A later one wins over an earlier one."""
    needs: (
        Annotated[
            Annotated[Needs, Tag("<mapping>")] | Annotated[OneOrMore[Text], Tag("<other>")],
            by_shape(),
        ]
        | None
    ) = None
    """What it waits for. Needs on different arms of a branch are alternatives."""
    only_if: Expr | None = None
    """When false, the task or group is skipped and the tasks after it go on."""
    for_each: Annotated[Any, PlainValidator(_items, str | list[Any])] | None = None
    """A list, or an expression that gives one: the task runs once for each `item`."""
    map_index_template: Templated | None = None
    """Beside `for_each`: an item's label in the UI. By default, its `name`, `id` or text."""
    allow_failure: bool | None = None
    """If it fails, the tasks after it go on and the run can still succeed."""
    trigger_rule: TriggerRule | None = None
    """Replaces the join rule for this task, and means what it means in Airflow."""

    with_: dict[str, Data] | None = None
    """Keyword arguments for the function or operator."""
    args: OneOrMore[Data] | None = None
    """Positional arguments for the function."""
    targets: Targets | None = Field(None, min_length=1)
    """Beside `uses`: what a branch operator may choose."""
    ignore_downstream_trigger_rules: bool | None = None
    """Beside `short_circuit`: a false condition skips every descendant in `tasks`."""

    @model_validator(mode="after")
    def _keys_fit_the_kind(self) -> Self:
        written = self.written()
        kinds = [name for name, value in written.items() if type(value) in _KINDS]
        if len(kinds) > 1:
            message = f"a task has one kind, and this has both `{kinds[0]}` and `{kinds[1]}`"
            raise Mistake(message, "two-kinds", at=kinds[1])
        takes = written[kinds[0]].takes if kinds else ()
        for name in written:
            key = name.removesuffix("_")
            if key in _KIND_KEYS and key not in takes:
                beside = f"beside `{kinds[0]}`" if kinds else "on an empty task"
                raise Mistake(f"`{key}` means nothing {beside}", "misplaced-key", at=key)
        if (decision := self.branch or self.short_circuit) and not decision.python:
            self._refuse(_NEED_A_FUNCTION, "a branch or gate without `python`")
        if self.branch or self.short_circuit or self.targets:
            self._refuse(_NOT_ON_DECISIONS, "a branch or gate")
        if self.group:
            self._refuse(_NOT_ON_GROUPS, "a group")
        if self.map_index_template and self.for_each is None:
            message = "`map_index_template` means nothing without `for_each`"
            raise Mistake(message, "misplaced-key", at="map_index_template")
        if not kinds and self.for_each is not None:
            self._refuse({"for_each": "it would do nothing for each item"}, "an empty task")
        return self

    def _refuse(self, reasons: dict[str, str], what: str) -> None:
        for key, reason in reasons.items():
            if getattr(self, "with_" if key == "with" else key) not in (None, False):
                raise Mistake(f"{what} cannot have `{key}`: {reason}", "misplaced-key", at=key)

    @property
    def kind(self) -> tuple[str, Kind | None]:
        """The kind's key and its value; `empty` for a task that has none."""
        for name in self.__pydantic_fields_set__:
            if type(value := self.__dict__[name]) in _KINDS:
                return name, value
        return "empty", None

    def arms(self) -> list[Arm]:
        """Its outcomes, if it is a branch."""
        return self.branch.arms() if self.branch else arms_for(self.targets or (), ("targets",))


# `name:` with nothing after it is an empty task.
Tasks = dict[str, Annotated[Task, BeforeValidator(lambda task: {} if task is None else task)]]

_KINDS = frozenset(Kind.__subclasses__())  # `isinstance` is slow on pydantic's classes.
_KIND_KEYS = Python.takes | Uses.takes | ShortCircuit.takes
_NEED_A_FUNCTION = dict.fromkeys(("with", "args", "templates_dict"), "nothing would receive it")
_NOT_ON_DECISIONS = {
    "only_if": "nothing would say which way to go when it is skipped",
    "allow_failure": "nothing would say which way to go when it fails",
    "for_each": "Airflow does not skip anything on behalf of one item",
}
_NOT_ON_GROUPS = {
    "allow_failure": "put it on the tasks that may fail",
    "for_each": "put it on the group's tasks",
    "trigger_rule": "put it on the group's first tasks",
    **dict.fromkeys(("doc", "doc_md", "doc_rst", "doc_json", "doc_yaml"), "give it a `tooltip`"),
}
