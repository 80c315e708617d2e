"""Read a bash script far enough to know its commands, their words and how each slot is quoted.

A slot is a NUL character, which no script can hold, standing where a `{{ }}` was written.
Nothing is validated here: bash itself reports a script that does not parse.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import Enum, auto

SLOT = "\0"

_BLANKS = re.compile(r"(?:[ \t]|\\\n)+")
_REDIRECTION = re.compile(r"\d*(<<<|<<-|<<|<>|<&|>&|>>|>\||<(?!\()|>(?!\())|(&>>?)")
_OPERATOR = re.compile(r";;&|;;|;&|&&|\|\||\|&|[;&|()\n]")
_PLAIN = re.compile(r"[\w./:,=+%@-]+")
_ARRAY_START = re.compile(r"\w+\+?=")
_KEYWORDS = {"!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done"}


class Quoting(Enum):
    BARE = auto()
    DOUBLE = auto()
    """In double quotes or in a here-document."""
    SINGLE = auto()
    ANSI = auto()
    """In `$'...'`."""
    COMMENT = auto()


class Region(Enum):
    """Stretches of a script that bash reads by rules of their own."""

    ARITHMETIC = auto()
    BACKTICKS = auto()
    EXPANSION = auto()
    LITERAL_DOCUMENT = auto()
    ESCAPE = auto()


@dataclass
class Command:
    words: list[str] = field(default_factory=list)
    """As written, quotes included, without any leading keywords."""
    redirections: list[tuple[str, str]] = field(default_factory=list)
    """Each operator with its word, or with the text of its here-document."""
    piped_at: int | None = None
    """Where the pipe that feeds this command is."""


class Script:
    def __init__(self, text: str) -> None:
        self.text = text
        self.commands: list[Command] = []
        self.regions: list[tuple[Region, str]] = []
        self.quoting: dict[int, Quoting] = {}
        """By the position of each slot."""
        self._at = 0
        self._open_documents: list[tuple[Command, str, str]] = []
        self._commands(nested=False)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.text, self._at)
        if match:
            self._at = match.end()
        return match

    def _sees(self, *prefixes: str) -> bool:
        return self.text.startswith(prefixes, self._at)

    def _more(self) -> bool:
        return self._at < len(self.text)

    def _commands(self, *, nested: bool) -> None:
        """Read commands to the end of the script or, if `nested`, to the closing parenthesis."""
        command = self._begin()
        closers: list[str] = []  # "(" for a subshell; "pattern" or "arm" for where a case is
        while self._more():
            if self._part_of(command, closers):
                if command.words[:1] == ["case"] and command.words[2:] == ["in"]:
                    closers.append("pattern")
                    command = self._begin()
                continue
            match = self._take(_OPERATOR)
            operator = match[0] if match else ""
            if operator == ")" and nested and not closers:
                return
            if operator == "\n":
                self._documents()
            if closers[-1:] == ["pattern"]:
                command.words.clear()
            _track(operator, closers)
            if operator in ("|", "|&"):
                command = self._begin(piped_at=self._at)
            elif command.words or command.redirections:
                command = self._begin()

    def _begin(self, piped_at: int | None = None) -> Command:
        self.commands.append(Command(piped_at=piped_at))
        return self.commands[-1]

    def _part_of(self, command: Command, closers: list[str]) -> bool:
        """Read the next part of `command`; false if an operator comes next."""
        in_test = command.words[:1] == ["[["] and command.words[-1] != "]]"
        if self._take(_BLANKS):
            pass
        elif self._sees("#"):
            self._literal("\n", Quoting.COMMENT)
        elif in_test and (operator := self._take(_OPERATOR) or self._take(_REDIRECTION)):
            command.words.append(operator[0])
        elif self._sees("(("):
            self._region(Region.ARITHMETIC, "(", ")")
        elif redirection := self._take(_REDIRECTION):
            self._redirection(command, redirection[1] or redirection[2])
        elif _OPERATOR.match(self.text, self._at):
            return False
        else:
            word = self._word()
            if not command.words and word == "esac" and closers:
                closers.pop()
            elif _starts_body(command.words, word):
                self.commands.append(Command(command.words.copy()))
                command.words.clear()
            elif command.words or word not in _KEYWORDS:
                command.words.append(word)
        return True

    def _redirection(self, command: Command, operator: str) -> None:
        self._take(_BLANKS)
        word = self._word()
        if operator in ("<<", "<<-"):
            self._open_documents.append((command, operator, word))
        else:
            command.redirections.append((operator, word))

    def _documents(self) -> None:
        """Read the here-documents that the line just ended has opened."""
        documents, self._open_documents = self._open_documents, []
        for command, operator, word in documents:
            delimiter = unquoted(word)
            indent = "\t*" if operator == "<<-" else ""
            last_line = re.compile(f"^{indent}{re.escape(delimiter)}$", re.MULTILINE)
            found = last_line.search(self.text, self._at)
            end, after = found.span() if found else (len(self.text), len(self.text))
            body = self.text[self._at : end]
            command.redirections.append((operator, body))
            if word != delimiter or SLOT in word:
                self.regions.append((Region.LITERAL_DOCUMENT, word + body))
            else:
                while self._at < end:
                    self._piece(Quoting.DOUBLE)
            self._at = after

    def _word(self) -> str:
        start = self._at
        while self._more():
            if self._take(_PLAIN):
                continue
            if self._sees("<(", ">("):
                self._at += 2
                self._commands(nested=True)
            elif self._sees("(") and _ARRAY_START.fullmatch(self.text, start, self._at):
                self._balanced("(", ")", comments=True)
            elif self.text[self._at] in " \t\n;&|()<>":
                break
            else:
                self._quoted_piece()
        return self.text[start : self._at]

    def _quoted_piece(self) -> None:
        """Read one piece at a place where quotes can open."""
        if self._sees("'"):
            self._at += 1
            self._literal("'", Quoting.SINGLE)
        elif self._sees("$'"):
            self._at += 2
            self._literal("'", Quoting.ANSI)
        elif self._sees('"'):
            self._at += 1
            while self._more() and not self._sees('"'):
                self._piece(Quoting.DOUBLE)
        else:
            self._piece(Quoting.BARE)
            return
        self._at += 1

    def _piece(self, quoting: Quoting) -> None:
        """Read one character, escape or expansion."""
        if not self._sees("$", "`"):
            self._character(quoting, escapes=True)
        elif self._sees("$(("):
            self._region(Region.ARITHMETIC, "(", ")")
        elif self._sees("$["):
            self._region(Region.ARITHMETIC, "[", "]")
        elif self._sees("${"):
            self._region(Region.EXPANSION, "{", "}")
        elif self._sees("$("):
            self._at += 2
            self._commands(nested=True)
        elif self._sees("`"):
            start = self._at
            self._at += 1
            self._literal("`", Quoting.ANSI)
            self._at += 1
            self.regions.append((Region.BACKTICKS, self.text[start : self._at]))
        else:
            self._at += 1

    def _character(self, quoting: Quoting, *, escapes: bool) -> None:
        if escapes and self._sees("\\"):
            if self._sees("\\" + SLOT):
                self.regions.append((Region.ESCAPE, SLOT))
            self._at += 1
        elif self._sees(SLOT):
            self.quoting[self._at] = quoting
        self._at += 1

    def _literal(self, end: str, quoting: Quoting) -> None:
        while self._more() and not self._sees(end):
            self._character(quoting, escapes=quoting is Quoting.ANSI)

    def _region(self, region: Region, opening: str, closing: str) -> None:
        start = self._at
        if self._sees("$"):
            self._at += 1
        self._balanced(opening, closing)
        self.regions.append((region, self.text[start : self._at]))

    def _balanced(self, opening: str, closing: str, *, comments: bool = False) -> None:
        self._at += 1
        while self._more() and not self._sees(closing):
            if self._sees(opening):
                self._balanced(opening, closing)
            elif comments and self._sees("#") and self.text[self._at - 1].isspace():
                self._literal("\n", Quoting.COMMENT)
            else:
                self._quoted_piece()
        self._at += 1


def unquoted(word: str) -> str:
    return word.replace("'", "").replace('"', "").replace("\\", "")


def _starts_body(words: list[str], word: str) -> bool:
    """Whether `word` begins a new command though no operator comes before it."""
    if word == "{":
        return words[:1] in (["function"], ["time"], ["coproc"])
    after_loop_head = words[:1] == ["for"] and "in" not in words
    return word in ("do", "then") and (after_loop_head or words[-1:] == ["]]"])


def _track(operator: str, closers: list[str]) -> None:
    """Follow subshells and cases, whose closing parentheses do not end a `$( )`."""
    innermost = closers[-1] if closers else None
    if operator == "(" and innermost != "pattern":
        closers.append("(")
    elif operator == ")" and innermost == "(":
        closers.pop()
    elif operator == ")" and innermost == "pattern":
        closers[-1] = "arm"
    elif operator.startswith((";;", ";&")) and innermost == "arm":
        closers[-1] = "pattern"
