"""Keep data out of the text of a bash command.

Each `{{ }}` becomes a reference to an environment variable, quoted to suit its place, so bash
sees the value only after it has parsed the command. Where bash would go on to evaluate the value,
the command is refused.
"""

from __future__ import annotations

import re
from itertools import islice, product
from typing import TYPE_CHECKING

from jinja2 import nodes

from branchline.expressions.shell_rules import hazards
from branchline.expressions.shell_syntax import SLOT, Quoting, Script
from branchline.expressions.syntax import Template, parse, plain_chains

if TYPE_CHECKING:
    from collections.abc import Sequence

_MAX_OUTLINES = 64
_REFERENCES = {
    Quoting.BARE: '"${%s}"',
    Quoting.DOUBLE: "${%s}",
    Quoting.SINGLE: "'\"${%s}\"'",
    Quoting.ANSI: "'\"${%s}\"$'",
    Quoting.COMMENT: "%s",
}


class UnsafeCommandError(ValueError):
    """A value stands where it could run as code, or would not arrive as the same text."""


def variable(index: int) -> str:
    """The environment variable that carries the value of the slot at `index`."""
    return f"BRANCHLINE_VALUE_{index + 1}"


def check(command: Template) -> None:
    """Refuse `command` before it runs, if any way through its `{% if %}` blocks is unsafe.

    Raises `TemplateSyntaxError` too. `bind` looks again at the text that a run really makes.
    """
    if plain_chains(command) is not None:  # Most are, and Jinja's parser is slow.
        bind(re.sub(r"\{\{.*?\}\}", SLOT, command, flags=re.DOTALL))
        return
    tree = parse(command)
    for outline in _outlines(tree.body) if isinstance(tree, nodes.Template) else [SLOT]:
        bind(outline)


def _outlines(body: Sequence[nodes.Node]) -> list[str]:
    ways = product(*map(_alternatives, body))
    return ["".join(way) for way in islice(ways, _MAX_OUTLINES)]


def _alternatives(node: nodes.Node) -> list[str]:
    match node:
        case nodes.Output():
            parts = (n.data if isinstance(n, nodes.TemplateData) else SLOT for n in node.nodes)
            return ["".join(parts)]
        case nodes.If():
            bodies = [node.body, *(branch.body for branch in node.elif_), node.else_]
            return [outline for body in bodies for outline in _outlines(body)]
        case nodes.For(recursive=False):
            return [*_outlines(node.body), *_outlines(node.else_)]
        case nodes.Assign():
            return [""]
    # A filter block or a macro could turn a value into the text of the command.
    raise UnsafeCommandError("the only blocks that a command can use are if, for, raw and set =")


def bind(outline: str) -> str:
    """Replace each slot in `outline` with a reference to its `variable`."""
    if SLOT not in outline:
        return outline
    script = Script(outline)
    for place in hazards(script):
        raise UnsafeCommandError(f"a {{{{ }}}} value cannot go {place}")
    *pieces, last = outline.split(SLOT)
    command, position = [], -1
    for index, piece in enumerate(pieces):
        position += len(piece) + 1
        quoting = script.quoting.get(position)
        if quoting is None:
            raise UnsafeCommandError("a {{ }} value cannot go where its quoting is unclear")
        command += [_before(quoting, piece), _REFERENCES[quoting] % variable(index)]
    return "".join(command) + last


def _before(quoting: Quoting, piece: str) -> str:
    """Keep the dollar sign of `${{ price }}` from joining the reference that follows it."""
    stem = piece.removesuffix("$")
    escaped = (len(stem) - len(stem.rstrip("\\"))) % 2 == 1
    if stem != piece and quoting in (Quoting.BARE, Quoting.DOUBLE):
        return piece if escaped or stem.endswith("$") else stem + "\\$"
    return piece
