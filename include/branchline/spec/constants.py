"""Fills in what is known when a file is read: `vars`, `matrix`, and the text of `{$file: path}`.

A field that is rendered when its task runs is left for then, so that a value is still encoded in
a URL and bound in SQL. A template in any other field is evaluated here, or refused.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from operator import is_not
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_args, get_origin

from jinja2 import TemplateSyntaxError
from pydantic import TypeAdapter, ValidationError

from branchline.expressions.evaluate import ExpressionError, as_text, evaluate
from branchline.expressions.reads import reads_of
from branchline.expressions.syntax import Expression, Template
from branchline.findings import Finding
from branchline.source.limits import MAX_BYTES
from branchline.source.tree import Map, Mark, Seq, Unquoted, position_of
from branchline.spec.base import Model, code_in
from branchline.spec.params import Param

FILE_KEY = "$file"
_CONSTANT_NAMES = frozenset({"vars", "matrix", "range", "dict"})
# These may talk about templates, so one that cannot be filled in stays as it is.
_PROSE = frozenset({"description", "tooltip", "doc", "doc_md", "doc_rst", "doc_json", "doc_yaml"})


def run_time_name(code: Expression | Template) -> str | None:
    """A name in `code` that only a run can give."""
    return next((read.name for read in reads_of(code) if read.name not in _CONSTANT_NAMES), None)


class Place(NamedTuple):
    """The field that a value is in."""

    owner: type[Model]
    name: str
    model: type[Model] | None
    """The model of the mappings in it, if they have one."""
    by_name: bool
    """Whether those are the values of a mapping, as tasks are."""


@cache
def places_in(model: type[Model]) -> dict[str, Place]:
    if not model.__pydantic_fields_complete__:  # It refers to itself.
        model.model_rebuild()
    return {
        field.alias or name: Place(model, name, *_model_in(field.annotation))
        for name, field in model.model_fields.items()
    }


def _model_in(annotation: Any) -> tuple[type[Model] | None, bool]:
    if isinstance(annotation, type) and issubclass(annotation, Model):
        return None if annotation is Param else annotation, False  # A param may be any mapping.
    for argument in get_args(annotation):
        model, by_name = _model_in(argument)
        if model:
            return model, by_name or get_origin(annotation) is dict
    return None, False


@cache
def is_rendered_later(place: Place) -> bool:
    """The field's own type knows: it marks the text as code."""
    field = place.owner.model_fields[place.name]
    annotation: Any = Annotated[field.annotation, *field.metadata, None]
    adapter: Any = TypeAdapter(annotation)
    texts = ["{{ x }}", "echo {{ x }}"]
    for probe in texts if place.model else [*texts, {"x": texts[0]}]:
        with suppress(ValidationError):
            if code_in(adapter.validate_python(probe), ()):
                return True
    return False


class _UnfilledError(Exception):
    def __init__(self, mark: Mark, code: str, message: str) -> None:
        self.finding = Finding(position_of(mark), code, message)


class Filler:
    """Never changes a tree: what it does not fill in stays shared."""

    def __init__(self, names: Mapping[str, Any], repo: Path, findings: list[Finding]) -> None:
        self.names = names
        self.repo = repo
        self.findings = findings

    def fill(self, tree: Map, model: type[Model]) -> Map:
        filled, places = tree, places_in(model)
        for key, value in tree.items():
            if (isinstance(value, str) and "{" not in value) or key not in places:
                continue
            try:
                new = self._value(value, tree.marks[key][1], places[key])
            except _UnfilledError as error:
                self.findings.append(error.finding)
                is_required = model.model_fields[places[key].name].is_required()
                new = value if is_required else _LEFT_OUT
            if new is not value:
                filled = tree.copy() if filled is tree else filled
                filled[key] = new
                if new is _LEFT_OUT:  # So that its type is not reported as well.
                    del filled[key]
        return filled

    def _value(self, value: Any, mark: Mark, place: Place) -> Any:
        if isinstance(value, str):
            is_code = "{{" in value or "{%" in value
            return self._text(value, mark, place) if is_code else value
        if isinstance(value, Seq):
            items = [self._value(*each, place) for each in zip(value, value.marks, strict=True)]
            return _seq(items, value.mark, value.marks) if any(map(is_not, items, value)) else value
        if not isinstance(value, Map):
            return value
        if FILE_KEY in value:
            return self._value(self._file_text(value), mark, place)
        if place.model and not place.by_name:
            return self.fill(value, place.model)
        return self._entries(value, place)

    def _entries(self, entries: Map, place: Place) -> Map:
        filled, is_changed = Map(entries.mark), False
        for key, value in entries.items():
            marks = entries.marks[key]
            name = as_text(self._key(key, marks[0], place)) if "{" in key else key
            if name in filled:
                raise _UnfilledError(marks[0], "repeated-key", f"two keys here are `{name}`")
            if place.by_name and place.model and isinstance(value, Map):
                filled[name] = self.fill(value, place.model)
            elif key == "description" and isinstance(value, str):
                filled[name] = self._prose(value, marks[1], place)
            else:
                filled[name] = self._value(value, marks[1], place)
            filled.marks[name] = marks
            is_changed |= name != key or filled[name] is not value
        return filled if is_changed else entries

    def _key(self, key: str, mark: Mark, place: Place) -> Any:
        return self._evaluated(key, mark, place) if place.by_name else self._value(key, mark, place)

    def _text(self, text: str, mark: Mark, place: Place) -> Any:
        if place.by_name or place.name in ("defaults", "group"):
            return text  # It is too late for these to inherit, and validation refuses a text.
        if place.name in _PROSE:
            return self._prose(text, mark, place)
        return text if is_rendered_later(place) else self._evaluated(text, mark, place)

    def _prose(self, text: str, mark: Mark, place: Place) -> Any:
        try:
            return self._evaluated(text, mark, place)
        except _UnfilledError:
            return text

    def _evaluated(self, text: str, mark: Mark, place: Place) -> Any:
        try:
            if name := run_time_name(Template(text)):
                message = (
                    f"`{place.name.removesuffix('_')}` is set when the DAG is parsed, so it can "
                    f"read `vars` and `matrix`, but not `{name}`"
                )
                raise _UnfilledError(mark, "early-template", message)
            return _as_tree(evaluate(Template(text), self.names), mark)
        except TemplateSyntaxError as error:
            message = f"this does not parse: {error.message}"
        except ExpressionError as error:
            message = str(error)
        raise _UnfilledError(mark, "bad-expression", message)

    def _file_text(self, reference: Map) -> str:
        name, mark = reference[FILE_KEY], reference.marks[FILE_KEY][1]
        if len(reference) > 1 or not isinstance(name, str):
            message = "`{$file: path}` stands for a text, so it has one path and no other key"
            raise _UnfilledError(mark, "bad-value", message)
        if "{" in name:
            name = as_text(self._evaluated(name, mark, Place(Model, FILE_KEY, None, False)))
        path = (self.repo / mark.name).parent / name
        try:
            if path.is_file() and path.stat().st_size <= MAX_BYTES:
                return path.read_text(encoding="utf-8-sig")
            reason = "it is larger than 10 MB" if path.is_file() else "it is not beside this config"
        except (OSError, ValueError) as error:
            reason = "it is not UTF-8 text" if isinstance(error, UnicodeError) else str(error)
        raise _UnfilledError(mark, "unreadable-file", f"cannot read `{name}`: {reason}")


_LEFT_OUT = object()


def _seq(items: list[Any], mark: Mark, marks: list[Mark]) -> Seq:
    seq = Seq(mark)
    seq.extend(items)
    seq.marks = marks
    return seq


def _as_tree(value: Any, mark: Mark) -> Any:
    """A computed value, as if it had been typed at `mark`."""
    if isinstance(value, list):
        return _seq([_as_tree(item, mark) for item in value], mark, [mark] * len(value))
    if isinstance(value, dict):
        entries = Map(mark)
        entries.update({as_text(key): _as_tree(item, mark) for key, item in value.items()})
        entries.marks = dict.fromkeys(entries, (mark, mark))
        return entries
    if isinstance(value, int | float):
        return Unquoted(as_text(value))
    return value if value is None else str(value)
