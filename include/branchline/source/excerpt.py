"""Findings as people read them: each with its source line and a caret."""

import json
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import takewhile
from pathlib import Path

from branchline.findings import Finding, Position, tidy
from branchline.source.limits import MAX_BYTES

_WIDTH = 110
_ABOUT_CODE = frozenset(
    {"bad-expression", "no-logical-date", "undeclared-param", "unknown-name", "unknown-task"}
)
_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")  # As the YAML parser counts them.


def lines_of(content: bytes) -> list[str]:
    return _LINE_BREAK.split(content.decode(json.detect_encoding(content), "replace"))


def show(findings: Iterable[Finding], base: Path) -> str:
    """`base` is the folder that the findings' file names start from."""
    shown, lines = [], cache(_read_lines)
    for finding in tidy(findings):
        name, number, column = finding.position
        shown.append(_printable(str(finding)))
        for line in lines(base, name)[number - 1 : number]:
            shown += _excerpt(line, number, column - 1) if line.strip() else ()
    return "\n".join(shown)


def pinpoint(findings: Iterable[Finding], base: Path) -> list[Finding]:
    """Move each finding about a `|` or `>` block down to the line that has what it names."""
    lines = cache(_read_lines)
    return [
        _moved_into_block(finding, lines(base, finding.position.file))
        if finding.code in _ABOUT_CODE
        else finding
        for finding in findings
    ]


def _moved_into_block(finding: Finding, lines: list[str]) -> Finding:
    name, number, column = finding.position
    header = "".join(lines[number - 1 : number])
    named = re.search("`(.+?)`(?!\\w)", finding.message)
    if not named or not header[column - 1 :].startswith(("|", ">")):
        return finding
    margin = " " * (len(header) - len(header.lstrip()) + 1)
    block = list(
        takewhile(lambda line: line.startswith(margin) or not line.strip(), lines[number:])
    )
    # The same word may be plain text on an earlier line, so look after a `{{` first.
    for before in (r"\{[{%][^}]*?", ""):
        pattern = re.compile(rf"{before}(?<!\w)({re.escape(named[1])})(?!\w)")
        for offset, line in enumerate(block, start=1):
            if match := pattern.search(line[:2000]):
                position = Position(name, number + offset, match.start(1) + 1)
                return replace(finding, position=position)
    return finding


def _read_lines(base: Path, name: str) -> list[str]:
    try:
        if not (base / name).is_file():
            return []
        with (base / name).open("rb") as file:
            return lines_of(file.read(MAX_BYTES))
    except OSError:
        return []


def _excerpt(line: str, number: int, column: int) -> list[str]:
    start = max(0, column - _WIDTH + 30) if len(line) > _WIDTH else 0
    before = ("..." if start else "") + _printable(line[start:column])
    after = _printable(line[column : start + _WIDTH]) + ("..." if line[start + _WIDTH :] else "")
    margin = f"{number:>5} | "
    return [f"{margin}{before}{after}", f"{'| ':>{len(margin)}}{' ' * _columns(before)}^"]


def _printable(text: str) -> str:
    """Control and invisible characters as escapes, so that they can be seen and do nothing."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _columns(text: str) -> int:
    visible = [each for each in text if not unicodedata.combining(each)]
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in visible)
