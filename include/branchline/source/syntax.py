"""The YAML parser's errors in plain words, with the fix where the line shows one."""

import re
from typing import NamedTuple

import yaml

from branchline.findings import STAND_IN, Finding, Position
from branchline.source.excerpt import lines_of
from branchline.source.limits import TOO_DEEP
from branchline.source.tree import position_of

_QUOTED = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+')"""
_BLOCK_ENTRY = re.compile(rf"\s*+(?:- +)*+(?:(?:{_QUOTED}|[^\s\"'{{\[#][^:]*+): +)?")
_BLOCK_VALUE = re.compile(rf"(?:{_QUOTED}|\{{\{{.*?\}}\}}|(?!,?\s*$|\s+#).)+")
_BRACKETED = r"(?:\{\{.*?\}\}|\{%.*?%\}|\$\{.*?\}|\[[^\]]*\]|\([^)]*\))"
_FLOW_VALUE = re.compile(
    rf"{_QUOTED}(?=\s*[,:}}\]])|(?:[\w-]+: +)|(?P<plain>(?!\s|\[|\{{[^{{%])"
    rf"(?: *{_BRACKETED}|(?!\s*[,{{}}\[\]]).)+)"
)
_STARTS_AS_SYNTAX = re.compile(r"\{\{|\{%|[@`%*&!>|]|[-?](?: |$)")
_LOOK_ALIKE = re.compile(r" *[\xa0\u3000]| *[\w-]+(?:\uff1a|:[\xa0\u3000])")
_LONGEST_LINE = 2000

# The start of the parser's message, and ours. These are shown where the construct began.
_AT_THE_START = {
    "found unexpected end of stream": "this quote is never closed",
    "found unexpected document indicator": "this quote is never closed",
    "could not find expected ':'": "expected `key: value` here, with a space after the colon",
    "did not find expected ',' or '}'": "this `{` is never closed, or a comma is missing in it",
    "did not find expected ',' or ']'": "this `[` is never closed, or a comma is missing in it",
}
_BAD_ESCAPE = (
    "inside double quotes a backslash starts an escape; use single quotes, or write `\\\\`"
)
_INDENT = "this line does not line up with the ones above it; check its indentation"
_AT_THE_PROBLEM = {
    "found unknown escape character": _BAD_ESCAPE,
    "did not find expected hexdecimal": _BAD_ESCAPE,
    "found invalid Unicode character": "this escape is not a character; write the character itself",
    "did not find expected key": _INDENT,
    "did not find expected '-'": _INDENT,
    "did not find expected <document start>": _INDENT,
    "mapping values are not allowed": (
        "a key cannot start here; check this line's indentation, "
        "and that the line above has a colon and a space after its key"
    ),
    "did not find expected node content": "a value is missing here, or a bracket is never closed",
}


class Explanation(NamedTuple):
    finding: Finding
    mended: bytes | None = None
    """The file with a stand-in of the same length for the value, so that reading can go on."""


def explain(error: yaml.MarkedYAMLError, content: bytes) -> Explanation:
    assert error.problem_mark is not None
    position = position_of(error.problem_mark)
    if "nesting depth" in (error.problem or ""):  # The parser looks ahead, and has its own limit.
        return Explanation(Finding(position, "limit", TOO_DEEP))
    lines = lines_of(content)
    line = lines[position.line - 1][:_LONGEST_LINE] if position.line <= len(lines) else ""
    if "\t" in line[: len(line) - len(line.lstrip())]:
        at_tab = position._replace(column=line.index("\t") + 1)
        return Explanation(Finding(at_tab, "tab", "YAML is indented with spaces; replace this tab"))
    if span := _value_that_needs_quotes(line, position.column - 1):
        start, end = span
        whole = lines[position.line - 1]
        lines[position.line - 1] = whole[:start] + STAND_IN * (end - start) + whole[end:]
        finding = _needs_quotes(line[start:end], position._replace(column=start + 1))
        return Explanation(finding, "\n".join(lines).encode())
    position, message = _reworded(error, position, lines)
    return Explanation(Finding(position, "yaml-syntax", message))


def explain_encoding(error: yaml.reader.ReaderError, content: bytes, name: str) -> Finding:
    before = lines_of(content[: error.position])
    position = Position(name, len(before), len(before[-1]) + 1)
    if "control characters" in error.reason and error.character:
        message = f"YAML does not allow the control character U+{error.character:04X}; remove it"
    else:
        message = "the file is not UTF-8, or UTF-16 with a byte order mark; save it as UTF-8"
    return Finding(position, "encoding", message)


def _value_that_needs_quotes(line: str, column: int) -> tuple[int, int] | None:
    entry = _BLOCK_ENTRY.match(line)
    value = _BLOCK_VALUE.match(line, entry.end()) if entry and entry[0].strip() else None
    if value and not re.match(r"\[|\{[^{%]", value[0]):
        text = value[0]
        goes_on = re.match(rf"{_QUOTED}.", text) if text[0] in "\"'" else re.search(r":( |$)", text)
        if column >= value.start() and (_STARTS_AS_SYNTAX.match(text) or goes_on):
            return value.span()
    for match in _FLOW_VALUE.finditer(line):
        text = match["plain"]
        is_here = text and match.start() <= column <= match.end()
        if is_here and re.search(r"[\[{,].*[\]})]|^[@`%*]", text) and line[: match.start()].strip():
            return match.span()
    return None


def _needs_quotes(text: str, position: Position) -> Finding:
    quoted = "'" + text.replace("'", "''") + "'" if re.search(r'["\\]', text) else f'"{text}"'
    if start := _STARTS_AS_SYNTAX.match(text):
        why = f"a value that starts with `{start[0].strip()}`"
    elif text[0] in "\"'":
        why = "a value that goes on after its closing quote"
    else:
        why = "a value with brackets" if re.search(r"[\[{]", text) else "a value with `: `"
    if re.fullmatch(r"\*[\w-]+", text):
        message = f"`{text}` names no anchor that ends above it; if it is text, write {quoted}"
    else:
        message = f"{why} needs quotes here; write {quoted}"
    return Finding(position, "needs-quotes", message)


def _reworded(error: yaml.MarkedYAMLError, at: Position, lines: list[str]) -> tuple[Position, str]:
    problem = error.problem or ""
    for number, line in enumerate(lines, start=1):
        if line.startswith("<<<<<<< "):
            return Position(at.file, number), "a merge conflict is still open here"
        if line.startswith("```"):
            return Position(at.file, number), "this is a Markdown code fence; remove the line"
    for number, line in list(enumerate(lines, start=1))[max(at.line - 2, 0) : at.line]:
        if odd := _LOOK_ALIKE.match(line):
            message = f"U+{ord(odd[0][-1]):04X} looks like a plain space or colon, but is not one"
            return Position(at.file, number, odd.end()), message
    for start, message in _AT_THE_START.items():
        if problem.startswith(start) and error.context_mark:
            return position_of(error.context_mark), message
    known = (message for start, message in _AT_THE_PROBLEM.items() if problem.startswith(start))
    return at, next(known, f"this is not valid YAML: {problem}")
