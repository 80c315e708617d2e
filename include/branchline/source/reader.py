"""One YAML file to a tree of values with positions.

The tree is built from the C parser's events. `yaml.compose` recurses in C, so it would crash on
deep nesting before any limit could be applied.
"""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import yaml

from branchline.findings import ConfigError, Finding, Position
from branchline.source.tree import BOOLEANS, NULLS, NUMBER, Map, Mark, Seq, Unquoted, position_of

MAX_BYTES = 10_000_000
MAX_DEPTH = 100
MAX_NODES = 1_000_000
TEXT_TAG = "tag:yaml.org,2002:str"


def read_file(path: Path, findings: list[Finding], name: str | None = None) -> Any:
    """The file's one document. `name` is how findings refer to the file."""
    name = name or str(path)
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        message = f"cannot read the file: {error.strerror}"
        raise ConfigError([Finding(Position(name), "unreadable-file", message)]) from None
    return read(content, name, findings)


def read(content: bytes, name: str, findings: list[Finding]) -> Any:
    """Parse `content`. Mistakes that leave it readable join `findings`; the others are raised."""
    if len(content) > MAX_BYTES:
        raise ConfigError([Finding(Position(name), "limit", "the file is larger than 10 MB")])
    stream = io.BytesIO(content)
    stream.name = name
    try:
        return _Reader(stream, findings).document()
    except yaml.MarkedYAMLError as error:
        position = position_of(error.problem_mark) if error.problem_mark else Position(name)
        raise ConfigError([Finding(position, "yaml-syntax", str(error.problem))]) from None
    except yaml.reader.ReaderError as error:
        message = f"the file is not UTF-8 or UTF-16 text: {error.reason}"
        raise ConfigError([Finding(Position(name), "encoding", message)]) from None


@dataclass(frozen=True, slots=True)
class _Anchored:
    value: Any
    nodes: int
    depth: int


class _Reader:
    def __init__(self, stream: io.BytesIO, findings: list[Finding]) -> None:
        self.next_event: Any = yaml.CSafeLoader(stream).get_event
        self.findings = findings
        self.anchors: dict[str, _Anchored] = {}
        self.nodes = 0
        self.deepest = 0

    def document(self) -> Any:
        document = None
        while type(event := self.next_event()) is not yaml.StreamEndEvent:
            if type(event) is yaml.DocumentStartEvent:
                content = self.value(self.next_event(), 0)
                if content is not None and document is not None:
                    self.stop(event.start_mark, "yaml-syntax", "a file holds one YAML document")
                document = document if content is None else content
        return document

    def value(self, event: Any, depth: int) -> Any:
        kind = type(event)
        if kind is yaml.AliasEvent:
            return self.alias(event, depth)
        if event.anchor:
            return self.anchored(event, depth)
        if event.tag and event.tag != TEXT_TAG:
            message = "a value that starts with `!` is a YAML tag: quote it, or write `not`"
            self.report(event.start_mark, "yaml-tag", message)
        if kind is yaml.ScalarEvent:
            self.nodes += 1
            return event.value if event.style or event.tag else _unquoted(event.value)
        self.count(event.start_mark, 1, depth + 1)
        if kind is yaml.MappingStartEvent:
            return self.mapping(event, depth + 1)
        return self.sequence(event, depth + 1)

    def sequence(self, start: Any, depth: int) -> Seq:
        items = Seq(start.start_mark)
        while type(event := self.next_event()) is not yaml.SequenceEndEvent:
            items.append(self.value(event, depth))
            items.marks.append(event.start_mark)
            self.count(event.start_mark, 0, depth)
        return items

    def mapping(self, start: Any, depth: int) -> Map:
        entries = Map(start.start_mark)
        while type(key := self.next_event()) is not yaml.MappingEndEvent:
            if type(key) is not yaml.ScalarEvent:
                message = "a key must be a name; a value that starts with `{{` needs quotes"
                self.stop(start.start_mark, "needs-quotes", message)
            name, event = key.value, self.next_event()
            if name in entries:
                line = entries.marks[name][0].line + 1
                self.report(key.start_mark, "repeated-key", f"`{name}` is already on line {line}")
            entries[name] = value = self.value(event, depth)
            entries.marks[name] = (key.start_mark, event.start_mark)
            if value is None and start.flow_style and getattr(event, "value", None) == "":
                message = f"`{name}` has no value; inside `{{...}}`, text with a comma needs quotes"
                self.report(key.start_mark, "needs-quotes", message)
                del entries[name]
        self.count(start.start_mark, len(entries), depth)
        return self.with_merged(entries) if "<<" in entries else entries

    def with_merged(self, entries: Map) -> Map:
        merged = entries.pop("<<")
        for origin in merged if isinstance(merged, Seq) else [merged]:
            if not isinstance(origin, Map):
                self.stop(entries.marks["<<"][1], "yaml-syntax", "`<<` takes mappings")
            for key, value in origin.items():
                if key not in entries:
                    entries.take(key, origin, value)
        return entries

    def anchored(self, event: Any, depth: int) -> Any:
        anchor, event.anchor = event.anchor, None
        nodes, deepest, self.deepest = self.nodes, self.deepest, depth
        value = self.value(event, depth)
        self.anchors[anchor] = _Anchored(value, self.nodes - nodes, self.deepest - depth)
        self.deepest = max(self.deepest, deepest)
        return value

    def alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self.anchors:
            message = f"`*{event.anchor}` names no anchor that ends above it"
            self.stop(event.start_mark, "yaml-syntax", message)
        anchored = self.anchors[event.anchor]
        self.count(event.start_mark, anchored.nodes, depth + anchored.depth)
        return anchored.value

    def count(self, mark: Mark, nodes: int, depth: int) -> None:
        self.nodes += nodes
        if self.nodes > MAX_NODES:
            self.stop(mark, "limit", "the file has over a million nodes, with aliases expanded")
        if depth > self.deepest:
            self.deepest = depth
            if depth > MAX_DEPTH:
                self.stop(mark, "limit", f"the file is nested more than {MAX_DEPTH} levels deep")

    def report(self, mark: Mark, code: str, message: str) -> None:
        self.findings.append(Finding(position_of(mark), code, message))

    def stop(self, mark: Mark, code: str, message: str) -> NoReturn:
        raise ConfigError([Finding(position_of(mark), code, message)])


def _unquoted(text: str) -> str | None:
    if text in NULLS:
        return None
    return Unquoted(text) if text in BOOLEANS or NUMBER.fullmatch(text) else text
