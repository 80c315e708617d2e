"""Why a key is not known where it stands: misspelt, misplaced, or another tool's."""

from collections.abc import Iterator, Sequence
from functools import cache
from types import UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

from pydantic import Tag

from branchline.findings import closest, listed
from branchline.source.tree import KeyPath
from branchline.spec.base import Model
from branchline.spec.hints import other_name


class Holder(NamedTuple):
    """A model that the way to a key passes through, and its path."""

    model: type[Model]
    path: KeyPath


class Diagnosis(NamedTuple):
    code: str
    message: str
    meant: KeyPath | None = None
    """Where the value was probably meant to go."""


@cache
def keys_of(model: type[Model]) -> dict[str, Any]:
    """The keys that a model takes, with their types."""
    model.model_rebuild()  # A group's `tasks` is a forward reference until then.
    return {
        field.alias or name: Annotated[field.annotation, None, *field.metadata]
        for name, field in model.model_fields.items()
    }


def holders(kind: Any, steps: Sequence[str | int], path: KeyPath = ()) -> Iterator[Holder]:
    """The models from `kind` down to the end of `steps`, which has the tags of unions in it."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        tags = [each.tag for each in arguments if isinstance(each, Tag)]
        if not tags or tags == list(steps[:1]):
            yield from holders(arguments[0], steps[len(tags) :], path)
    elif origin in (Union, UnionType):
        yield from max((list(holders(each, steps, path)) for each in arguments), key=len)
    elif origin in (dict, list, tuple) and steps:
        yield from holders(arguments[origin is dict], steps[1:], (*path, steps[0]))
    elif isinstance(kind, type) and issubclass(kind, Model):
        yield Holder(kind, path)
        if steps:
            yield from holders(keys_of(kind).get(str(steps[0])), steps[1:], (*path, steps[0]))


def diagnose(key: str, mapping: dict[str, Any], chain: list[Holder]) -> Diagnosis:
    """`mapping` has the key, and is the last of the `chain`."""
    if not chain:
        return Diagnosis("unknown-key", f"unknown key `{key}`")
    here, known = chain[-1], keys_of(chain[-1].model)
    if key[:1].isspace():
        message = f"this line is indented with U+{ord(key[0]):04X}, which is not a plain space"
        return Diagnosis("yaml-syntax", message, (*here.path, key.strip()))
    if hint := other_name(here.model, key):
        meant = hint.split("`")[1].partition(":")[0] if "`" in hint else key
        return Diagnosis("other-format", f"`{key}` is not used here; {hint}", (*here.path, meant))
    if "uses" in known and ("operator" in mapping or "uses" in mapping) and not closest(key, known):
        message = f"`{key}` is not a task's own key; an operator's arguments go under `with`"
        return Diagnosis("misplaced-key", message, (*here.path, "with"))
    if misplaced := _belongs_outside(key, chain) or _belongs_inside(key, mapping, here):
        return misplaced
    if match := closest(key, known):
        message = f"unknown key `{key}`; did you mean `{match}`?"
        return Diagnosis("unknown-key", message, (*here.path, match))
    return Diagnosis("unknown-key", f"unknown key `{key}`{_advice(key, mapping[key], chain)}")


def _belongs_outside(key: str, chain: list[Holder]) -> Diagnosis | None:
    for outer in reversed(chain[:-1]):
        if key in keys_of(outer.model):
            place = f"directly under `{outer.path[-1]}`" if outer.path else "at the top level"
            message = (
                f"`{key}` does not go under `{chain[-1].path[-1]}`; did you mean to put it {place}?"
            )
            return Diagnosis("misplaced-key", message, (*outer.path, key))
    if chain[-1].path[-1:] == ("defaults",) and key in _task_keys(chain[0]):
        return Diagnosis("misplaced-key", f"`{key}` cannot be a default; put it on a task")
    return None


def _belongs_inside(key: str, mapping: dict[str, Any], here: Holder) -> Diagnosis | None:
    parents = [
        name
        for name, kind in keys_of(here.model).items()
        for steps in ((), ("<mapping>",))
        for inner in list(holders(kind, steps))[:1]
        if not inner.path and key in keys_of(inner.model)
    ]
    parents = [name for name in parents if name in mapping] or parents
    if not parents:
        return None
    place = listed(dict.fromkeys(parents), "or")
    message = f"`{key}` does not go here; did you mean to put it under {place}?"
    return Diagnosis("misplaced-key", message, (*here.path, parents[0], key))


def _task_keys(root: Holder) -> dict[str, Any]:
    *outer, task = holders(root.model, ("tasks", "any"))
    return keys_of(task.model) if outer else {}


def _advice(key: str, value: Any, chain: list[Holder]) -> str:
    known = keys_of(chain[-1].model)
    if key in _task_keys(chain[0]):
        return "; it goes on a task"
    if isinstance(value, dict) and not value.keys().isdisjoint(_task_keys(chain[0])):
        return "; if it is a task, line it up with the other tasks"
    if len(chain) == 1 and isinstance(value, dict):
        return "; a key that only holds an anchor starts with `x-`"
    return f"; the keys here are {listed(known)}" if len(known) <= 20 else ""
