"""What every model of the format shares."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Discriminator

from branchline.expressions.syntax import Expression, Template
from branchline.source.tree import KeyPath


class Mistake(ValueError):  # noqa: N818
    """Raised by a validator. It becomes a finding at the value, or at its key `at`."""

    def __init__(self, message: str, code: str = "bad-value", at: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.at = at


def shown(value: Any) -> str:
    """A value as a message names it."""
    if isinstance(value, dict):
        return "a mapping"
    if isinstance(value, list | tuple):
        return "a list"
    if value is None or value == "":
        return "an empty value"
    text = str(value)
    return f"`{text}`" if len(text) <= 80 else f"`{text[:77]}...`"


class Model(BaseModel):
    # A key that is a Python keyword has a field with a trailing underscore: `with_`, `if_`.
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        defer_build=True,
        alias_generator=lambda name: name.removesuffix("_"),
    )

    def written(self) -> dict[str, Any]:
        """The options that the config sets, by field name and in a stable order."""
        values = self.__dict__
        names = sorted(self.__pydantic_fields_set__)
        return {name: values[name] for name in names if values[name] is not None}


class Kind(Model):
    """What a task does. Its builder is the module of the same name in `branchline.build`."""

    @property
    def can_skip_itself(self) -> bool:
        """Whether the task can end as skipped once it has started. Joins are wired for that."""
        return True

    takes: ClassVar[frozenset[str]] = frozenset()
    """The task keys that only mean something beside this kind, such as `with`."""


@dataclass(frozen=True, slots=True)
class Shorthand:
    """Lets a lone value stand for the mapping `{field: value}`."""

    field: str

    def __call__(self, value: Any) -> Any:
        return value if isinstance(value, dict) else {self.field: value}


def shorthand(field: str) -> BeforeValidator:
    return BeforeValidator(Shorthand(field))


def _by_shape(value: Any) -> str:
    return "<mapping>" if isinstance(value, dict | Model) else "<other>"


def by_shape(choose: Callable[[Any], str] = _by_shape) -> Discriminator:
    """Picks one side of a union, tagged `<mapping>` or `<other>`, so that one error is reported."""
    return Discriminator(choose)


class FunctionPath(str):
    """The import path of a function that is imported only when its task runs."""

    __slots__ = ()


class Foreign(str):
    """Text that only Airflow can judge, so a DAG that holds any is built to be checked."""

    __slots__ = ()


Marked = Expression | Template | FunctionPath | Foreign
_MARKS = frozenset({Expression, Template, FunctionPath, Foreign})
_PLAIN = frozenset({str, int, bool, float, timedelta, type(None)})


def marked_in(
    model: Model, path: KeyPath, skip: Container[str] = ()
) -> list[tuple[Marked, KeyPath]]:
    """Every expression, template, function path and foreign name in a model, with its path."""
    found: list[tuple[Marked, KeyPath]] = []
    _collect(_entries(model, skip), path, found)
    return found


def code_in(value: Any, path: KeyPath) -> list[tuple[Expression | Template, KeyPath]]:
    """Every expression and template in a value, with its path in the file."""
    found: list[tuple[Any, KeyPath]] = []
    _collect([("", value)], (), found)
    return [(text, (*path, *at[1:])) for text, at in found if type(text) in (Expression, Template)]


def _entries(model: Model, skip: Container[str] = ()) -> list[tuple[str, Any]]:
    values = model.__dict__
    return [
        (name.removesuffix("_"), values[name])
        for name in sorted(model.__pydantic_fields_set__)
        if type(values[name]) not in _PLAIN and name not in skip
    ]


def _collect(
    entries: Iterable[tuple[str | int, Any]], path: KeyPath, found: list[tuple[Any, KeyPath]]
) -> None:
    for step, value in entries:
        if type(step) is Template:
            found.append((step, (*path, step)))
        if type(value) in _PLAIN:
            continue
        if type(value) in _MARKS:
            found.append((value, (*path, step)))
        elif isinstance(value, dict):
            _collect(value.items(), (*path, step), found)
        elif isinstance(value, (list, tuple)):
            _collect(enumerate(value), (*path, step), found)
        elif hasattr(value, "__pydantic_fields_set__"):  # Faster than `isinstance` on a model.
            _collect(_entries(value), (*path, step), found)
