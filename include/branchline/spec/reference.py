"""Writes docs/reference.md from the models: `python -m branchline.spec.reference`."""

import inspect
import json
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal, get_args, get_origin

from branchline.spec.base import Model, Shorthand
from branchline.spec.constants import is_rendered_later, places_in
from branchline.spec.dag import Dag
from branchline.spec.descriptions import descriptions
from branchline.spec.objects import Instance
from branchline.spec.options import FunctionOptions, TaskOptions
from branchline.spec.params import Param
from branchline.spec.schedule import Schedule

_INTRO = """\
# Reference

Every key of a config. [The format](format.md) explains how they work together.

A key marked *run* is evaluated when its task runs, and can read
[every name](expressions.md). Any other is set when the DAG is parsed, and can read `vars` and
`matrix`. Where a key takes a list, one item can be written alone.

This page is written from the models by `python -m branchline.spec.reference > docs/reference.md`.
"""
_WORDS = {
    str: "text",
    int: "integer",
    float: "number",
    bool: "boolean",
    timedelta: "duration",
    datetime: "date",
    list: "list",
    frozenset: "list",
}
# Their templates are kept for the builder, which fills them in or refuses them.
_BUILT_AT_PARSE: set[Any] = {Schedule, Instance, "executor_config"}
# Their keys are listed once, and not again for each model that has them.
_SHARED = (TaskOptions, FunctionOptions)


def reference() -> str:
    return "\n".join([_INTRO, *map(_section, _models(Dag, {}))])


def _models(model: type[Model], found: dict[type[Model], None]) -> dict[type[Model], None]:
    """The models in the order in which a reader meets them."""
    found[model] = None
    places_in(model)
    inner = [each for key in _own_keys(model) for each in _models_in(_field(model, key).annotation)]
    for each in [*inner, *_shared_by(model)]:
        if each not in found and not _is_only_a_shorthand(each):
            _models(each, found)
    return found


def _models_in(annotation: Any) -> Iterator[type[Model]]:
    if isinstance(annotation, type) and issubclass(annotation, Model):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


def _is_only_a_shorthand(model: type[Model]) -> bool:
    return model.__name__ in ("Python", "Uses")


def _shared_by(model: type[Model]) -> list[type[Model]]:
    return [base for base in _SHARED if base is not model and issubclass(model, base)]


def _own_keys(model: type[Model]) -> list[str]:
    """Those that the class itself declares come first."""
    shared = {key for base in _shared_by(model) for key in places_in(base)}
    places, declared = places_in(model), inspect.get_annotations(model)
    keys = [key for key in places if key not in shared]
    return sorted(keys, key=lambda key: places[key].name not in declared)


def _field(model: type[Model], key: str) -> Any:
    return model.model_fields[places_in(model)[key].name]


def _section(model: type[Model]) -> str:
    about = " ".join((model.__doc__ or "").split())
    if bases := _shared_by(model):
        about += f" It also takes the keys of {' and '.join(map(_link, bases))}."
    rows = [_row(model, key) for key in _own_keys(model)]
    header = [f"## {model.__name__}", "", about, "", "| key | takes | meaning |", "|---|---|---|"]
    return "\n".join([*header, *rows, ""])


def _row(model: type[Model], key: str) -> str:
    field, meaning = _field(model, key), descriptions(model)[key]
    if field.is_required():
        meaning += " Required."
    elif field.default not in (None, (), False):
        meaning += f" Default: `{_shown(field.default)}`."
    takes = " or ".join(dict.fromkeys(_words(Annotated[field.annotation, *field.metadata, None])))
    is_late = model is not Param and is_rendered_later(places_in(model)[key])
    when = ", *run*" if is_late and not {model, key} & _BUILT_AT_PARSE else ""
    return f"| `{key}` | {takes}{when} | {meaning.replace('|', '&#124;')} |"


def _shown(default: Any) -> str:
    if isinstance(default, timedelta):
        return f"{default.total_seconds():g}s"
    return default if isinstance(default, str) else json.dumps(default)


def _link(model: type[Model]) -> str:
    return f"[{model.__name__}](#{model.__name__.lower()})"


def _words(annotation: Any) -> list[str]:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if isinstance(annotation, type) and issubclass(annotation, Model):
        return [] if _is_only_a_shorthand(annotation) else [_link(annotation)]
    if origin is Annotated:
        return _annotated_words(arguments[0], arguments[1:])
    if origin is Literal:
        return [f"`{value}`" for value in arguments]
    if origin in (tuple, list, dict):
        inner = _words(arguments[-1] if origin is dict else arguments[0])
        whole = "mapping" if origin is dict else "list"
        items = inner[0] if len(inner) == 1 else f"({' or '.join(inner)})"
        return [whole if inner == ["any"] else f"{whole} of {items}"]
    if arguments and origin not in _WORDS:
        return [word for each in arguments if each is not type(None) for word in _words(each)]
    return [_WORDS.get(origin or annotation, "any")]


def _annotated_words(annotation: Any, metadata: tuple[Any, ...]) -> list[str]:
    for each in metadata:
        written_as = getattr(each, "json_schema_input_type", Any)
        if isinstance(getattr(each, "func", None), Shorthand):
            return ["text", *_words(annotation)]
        if (get_args(written_as) or written_as is str) and annotation not in (timedelta, datetime):
            return _words(written_as)
    return _words(annotation)


if __name__ == "__main__":
    print(reference(), end="")
