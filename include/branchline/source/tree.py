"""YAML values as plain containers that remember where each entry was written."""

import re
from collections.abc import Sequence
from typing import Any, Protocol

from branchline.findings import Position

KeyPath = tuple[str | int, ...]

BOOLEANS = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
NULLS = frozenset({"", "~", "null", "Null", "NULL"})
# JSON's numbers only, so that `01234`, `10:30` and `1_000` stay text.
NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,400})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")


class Mark(Protocol):
    """The parser's own position object, kept as it is because few are ever looked at."""

    name: str
    line: int
    column: int


class Unquoted(str):
    """A number or boolean as typed. The field that receives it decides whether it is text."""

    __slots__ = ()

    @property
    def value(self) -> bool | int | float:
        if self in BOOLEANS:
            return BOOLEANS[self]
        return int(self) if self.lstrip("-").isdigit() else float(self)


class Map(dict[str, Any]):
    """A mapping, with the marks of each key and its value."""

    __slots__ = ("mark", "marks")

    def __init__(self, mark: Mark) -> None:
        self.mark = mark
        self.marks: dict[str, tuple[Mark, Mark]] = {}

    def take(self, key: str, origin: "Map", value: Any) -> None:
        """Set `key`, as written in `origin`."""
        self[key] = value
        self.marks[key] = origin.marks[key]

    def copy(self) -> "Map":
        twin = Map(self.mark)
        twin.update(self)
        twin.marks.update(self.marks)
        return twin


class Seq(list[Any]):
    """A list, with the mark of each item."""

    __slots__ = ("mark", "marks")

    def __init__(self, mark: Mark) -> None:
        self.mark = mark
        self.marks: list[Mark] = []


def position_of(mark: Mark) -> Position:
    return Position(mark.name, mark.line + 1, mark.column + 1)


def locate(root: Map, path: Sequence[str | int], *, key: bool = False) -> Position:
    """Where the value at `path` (or its key) was written.

    Steps that the file does not have are passed over: a shorthand such as `bash: date` has no
    `command` key, and a single name has no index.
    """
    node: Any = root
    mark = root.mark
    for step in path:
        if isinstance(node, Map) and isinstance(step, str) and step in node:
            mark = node.marks[step][0 if key else 1]
        elif isinstance(node, Seq) and isinstance(step, int) and step < len(node):
            mark = node.marks[step]
        else:
            continue
        node = node[step]
    return position_of(mark)
