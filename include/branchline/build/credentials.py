"""Hides the credentials that someone wrote into a config, before its text is shown."""

import re
from collections.abc import Iterable, Iterator

import yaml

from branchline.runtime.masking import HIDDEN, has_secret_name

Span = tuple[int, int]

# The keys of these mappings are names of tasks or labels: `get_token` holds no secret.
_HOLDERS_OF_NAMES = frozenset({"tasks", "on_failure", "finally", "templates", "cases"})

# A secret's name has one of these. Most text has none, and needs no closer look.
_CLUES = ("auth", "cookie", "credential", "jwt", "key", "pass", "pwd", "secret", "sig", "token")

_PLACEHOLDER = r"\{\{[^{}'\"]*\}\}"  # Without quotes, it holds no literal.
_SCHEME = r"(?i:(?:bearer|basic|token) +)?"
_NOT_LITERAL = re.compile(
    rf"{_SCHEME}(?:{_PLACEHOLDER}[:;, ]?)*|\$\{{?[A-Z_]+\}}?|basic|bearer|oauth2|true|false|null"
)

# `name=`, `"name": `, `name == '` and `--name `, as in URLs, commands, JSON and conditions.
_NAME = re.compile(
    r"(?<![\w-])(--[\w-]++(?= [^-])|[\w-]++(?=\\?[\"']? ?(?::|=[^=]|[=!]= ?[\"'])))"
    r"(?:\\?[\"'])? ?(?:[=!]=|[:=])? *"
)
_VALUE = re.compile(
    rf"\\?\"([^\"\n]*)|'([^'\n]*)|{_SCHEME}((?:\{{\{{[^{{}}\n]*\}}\}}|[^\s&\"'])+)",
)
_READ = re.compile(r"\{\{ *(?:vars|params|matrix)\.([\w.]+)")

# Credentials that show what they are, whatever they are called. The one group is the secret.
_SHAPES = [
    re.compile(pattern)
    for pattern in (
        r"://[^\s/:]*:([^\s/]+)@",
        r"://([\w-]{16,})@",
        r" -(?:u|-user)[ =]?[\"']?[^\s:]{0,200}:([^\s\"']+)",
        r"Bearer +([\w.~+/=-]{8,})",
        r"hooks\.slack\.com/\w+/([\w/-]+)",
        r"/webhook(?:s|b2)/([\w/@-]{30,})",
        r"PRIVATE KEY-----([^-]+)",
    )
]


def without_credentials(source: str, merged: str = "") -> str:
    """The YAML in `source`, with stars for literal credentials.

    `merged` is its config with all that it inherits, which may send a `vars` value as a secret.
    """
    aliases = _names_sent_as_secrets(source) | _names_sent_as_secrets(merged)
    if not (aliases or _has_clue(source)):
        return _starred(source, _shaped(source))
    spans, end = list(_shaped(source)), 0
    for (start, stop), secret in sorted(_scalars(source, aliases).items()):
        spans += _named(source, end, start)  # the comments before it
        spans += [(start, stop)] if secret else _named(source, start, stop)
        end = stop
    return _starred(source, [*spans, *_named(source, end, len(source))])


def without_inline_credentials(text: str) -> str:
    return _starred(text, [*_shaped(text), *_named(text, 0, len(text))])


def _has_clue(text: str) -> bool:
    return any(map(text.lower().__contains__, _CLUES))


def _scalars(source: str, aliases: set[str]) -> dict[Span, bool]:
    """Where each scalar is, and whether it is a literal under a secret's name."""
    found: dict[Span, bool] = {}

    def visit(node: yaml.Node, name: str, *, secret: bool) -> None:
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                visit(key, "", secret=False)
                named = has_secret_name(key.value) or key.value in aliases
                visit(value, key.value, secret=secret or (named and name not in _HOLDERS_OF_NAMES))
        elif isinstance(node, yaml.SequenceNode):
            for item in node.value:
                visit(item, name, secret=secret)
        else:
            span = _span(source, node)
            found[span] = found.get(span) or (secret and not _NOT_LITERAL.fullmatch(node.value))

    for document in yaml.compose_all(source, yaml.CSafeLoader):
        visit(document, "", secret=False)
    return found


def _span(source: str, node: yaml.Node) -> Span:
    start, stop = node.start_mark.index, node.end_mark.index
    # A block of text ends with its line break, which must stay.
    return start, start + len(source[start:stop].rstrip())


def _assignments(text: str, start: int, stop: int) -> Iterator[Span]:
    """Where the text gives a value to a name that usually holds a secret."""
    if not _has_clue(text[start:stop]):
        return
    while name := _NAME.search(text, start, stop):
        start = name.end()
        if has_secret_name(name[1]) and (value := _VALUE.match(text, start, stop)):
            yield value.span(value.lastindex or 0)
            start = value.end()


def _named(text: str, start: int, stop: int) -> list[Span]:
    spans = _assignments(text, start, stop)
    return [span for span in spans if not _NOT_LITERAL.fullmatch(text, *span)]


def _shaped(text: str) -> list[Span]:
    spans = (match.span(1) for shape in _SHAPES for match in shape.finditer(text))
    return [span for span in spans if not _NOT_LITERAL.fullmatch(text, *span)]


def _names_sent_as_secrets(text: str) -> set[str]:
    """`abc` for `Authorization: Bearer {{ vars.abc }}`."""
    spans = _assignments(text, 0, len(text)) if _READ.search(text) else ()
    return {read.rpartition(".")[2] for span in spans for read in _READ.findall(text, *span)}


def _starred(text: str, spans: Iterable[Span]) -> str:
    pieces, end = [], 0
    for start, stop in sorted(spans):
        if start >= end:
            pieces += [text[end:start], HIDDEN]
        end = max(end, stop)
    return "".join([*pieces, text[end:]])
