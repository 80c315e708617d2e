"""What every model of the format shares."""

from collections.abc import Callable, Iterator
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


def shorthand(field: str) -> BeforeValidator:
    """Lets a lone value stand for the mapping `{field: value}`."""
    return BeforeValidator(lambda value: value if isinstance(value, dict) else {field: value})


def _by_shape(value: Any) -> str:
    return "<mapping>" if isinstance(value, dict | Model) else "<other>"


def by_shape(choose: Callable[[Any], str] = _by_shape) -> Discriminator:
    """Picks one side of a union, tagged `<mapping>` or `<other>`, so that one error is reported."""
    return Discriminator(choose)


def code_in(value: Any, path: KeyPath) -> Iterator[tuple[Expression | Template, KeyPath]]:
    """Every expression and template in a value, with its path in the file."""
    if isinstance(value, str):
        if isinstance(value, Expression | Template):
            yield value, path
    elif isinstance(value, dict):
        for key, item in value.items():
            if isinstance(key, Template):
                yield key, (*path, key)
            yield from code_in(item, (*path, key))
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from code_in(item, (*path, index))
    elif isinstance(value, Model):
        for name, item in value.written().items():
            if type(item) is not str:
                yield from code_in(item, (*path, name.removesuffix("_")))
