"""Python objects named in a config: `{uses: a.Class, with: {...}}`, and callbacks."""

from typing import Annotated, Any, Self

from pydantic import model_validator

from branchline.spec.base import Foreign, Mistake, Model, shorthand
from branchline.spec.scalars import Data, ForeignPath, ImportPath, OneOrMore

_OBJECT_KEYS = frozenset({"uses", "with", "args"})


class Instance(Model):
    """An object to build. The same form works at any depth inside an operator's `with`."""

    uses: ForeignPath
    """The import path of its class, or of a function that makes it."""
    with_: dict[str, Data] | None = None
    """Keyword arguments."""
    args: OneOrMore[Data] | None = None
    """Positional arguments."""


class Call(Model):
    """A function or a notifier to call. A function's import path alone is enough."""

    python: ImportPath | None = None
    """A function. It gets Airflow's context as its first argument."""
    uses: ForeignPath | None = None
    """A notifier's class."""
    with_: dict[str, Data] | None = None
    """Keyword arguments for the function or the notifier."""

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        if (self.python is None) == (self.uses is None):
            raise Mistake("a callback has either `python` (a function) or `uses` (a notifier)")
        return self


Callback = Annotated[Call, shorthand("python")]
Callbacks = OneOrMore[Callback]


def is_instance(value: Any) -> bool:
    """Whether a mapping inside free-form arguments describes an object."""
    return isinstance(value, dict) and "uses" in value and value.keys() <= _OBJECT_KEYS


def with_objects_marked(value: Any) -> Any:
    """Free-form arguments, in which `check` can see that there are objects to build."""
    if isinstance(value, list):
        return [with_objects_marked(item) for item in value]
    if is_instance(value):
        return value | {"uses": Foreign(value["uses"])}
    if isinstance(value, dict):
        return {key: with_objects_marked(item) for key, item in value.items()}
    return value
