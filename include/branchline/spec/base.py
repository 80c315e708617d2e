"""What every model of the format shares."""

from collections.abc import Callable, Iterable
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
_MARKS = (Expression, Template, FunctionPath, Foreign)


def marked_in(value: Any, path: KeyPath) -> list[tuple[Marked, KeyPath]]:
    """Every expression, template, function path and foreign name in a value, with its path."""
    found: list[tuple[Marked, KeyPath]] = []
    _collect(value, path, found)
    return found


def code_in(value: Any, path: KeyPath) -> list[tuple[Expression | Template, KeyPath]]:
    """Every expression and template in a value, with its path in the file."""
    marked = marked_in(value, path)
    return [(text, at) for text, at in marked if isinstance(text, Expression | Template)]


def _collect(value: Any, path: KeyPath, found: list[tuple[Marked, KeyPath]]) -> None:
    entries: Iterable[tuple[str | int, Any]]
    if isinstance(value, str):
        if isinstance(value, _MARKS):
            found.append((value, path))
        return
    if isinstance(value, dict):
        found += [(key, (*path, key)) for key in value if type(key) is Template]
        entries = value.items()
    elif isinstance(value, (list, tuple)):
        entries = enumerate(value)
    elif hasattr(value, "__pydantic_fields_set__"):  # Faster than `isinstance` on a model.
        entries = [(name.removesuffix("_"), item) for name, item in value.written().items()]
    else:
        return
    for step, item in entries:
        if type(item) not in _PLAIN:
            _collect(item, (*path, step), found)


_PLAIN = frozenset({str, int, bool, float, timedelta})
