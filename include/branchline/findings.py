"""Mistakes in a file, each tied to the place where it was written."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal, NamedTuple

Severity = Literal["error", "warning"]
STAND_IN = "x"
_MISREADINGS = frozenset({"needs-quotes", "yaml-tag"})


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
    """Findings that stop a DAG from loading. `text` shows them; by default, one to a line."""

    def __init__(self, findings: Iterable[Finding], text: str | None = None) -> None:
        self.findings = tidy(findings)
        super().__init__(text or "\n".join(map(str, self.findings)))


class UsageError(Exception):
    """The caller asked for something that does not exist, such as an unknown DAG id."""


def has_errors(findings: Iterable[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def tidy(findings: Iterable[Finding]) -> list[Finding]:
    """In file order and once each: a mistake in shared defaults is met by all that inherit it."""
    unique = set(findings)
    misread = {finding.position for finding in unique if finding.code in _MISREADINGS}
    lines = {position[:2] for position in misread}

    def is_about_a_stand_in(finding: Finding) -> bool:
        """A value that YAML could not read has a stand-in, whose faults are of no interest."""
        names_one = finding.position[:2] in lines and STAND_IN * 3 in finding.message
        return finding.code not in _MISREADINGS and (finding.position in misread or names_one)

    return sorted(finding for finding in unique if not is_about_a_stand_in(finding))


def closest(name: str, known: Iterable[str]) -> str | None:
    by_folded = {each.casefold(): each for each in known}
    matches = get_close_matches(name.casefold()[:250], by_folded, n=1)
    return by_folded[matches[0]] if matches else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """The end of a message that offers the closest known name, or nothing."""
    match = closest(name, known)
    return f"; did you mean `{match}`?" if match else ""


def listed(names: Iterable[object], last: str = "and") -> str:
    """Names for a message: `a`, `b` and `c`."""
    *others, final = [f"`{name}`" for name in names]
    return f"{', '.join(others)} {last} {final}" if others else final


def cause_of(error: BaseException) -> str:
    """An exception from someone else's code, on one line."""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:500]}".removesuffix(": ")
