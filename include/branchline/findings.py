"""Mistakes in a file, each tied to the place where it was written."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal, NamedTuple

Severity = Literal["error", "warning"]


class Position(NamedTuple):
    """A place in a file. Lines and columns count from 1."""

    file: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True, order=True, slots=True)
class Finding:
    position: Position
    code: str
    message: str
    severity: Severity = "error"

    def __str__(self) -> str:
        prefix = "warning: " if self.severity == "warning" else ""
        return f"{self.position}: {prefix}{self.message} [{self.code}]"


class ConfigError(Exception):
    """Findings that stop a DAG from loading."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        # A mistake in shared defaults is met once for each task that inherits it.
        self.findings = sorted(set(findings))
        super().__init__("\n".join(map(str, self.findings)))


class UsageError(Exception):
    """The caller asked for something that does not exist, such as an unknown DAG id."""


def has_errors(findings: Iterable[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """The end of a message that offers the closest known name, or nothing."""
    matches = get_close_matches(name, list(known), n=1)
    return f"; did you mean `{matches[0]}`?" if matches else ""
