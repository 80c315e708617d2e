"""The two kinds of text that hold code, and how they parse.

Only text of these types is ever rendered, and only a config makes them. That is why data from a
run is never rendered a second time.
"""

from functools import lru_cache
from typing import Any

from jinja2 import Environment, TemplateSyntaxError, nodes
from jinja2.parser import Parser

# Jinja's comments are off, because `{#` is common in shell code: `${#items[@]}`.
SYNTAX: dict[str, Any] = {"comment_start_string": "\0#", "keep_trailing_newline": True}
_parser_environment = Environment(**SYNTAX)


class Expression(str):
    """One expression, with or without `{{ }}` around it."""

    __slots__ = ()


class Template(str):
    """Text with `{{ }}` or `{% %}` in it."""

    __slots__ = ()


def as_template(text: str) -> str:
    """Mark `text` for rendering, if there is anything in it to render."""
    return Template(text) if "{{" in text or "{%" in text else text


@lru_cache(maxsize=4096, typed=True)
def parse(code: Expression | Template) -> nodes.Expr | nodes.Template:
    """The syntax tree, which is shared: never edit it. One whole `{{ }}` gives an expression."""
    if isinstance(code, Template):
        tree = _parser_environment.parse(code)
        return _whole_expression(tree) or tree
    if code.lstrip().startswith("{{"):
        if expression := _whole_expression(_parser_environment.parse(code.strip())):
            return expression
        raise TemplateSyntaxError("put the whole expression inside one `{{ }}`, or use none", 1)
    parser = Parser(_parser_environment, code, state="variable")
    expression = parser.parse_expression()
    if not parser.stream.eos:
        raise TemplateSyntaxError(f"unexpected `{parser.stream.current.value}`", 1)
    expression.set_environment(_parser_environment)
    return expression


def _whole_expression(tree: nodes.Template) -> nodes.Expr | None:
    match tree.body:
        case [nodes.Output(nodes=[only])] if not isinstance(only, nodes.TemplateData):
            return only
    return None
