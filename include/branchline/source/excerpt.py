"""Findings as people read them: each with its source line and a caret."""

import json
import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from branchline.findings import Finding, tidy
from branchline.source.limits import MAX_BYTES

_WIDTH = 110
_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")  # As the YAML parser counts them.


def lines_of(content: bytes) -> list[str]:
    return _LINE_BREAK.split(content.decode(json.detect_encoding(content), "replace"))


def show(findings: Iterable[Finding], base: Path) -> str:
    """`base` is the folder that the findings' file names start from."""

    @cache
    def lines(name: str) -> list[str]:
        try:
            with (base / name).open("rb") as file:
                return lines_of(file.read(MAX_BYTES))
        except OSError:
            return []

    shown = []
    for finding in tidy(findings):
        name, number, column = finding.position
        shown.append(_printable(str(finding)))
        for line in lines(name)[number - 1 : number]:
            shown += _excerpt(line, number, column - 1) if line.strip() else ()
    return "\n".join(shown)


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
