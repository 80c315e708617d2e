"""Running expressions and templates over a mapping of names."""

import json
from collections.abc import Callable, ItemsView, Iterator, KeysView, Mapping, ValuesView
from copy import deepcopy
from functools import lru_cache, reduce
from operator import methodcaller
from typing import Any

import jinja2
from jinja2 import StrictUndefined, Undefined, nodes
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from branchline.expressions.reads import key_chain
from branchline.expressions.shell_syntax import SLOT
from branchline.expressions.syntax import SYNTAX, Expression, Template, parse

Names = Mapping[str, Any]


class ExpressionError(Exception):
    """An expression could not give a value. The message shows the expression and the cause."""


class MissingError(ExpressionError):
    """The cause is a name or a key that is not there."""


class Missing(StrictUndefined):
    """Fails when used, but lets keys follow it, so that `a.b.c | default(0)` covers all three."""

    __slots__ = ()

    def __getitem__(self, key: Any) -> "Missing":  # type: ignore[override]
        return self


def as_text(value: Any) -> str:
    """A value inside text. Booleans, null, lists and mappings are written as in JSON."""
    if value is None or isinstance(value, bool | list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def evaluate(code: Expression | Template, names: Names) -> Any:
    """The value of `code`. One whole `{{ }}` keeps its type; any other template gives text."""
    if isinstance(parse(code), nodes.Template):
        return render_text(code, names)
    if (keys := _response_keys(code)) is not None and "response" in names:
        # Paging does this for every page: plain data needs no template, and no copy.
        value = reduce(_sandbox.getitem, keys, names["response"])
        if not isinstance(value, Undefined):
            return value
    _, values = _run_apart(code, names)
    return values[0] if values else None


def render_text(text: str, names: Names, write: Callable[[Any], str] = as_text) -> str:
    """`text` with each `{{ }}` replaced by what `write` makes of its value."""
    return _run(text, names, write) if isinstance(text, Expression | Template) else text


def render_outline(text: str, names: Names) -> tuple[str, list[Any]]:
    """`text` with a `SLOT` in place of each `{{ }}`, and the values that belong in the slots."""
    if not isinstance(text, Expression | Template):
        return text, []
    outline, values = _run_apart(text, names)
    if outline.count(SLOT) != len(values) or any(SLOT in as_text(value) for value in values):
        raise ExpressionError(f"`{text}`: a value holds a NUL character, or passes through a block")
    return outline, values


def render(value: Any, names: Names) -> Any:
    """A copy of a config's value, with every template in it evaluated."""
    if isinstance(value, Expression | Template):
        return evaluate(value, names)
    if isinstance(value, dict):
        return {render_text(key, names): render(item, names) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [render(item, names) for item in value]
    return value


def as_condition(value: Any, source: str) -> bool:
    if isinstance(value, str):
        raise ExpressionError(
            f"`{source}` gave the text {value!r}, and a condition needs true or false: "
            "compare it with `==`"
        )
    return bool(value)


def _run_apart(code: Expression | Template, names: Names) -> tuple[str, list[Any]]:
    values: list[Any] = []

    def keep(value: Any) -> str:
        values.append(value)
        return SLOT

    return _run(code, names, keep), values


def _run(code: Expression | Template, names: Names, write: Callable[[Any], str]) -> str:
    template = _compile(code)
    variables = {**_sandbox.globals, **names, "__write__": write}
    try:
        return "".join(template.root_render_func(template.new_context(variables, shared=True)))
    except jinja2.UndefinedError as error:
        raise MissingError(f"`{code}`: {error}") from None
    except (jinja2.TemplateError, ArithmeticError, AttributeError, TypeError, ValueError) as error:
        raise ExpressionError(f"`{code}`: {error}") from None


@lru_cache(maxsize=1024, typed=True)
def _response_keys(code: Expression | Template) -> tuple[str | int, ...] | None:
    """The keys of `response.a.b`; `None` for any other expression."""
    root, keys = key_chain(parse(code))
    return keys if isinstance(root, nodes.Name) and root.name == "response" else None


@lru_cache(maxsize=1024, typed=True)
def _compile(code: Expression | Template) -> jinja2.Template:
    tree = parse(code)
    if not isinstance(tree, nodes.Template):
        tree = nodes.Template([nodes.Output([tree], lineno=1)], lineno=1)
    tree = deepcopy(tree, {id(node.environment): None for node in tree.find_all(nodes.Node)})
    return _sandbox.from_string(_DotsReadKeys().visit(tree).set_environment(_sandbox))


class _DotsReadKeys(NodeTransformer):
    """Turns `a.b` into `a['b']` unless it is called, so that `json.items` is never a method."""

    def visit_Getattr(self, node: nodes.Getattr) -> nodes.Node:  # noqa: N802
        return nodes.Getitem(self.visit(node.node), nodes.Const(node.attr), "load", lineno=1)

    def visit_Call(self, node: nodes.Call) -> nodes.Node:  # noqa: N802
        method = node.node
        self.generic_visit(node)
        if isinstance(method, nodes.Getattr) and isinstance(node.node, nodes.Getitem):
            node.node = nodes.Getattr(node.node.node, method.attr, "load", lineno=1)
        return node


class _Sandbox(ImmutableSandboxedEnvironment):
    def getitem(self, obj: Any, argument: Any) -> Any:
        if type(obj).__name__ == "VariableAccessor":  # Airflow's, which raises past any `default`.
            return obj.get(argument, Missing(f"there is no Variable `{argument}`"))
        if obj is not None and not isinstance(obj, Mapping | list | tuple | str | int | float):
            return super().getitem(obj, argument)
        try:
            value: Any = obj[argument]  # type: ignore[index]
        except (LookupError, TypeError):
            return Missing(f"there is no `{argument}` in {_describe(obj)}")
        return _Headers(value) if argument == "headers" and _is_reply(obj) else value


class _Headers(dict[str, Any]):
    """A reply's headers are stored in lower case, and read in any."""

    def __getitem__(self, name: str) -> Any:
        return super().__getitem__(self._stored(name))

    def __contains__(self, name: object) -> bool:
        return super().__contains__(self._stored(name))

    def get(self, name: str, default: Any = None) -> Any:
        return super().get(self._stored(name), default)

    def _stored(self, name: object) -> str:
        return str(name) if super().__contains__(name) else str(name).lower()


def _is_reply(data: Any) -> bool:
    return isinstance(data, dict) and "status" in data and isinstance(data.get("headers"), dict)


def _describe(data: Any) -> str:
    # Only a stored reply has had its secrets removed; `response` is the one with links.
    if _is_reply(data) and data.keys() == {"status", "headers", "text"}:
        start = " ".join(str(data["text"])[:200].split())
        return f"a {data['status']} reply that is not JSON but the text `{start}`"
    if isinstance(data, Mapping):
        return f"a mapping with the keys {as_text(list(data)[:20])}"
    if isinstance(data, list | tuple):
        return f"a list of {len(data)}"
    return "text" if isinstance(data, str) else as_text(data)


def _settled(value: Any) -> Any:
    """Fail on anything missing, however deep, and turn lazy filter results into lists."""
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    if isinstance(value, Mapping):
        return {key: _settled(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range | Iterator | KeysView | ValuesView | ItemsView):
        return [_settled(item) for item in value]
    return value


@jinja2.pass_context
def _write(context: Context, value: Any) -> Any:
    if type(value) is Undefined:  # `a if b`, with no `else`, writes nothing.
        return ""
    return context["__write__"](_settled(value))


def _first_ran(*results: Any) -> Any:
    present = (result for result in results if not isinstance(result, Undefined))
    return next(present, Missing("none of the tasks given to `first_ran` ran"))


_sandbox = _Sandbox(undefined=Missing, finalize=_write, **SYNTAX)
_sandbox.globals["first_ran"] = _first_ran
# Airflow's own filters, which this layer cannot import.
_sandbox.filters.update(
    ds=methodcaller("strftime", "%Y-%m-%d"),
    ds_nodash=methodcaller("strftime", "%Y%m%d"),
    ts=methodcaller("isoformat"),
    ts_nodash=methodcaller("strftime", "%Y%m%dT%H%M%S"),
    ts_nodash_with_tz=methodcaller("strftime", "%Y%m%dT%H%M%S%z"),
)
