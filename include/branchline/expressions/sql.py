"""Places values in SQL text so that none of them can become SQL.

The text comes with a slot where each `{{ }}` was. A slot becomes a bound parameter; so does the
whole of a string literal that holds any. In a quoted identifier only a plain name is let in.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from branchline.expressions.evaluate import as_text

_SLOT = r"\x00(\d+)\x00"
_TOKEN = re.compile(
    rf"""
      (?P<comment> --[^\n\r]* | /\*.*?\*/ )
    | (?P<string> '(?:[^']|'')*+' )
    | (?P<name> "[^"]*" | `[^`]*` | (?<![\w\])])\[[^\]']*\] )
    | (?P<body> (?<!\w)\$(?P<tag>(?:[a-z_]\w*)?)\$.*?\$(?P=tag)\$ )
    | (?P<members> \b(?P<negated>not\s+)?in\s*\(\s*\x00(?P<list>\d+)\x00\s*\) )
    | (?P<value> {_SLOT} )
    | (?P<unclosed> ['"`] | /\* )
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_PLAIN_NAME = re.compile(r"\w+(?:[.-]\w+)*")
_BOUND = "\x01"


class UnsafeSqlError(ValueError):
    """A value cannot be placed where the text has it."""


class Statement(NamedTuple):
    text: str
    parameters: Any


def slot(index: int) -> str:
    return f"\0{index}\0"


def bind(outline: str, values: Sequence[Any], placeholder: str) -> Statement:
    """`placeholder` is the driver's: `?`, `%s`, or a numbered one such as `:{}`."""
    if "\0" not in outline:
        return Statement(outline, None)
    binder = _Binder(values)
    text = _TOKEN.sub(binder.replace, outline)
    if binder.bound and placeholder == "%s":
        text = text.replace("%", "%%")
    first, *rest = text.split(_BOUND)
    text = first + "".join(placeholder.format(n) + part for n, part in enumerate(rest, start=1))
    return Statement(text, tuple(binder.bound) or None)


def is_blank(text: str) -> bool:
    """Whether there is nothing in it but comments."""
    return not _TOKEN.sub(lambda token: "" if token["comment"] else "x", text).strip("; \t\r\n")


def check_template(template: str) -> None:
    """Raise now what `bind` would raise for any values."""
    text = re.sub(r"\{%.*?%\}", "", template, flags=re.DOTALL)
    bind(re.sub(r"\{\{.*?\}\}", slot(0), text, flags=re.DOTALL), ["name"], "?")


class _Binder:
    def __init__(self, values: Sequence[Any]) -> None:
        self.values = values
        self.bound: list[Any] = []

    def replace(self, token: re.Match[str]) -> str:
        kind, text = token.lastgroup, token[0]
        if _is_read_differently(kind, text) and "\0" in token.string[token.start() :]:
            raise UnsafeSqlError(
                f"databases do not agree on where `{_shown(text)}` ends, so no `{{{{ }}}}` can "
                "safely follow it; close it, write a quote as `''`, or use `parameters`"
            )
        if "\0" not in text:
            return text
        if kind == "body":
            raise UnsafeSqlError("a `{{ }}` cannot be bound inside a dollar-quoted body")
        if kind == "comment":
            return re.sub(_SLOT, "", text)
        if kind == "name":
            return re.sub(_SLOT, self._name, text)
        if kind == "members":
            return self._members(token)
        _refuse_glued(token)
        if kind == "string":
            return self._bind(re.sub(_SLOT, self._text, text[1:-1].replace("''", "'")))
        return self._bind(self.values[int(text.strip("\0"))])

    def _bind(self, value: Any) -> str:
        self.bound.append(json.dumps(value, default=str) if isinstance(value, dict) else value)
        return _BOUND

    def _text(self, found: re.Match[str]) -> str:
        return as_text(self.values[int(found[1])])

    def _name(self, found: re.Match[str]) -> str:
        name = self._text(found)
        if not _PLAIN_NAME.fullmatch(name):
            message = f"{name!r} is inside a quoted identifier, which takes only a plain name"
            raise UnsafeSqlError(f"{message}; a value goes in single quotes, or in none")
        return name

    def _members(self, token: re.Match[str]) -> str:
        value = self.values[int(token["list"])]
        members = value if isinstance(value, list) else [value]
        if not members:
            # SQL has no empty list, and `not in (null)` alone would match no row.
            return "not in (null) is not false" if token["negated"] else "in (null) is true"
        return f"{token['negated'] or ''}in ({', '.join(map(self._bind, members))})"


def _is_read_differently(kind: str | None, text: str) -> bool:
    """A backslash escapes a quote in MySQL, and comments nest in PostgreSQL."""
    if kind == "comment":
        return text.startswith("/*") and "/*" in text[2:]
    is_escaped = kind in ("string", "name") and re.search(r"(?<!\\)(?:\\\\)*\\['\"]", text)
    return kind == "unclosed" or bool(is_escaped)


def _refuse_glued(token: re.Match[str]) -> None:
    before, after = token.string[: token.start()][-1:], token.string[token.end() :][:1]
    is_in_name = token.lastgroup == "value" and re.search(r"[\w.\0]", before + after)
    if is_in_name or re.match(r"\w", before):
        raise UnsafeSqlError(
            "a `{{ }}` is bound as a value, so it cannot be joined to a word; "
            'put a name in identifier quotes, as in "events_{{ vars.region }}"'
        )


def _shown(text: str) -> str:
    return re.sub(_SLOT, "{{ }}", text)[:40]
