"""What a class takes, and of which types.

Providers write annotations that cannot be evaluated, so they are read as text.
"""

import ast
import inspect
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple

_LISTS = frozenset({"list", "sequence", "iterable", "collection", "tuple", "set", "frozenset"})
_MAPPINGS = frozenset({"dict", "mapping", "mutablemapping"})
_SCALARS = frozenset({"str", "int", "float", "bool", "timedelta", "datetime", "date", "time"})
_KNOWN = _SCALARS | {"list", "dict", "callable", "type"}


class Wanted(NamedTuple):
    """The types that a parameter takes, by lower-case name. With none, it takes anything."""

    names: frozenset[str] = frozenset()
    in_list: "Wanted | None" = None
    in_mapping: "Wanted | None" = None

    @property
    def is_closed(self) -> bool:
        """Whether a value that fits none of the names is surely wrong."""
        return bool(self.names) and self.names <= _KNOWN

    def inside(self, container: list[Any] | dict[Any, Any]) -> "Wanted":
        """What a list's items, or a mapping's values, should be."""
        return (self.in_mapping if isinstance(container, dict) else self.in_list) or ANYTHING


ANYTHING = Wanted()


class Signature(NamedTuple):
    keywords: dict[str, Wanted]
    positional: list[Wanted]
    is_open: bool
    """Whether it takes keywords that it does not name."""


@cache
def signature_of(target: Callable[..., Any]) -> Signature:
    """For a class, this follows `**kwargs` up through its bases."""
    functions = [target]
    if isinstance(target, type):
        functions = [vars(base)["__init__"] for base in target.__mro__ if "__init__" in vars(base)]
    keywords: dict[str, Wanted] = {}
    positional: list[Wanted] = []
    for function in functions:
        try:
            parameters = list(inspect.signature(function).parameters.values())
        except ValueError:
            break
        named = {
            each.name: _wanted(each)
            for each in parameters
            if each.name != "self" and each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
        }
        positional = positional or list(named.values())
        keywords = named | keywords
        # `BaseOperator` takes `**kwargs` only to complain about them.
        is_last = function.__qualname__ == "BaseOperator.__init__"
        if is_last or not any(each.kind is each.VAR_KEYWORD for each in parameters):
            return Signature(keywords, positional, is_open=False)
    return Signature(keywords, positional, is_open=True)


def _wanted(parameter: inspect.Parameter) -> Wanted:
    annotation = parameter.annotation
    if annotation is parameter.empty:
        return _read("Callable") if parameter.name.endswith("callable") else ANYTHING
    return _read(
        annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    )


@lru_cache(maxsize=1024)
def _read(annotation: str) -> Wanted:
    try:
        return _of_node(ast.parse(annotation, mode="eval").body)
    except SyntaxError:
        return ANYTHING


def _of_node(node: ast.expr) -> Wanted:
    match node:
        case ast.Constant(value=None):
            return ANYTHING
        case ast.Constant(value=str(text)):
            return _read(text)
        case ast.BinOp(left=left, right=right):
            return _either([left, right])
        case ast.Name(id=name) | ast.Attribute(attr=name):
            name = name.lower()
            name = "list" if name in _LISTS else "dict" if name in _MAPPINGS else name
            return Wanted(frozenset({name}))
        case ast.Subscript(value=generic, slice=inside):
            outer = _of_node(generic)
            parts = inside.elts if isinstance(inside, ast.Tuple) else [inside]
            if outer.names & {"optional", "union"}:
                return _either(parts)
            if "dict" in outer.names:
                return outer._replace(in_mapping=_of_node(parts[-1]))
            if "list" in outer.names and len(parts) == 1:
                return outer._replace(in_list=_of_node(parts[0]))
            return outer
    return Wanted(frozenset({"unknown"}))


def _either(nodes: list[ast.expr]) -> Wanted:
    options = [_of_node(node) for node in nodes]
    lists = {option.in_list for option in options if "list" in option.names}
    mappings = {option.in_mapping for option in options if "dict" in option.names}
    names = frozenset().union(*(option.names for option in options))
    return Wanted(names, *(each.pop() if len(each) == 1 else None for each in (lists, mappings)))
