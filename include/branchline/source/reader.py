"""One YAML file to a tree of values with positions.

The tree is built from the C parser's events. `yaml.compose` recurses in C, so it would crash on
deep nesting before any limit could be applied.
"""

import errno
import io
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, cast

import yaml
from yaml import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent

from branchline.findings import ConfigError, Finding, Position
from branchline.source.excerpt import lines_of
from branchline.source.limits import MAX_BYTES, MAX_DEPTH, MAX_EXPANDED_TEXT, MAX_NODES, TOO_DEEP
from branchline.source.syntax import explain, explain_encoding
from branchline.source.tree import BOOLEANS, NULLS, NUMBER, Map, Mark, Seq, Unquoted, position_of

_TEXT_TAG = "tag:yaml.org,2002:str"
_WORDS = {**dict.fromkeys(NULLS), **{word: Unquoted(word) for word in BOOLEANS}}
_NUMBER_STARTS = frozenset("-0123456789")
_REREAD_BYTES = 500_000
"""How much is parsed again, in all, to get past values that lack their quotes."""


def read_bytes(path: Path, name: str) -> bytes:
    """The file's content, cut off just past the limit. `name` is how findings refer to it."""
    try:
        if path.is_fifo():  # Opening it would wait for a writer, and hold up every DAG.
            raise OSError(errno.EINVAL, "it is a named pipe")
        with path.open("rb") as file:
            # Asking for the limit outright would set that much memory aside for every file.
            content = file.read(65536)
            return content + file.read(MAX_BYTES) if len(content) == 65536 else content
    except OSError as error:
        message = f"cannot read the file: {error.strerror}"
        raise ConfigError([Finding(Position(name), "unreadable-file", message)]) from None


def read_file(path: Path, findings: list[Finding], name: str | None = None) -> Any:
    """The file's one document. `name` is how findings refer to the file."""
    name = name or str(path)
    return read(read_bytes(path, name), name, findings)


def read(content: bytes, name: str, findings: list[Finding]) -> Any:
    """Parse `content`. Mistakes that leave it readable join `findings`; the others are raised."""
    if len(content) > MAX_BYTES:
        raise ConfigError([Finding(Position(name), "limit", "the file is larger than 10 MB")])
    mended: list[Finding] = []
    while True:
        reader = _Reader(content, name)
        try:
            document = reader.document()
        except yaml.MarkedYAMLError as error:
            finding, rest = explain(error, content)
        except yaml.reader.ReaderError as error:
            finding, rest = explain_encoding(error, content, name), None
        except ConfigError as error:
            finding, rest = error.findings[0], None
        else:
            findings += mended + reader.findings
            return document
        is_stuck = finding in mended
        mended.append(finding)
        if rest is None or is_stuck or len(mended) * len(content) > _REREAD_BYTES:
            raise ConfigError(mended + reader.findings)
        content = rest


class _Anchored(NamedTuple):
    value: Any
    nodes: int
    characters: int
    depth: int


class _Reader:
    def __init__(self, content: bytes, name: str) -> None:
        stream = io.BytesIO(content)
        stream.name = name
        self.content = content
        parser: Any = yaml.CSafeLoader(stream)
        self.next_event, self.peek_event = parser.get_event, parser.peek_event
        self.findings: list[Finding] = []
        self.anchors: dict[str, _Anchored] = {}
        self.nodes = 0
        self.aliased_characters = 0
        self.deepest = 0

    @cached_property
    def lines(self) -> list[str]:
        return lines_of(self.content)

    def document(self) -> Any:
        document = None
        while type(event := self.next_event()) is not yaml.StreamEndEvent:
            if type(event) is yaml.DocumentStartEvent:
                content = self.value(self.next_event(), 0)
                if content is not None and document is not None:
                    message = "a file holds one YAML document; move this one to a file of its own"
                    self.stop(cast(Mark, event.start_mark), "yaml-syntax", message)
                document = document if content is None else content
        return document

    def value(self, event: Any, depth: int) -> Any:
        kind = type(event)
        if event.anchor:
            return self.alias(event, depth) if kind is AliasEvent else self.anchored(event, depth)
        if event.tag:
            self.refuse_tag(event)
        self.nodes += 1
        if self.nodes > MAX_NODES:
            self.check_limits(event.start_mark, depth)
        if kind is ScalarEvent:
            text = event.value
            if event.style or event.tag:
                return self.without_nul(event) if "\0" in text else text
            if text in _WORDS:
                return _WORDS[text]
            return Unquoted(text) if text[0] in _NUMBER_STARTS and NUMBER.fullmatch(text) else text
        if depth >= self.deepest:
            self.check_limits(event.start_mark, depth + 1)
        if kind is MappingStartEvent:
            return self.mapping(event, depth + 1)
        return self.sequence(event, depth + 1)

    def sequence(self, start: Any, depth: int) -> Seq:
        items = Seq(start.start_mark)
        while type(event := self.next_event()) is not SequenceEndEvent:
            items.append(self.value(event, depth))
            items.marks.append(event.start_mark)
        return items

    def mapping(self, start: Any, depth: int) -> Map:
        entries = Map(start.start_mark)
        marks, next_event = entries.marks, self.next_event
        while type(key := next_event()) is not MappingEndEvent:
            if type(key) is not ScalarEvent or key.tag or key.anchor or key.style:
                self.unusual_key(key, start, depth)
            name, event = key.value, next_event()
            if name in entries:
                message = f"`{name}` is already on line {marks[name][0].line + 1}"
                self.report(key.start_mark, "repeated-key", message)
            self.nodes += 1
            value = self.value(event, depth)
            if value is not None or not start.flow_style or self.has_colon(key, event):
                entries[name] = value
                marks[name] = (key.start_mark, event.start_mark)
        return self.with_merged(entries) if "<<" in entries else entries

    def unusual_key(self, key: Any, mapping: Any, depth: int) -> None:
        if type(key) is not ScalarEvent:
            # `{{ x }}` is a mapping whose key is a mapping. Too deep a key is refused as such.
            self.value(key, depth)
            mark = mapping.start_mark if mapping.flow_style else key.start_mark
            raise yaml.MarkedYAMLError(problem="a key must be a name", problem_mark=mark)
        self.value(key, depth)
        self.nodes -= 1

    def has_colon(self, key: Any, value: Any) -> bool:
        """Whether a null in `{...}` was meant. In `{msg: hello, world}` it was not."""
        if type(value) is AliasEvent or value.value:
            return True
        line, column = key.end_mark.line, key.end_mark.column
        if self.lines[line][column : column + 80].lstrip().startswith(":"):
            return True
        if ":" in key.value:
            message = f"put a space after the colon: `{key.value.replace(':', ': ', 1)}`"
        else:
            message = (
                f"`{key.value}` has no value; inside `{{...}}`, text with a comma needs quotes"
            )
        self.report(key.start_mark, "needs-quotes", message)
        return False

    def with_merged(self, entries: Map) -> Map:
        merged = entries.pop("<<")
        for origin in merged if isinstance(merged, Seq) else [merged]:
            if not isinstance(origin, Map):
                message = "`<<` takes a mapping or a list of them, as in `<<: *name`"
                self.stop(entries.marks["<<"][1], "yaml-syntax", message)
            for key, value in origin.items():
                if key not in entries:
                    entries.take(key, origin, value)
        return entries

    def anchored(self, event: Any, depth: int) -> Any:
        anchor, event.anchor = event.anchor, None
        nodes, aliased, deepest = self.nodes, self.aliased_characters, self.deepest
        self.deepest = depth
        value = self.value(event, depth)
        written = self.peek_event().start_mark.index - event.start_mark.index
        characters = written + self.aliased_characters - aliased
        self.anchors[anchor] = _Anchored(
            value, self.nodes - nodes, characters, self.deepest - depth
        )
        self.deepest = max(self.deepest, deepest)
        return value

    def alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self.anchors:
            problem = f"`*{event.anchor}` names no anchor that ends above it"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
        anchored = self.anchors[event.anchor]
        self.nodes += anchored.nodes
        self.aliased_characters += anchored.characters
        self.check_limits(event.start_mark, depth + anchored.depth)
        return anchored.value

    def check_limits(self, mark: Mark, depth: int) -> None:
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            self.stop(mark, "limit", TOO_DEEP)
        if self.nodes > MAX_NODES:
            self.stop(mark, "limit", "the file has over a million nodes, with aliases expanded")
        if self.aliased_characters > MAX_EXPANDED_TEXT:
            self.stop(mark, "limit", "the file's aliases expand to over 100 MB of text")

    def refuse_tag(self, event: Any) -> None:
        if event.tag == _TEXT_TAG and type(event) is ScalarEvent:
            return
        message = (
            "a value that starts with `!` is a YAML tag, and tags are not read; "
            "write `not` in a condition, or put text in quotes"
        )
        self.report(event.start_mark, "yaml-tag", message)

    def without_nul(self, event: Any) -> str:
        message = "Airflow's database cannot store `\\0`; in single quotes, a backslash is text"
        self.report(event.start_mark, "encoding", message)
        return str(event.value).replace("\0", "")

    def report(self, mark: Mark, code: str, message: str) -> None:
        self.findings.append(Finding(position_of(mark), code, message))

    def stop(self, mark: Mark, code: str, message: str) -> NoReturn:
        raise ConfigError([Finding(position_of(mark), code, message)])
