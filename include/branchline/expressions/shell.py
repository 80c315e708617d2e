"""Keep data out of the text of a bash command.

Each `{{ }}` becomes a reference to an environment variable, quoted to suit its place, so bash
sees the value only after it has parsed the command. Where bash would go on to evaluate the value,
the command is refused.
"""

from __future__ import annotations

from branchline.expressions.shell_rules import hazards
from branchline.expressions.shell_syntax import SLOT, Quoting, Script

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
