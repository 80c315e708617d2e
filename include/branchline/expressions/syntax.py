"""The two kinds of text that hold code, and how they parse.

Only text of these types is ever rendered, and only a config makes them. That is why data from a
run is never rendered a second time.
"""

import re
from functools import lru_cache
from typing import Any

from jinja2 import Environment, TemplateSyntaxError, nodes
from jinja2.parser import Parser

from branchline.source.limits import MAX_DEPTH

# Jinja's comments are off, because `{#` is common in shell code: `${#items[@]}`.
SYNTAX: dict[str, Any] = {"comment_start_string": "\0#", "keep_trailing_newline": True}
_parser_environment = Environment(**SYNTAX)

_CHAIN = r"(?!(?:[tT]rue|[fF]alse|[nN]one|not)\b)[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*"
_CONSTANT = r"(?:0|[1-9]\d{0,15}|'[\w .:/-]*'|true|false)"
_COMPARISON = re.compile(rf"({_CHAIN})(?: (?:[=!<>]=|[<>]) {_CONSTANT})?", re.ASCII)
_CHAIN_IN_BRACES = re.compile(rf"\{{\{{ *({_CHAIN}) *\}}\}}", re.ASCII)

_READS_A_FILE: Any = (nodes.Extends, nodes.Include, nodes.Import, nodes.FromImport)

_TOO_DEEP = "it is nested too deeply"
_HINTS = {
    r"&&": "write `and` for `&&`",
    r"\|\|": "write `or` for `||`",
    r"!(?!=)": "write `not` for `!`",
    r"[\u2018\u2019\u201c\u201d]": "these quotes are curly; write ' or \"",
    r"\{\{-? *(\w+ +)?[.$]": "if the `{{` is only text, wrap it in `{% raw %}...{% endraw %}`",
    r"===|(?<![=!<>])=(?!=)": "compare with `==`",
    r"<>": "write `!=` for `<>`",
    r" \? .* : ": "write `a if condition else b`",
    r"\b(AND|OR|NOT)\b": "write `and`, `or` and `not` in lower case",
}


class Expression(str):
    """One expression, with or without `{{ }}` around it."""

    __slots__ = ()


class Template(str):
    """Text with `{{ }}` or `{% %}` in it."""

    __slots__ = ()


def as_template(text: str) -> str:
    """Mark `text` for rendering, if there is anything in it to render."""
    return Template(text) if "{{" in text or "{%" in text else text


def plain_chains(code: Expression | Template) -> list[list[str]] | None:
    """The parts of each dotted name in `code`, if it is as simple as most. Jinja is slow."""
    if isinstance(code, Expression):
        comparison = _COMPARISON.fullmatch(code)
        return [comparison[1].split(".")] if comparison else None
    chains = _CHAIN_IN_BRACES.findall(code)
    if len(chains) != code.count("{{") or "{%" in code or "{{{" in code or "\0" in code:
        return None
    return [chain.split(".") for chain in chains]


@lru_cache(maxsize=4096, typed=True)
def parse(code: Expression | Template) -> nodes.Expr | nodes.Template:
    """The syntax tree, which is shared: never edit it. One whole `{{ }}` gives an expression."""
    try:
        tree = _parse(code)
    except TemplateSyntaxError as error:
        raise TemplateSyntaxError(_reworded(error, code), error.lineno) from None
    except (ValueError, SyntaxError):  # Python's own limits on reading a number.
        raise TemplateSyntaxError("a number in it cannot be read", 1) from None
    except RecursionError:
        raise TemplateSyntaxError(_TOO_DEEP, 1) from None
    if len(code) > MAX_DEPTH and _depth(tree) > MAX_DEPTH:  # Whatever walks the tree recurses.
        raise TemplateSyntaxError(_TOO_DEEP, 1)
    if "{%" in code and tree.find(_READS_A_FILE):
        raise TemplateSyntaxError("a template cannot load another file", 1)
    return tree


def _depth(tree: nodes.Node) -> int:
    depth, level = 0, [tree]
    while level:
        depth, level = depth + 1, [child for node in level for child in node.iter_child_nodes()]
    return depth


def _reworded(error: TemplateSyntaxError, code: str) -> str:
    message = re.sub("'?end of print statement'?", "`}}`", error.message or "")
    message = re.sub("'?end of template'?", "end of the text", message)
    message = message.replace("expected token", "expected").removesuffix(".")
    if len(lines := code.splitlines()) > 1:
        message = f"in `{lines[min(error.lineno, len(lines)) - 1].strip()[:80]}`, {message}"
    inside = " ".join(re.findall(r"\{\{[^{}]*", code)) if isinstance(code, Template) else code
    hints = (hint for pattern, hint in _HINTS.items() if re.search(pattern, inside[:2000]))
    return "; ".join([message, *hints][:2])


def _parse(code: Expression | Template) -> nodes.Expr | nodes.Template:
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
