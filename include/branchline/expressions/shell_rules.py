"""The places in a bash script where a value would be run, or would not arrive as the same text."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from branchline.expressions.shell_syntax import SLOT, Command, Region, Script, unquoted

if TYPE_CHECKING:
    from collections.abc import Iterator

_ARITHMETIC = "in arithmetic, where bash evaluates it"
_REGIONS = {
    Region.ARITHMETIC: _ARITHMETIC,
    Region.BACKTICKS: "in backticks, where it cannot be quoted safely ($(...) works)",
    Region.EXPANSION: "inside ${...}, where bash may evaluate it",
    Region.LITERAL_DOCUMENT: "in a quoted here-document, where no variable is expanded",
    Region.ESCAPE: "after a backslash, which would escape its quoting",
}

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\[.*?\])?\+?=", re.DOTALL)
_SUBSCRIPT_OR_OFFSET = re.compile(r"\[.*\]|(?<=[\w@*]):[^-=?+].*", re.DOTALL)
_EXPANDED = re.compile(r"\$\{?!?([A-Za-z_]\w*|[\d@*])")
_NUMERIC_TESTS = {"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}
_DECLARATIONS = {"declare", "export", "local", "readonly", "typeset"}
_READERS = {"read", "readarray", "mapfile"}
_EVALUATED_VARIABLES = {"BASH_ENV", "HISTCMD", "OPTIND", "PS4", "RANDOM", "SECONDS", "SRANDOM"}

# Commands that run the command that follows them.
_WRAPPERS = re.compile(
    r"builtin|command|coproc|doas|env|exec|ionice|nice|nohup|setsid|stdbuf|sudo|time|timeout|xargs"
)
# Commands that take any of their arguments for code, or for the name of a variable.
_EVALUATORS = re.compile(
    r"alias|compgen|eval|let|mapfile|parallel|read|readarray|runuser|ssh|su|trap|unset|wait|watch"
)
_SHELLS = r"(?:ba|da|k|z)?sh|\$\{?(?:SHELL|BASH)\}?"
# Commands whose first operand is a program, and whose later ones are data for that program.
_INTERPRETERS = re.compile(rf"{_SHELLS}|source|\.|python[\d.]*|node|perl|php|ruby|[gm]?awk|sed")
_SQL_CLIENTS = re.compile(r"psql|mysql|mariadb|sqlite3")
_CODE_OPTION = re.compile(r"-[a-zA-Z]*[ce]|--(?:command|eval|execute|expression)")
_DATA_OPTIONS = {"awk": ("-v", "-F"), "gawk": ("-v", "-F"), "mawk": ("-v", "-F")}


def hazards(script: Script) -> Iterator[str]:
    """Say where a slot, or a variable filled from one, is used unsafely."""
    data = _Data(script)
    for region, text in script.regions:
        if SLOT in text:
            yield _REGIONS[region]
        elif data.evaluated_in(region, text):
            yield f"in a variable that is used {_REGIONS[region]}"
    for command in script.commands:
        yield from _assignments(command, data)
        if any(
            operator in (">&", "<&") and data.within(to) for operator, to in command.redirections
        ):
            yield "after >&, where bash expands it twice"
        for name, arguments in _invocations(command):
            if data.within(name):
                yield "where the name of a command goes"
            if data.written_to(name):
                yield "in a file that the command then runs"
            yield from _arguments(_program(name), arguments, data)
        yield from _programs(command, data)


class _Data:
    """Knows which words hold data: a slot, or a variable that the script fills from one."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._variables: set[str] = set()
        self.integers = set(_EVALUATED_VARIABLES)
        while found := set(self._filled()) - self._variables:
            self._variables |= found
        self._files = {_program(name) for each in script.commands for name in self._outputs(each)}

    def within(self, text: str) -> bool:
        return SLOT in text or not self._variables.isdisjoint(_EXPANDED.findall(text))

    def named_in(self, text: str) -> bool:
        """In arithmetic, a variable is read without a dollar sign too."""
        names = re.findall(r"(?<![\w#])[A-Za-z_]\w*", text)
        return self.within(text) or not self._variables.isdisjoint(names)

    def evaluated_in(self, region: Region, text: str) -> bool:
        if region is Region.EXPANSION:
            indirect = re.fullmatch(r"\$\{(!\w+|.*@P)\}", text) and self.within(text)
            return bool(indirect) or any(map(self.named_in, _SUBSCRIPT_OR_OFFSET.findall(text)))
        if region is Region.BACKTICKS:
            return self.within(text)
        return region is Region.ARITHMETIC and self.named_in(text)

    def written_to(self, word: str) -> bool:
        """Whether `word` names a file that the script writes data to."""
        return _program(word) in self._files

    def _outputs(self, command: Command) -> Iterator[str]:
        if any(map(self.within, command.words)) or self.feeds(command):
            yield from (word for way, word in command.redirections if way in (">", ">>", ">|"))
            if command.words[:1] == ["tee"]:
                yield from command.words[1:]

    def feeds(self, command: Command) -> bool:
        """Whether data may reach the command's standard input."""
        script, piped_at = self._script, command.piped_at
        if piped_at is not None and SLOT in script.text[:piped_at]:
            return True
        # The here-document of `cat <<EOF | sh` comes after the pipe.
        sources = [command] if piped_at is None else script.commands
        return any(
            "<" in way and self.within(text) for c in sources for way, text in c.redirections
        )

    def _filled(self) -> Iterator[str]:
        functions = re.findall(r"([\w-]+)\s*\(\s*\)|function\s+([\w-]+)", self._script.text)
        take_positionals = {"set", *("".join(names) for names in functions)}
        for command in self._script.commands:
            words = command.words
            for word in filter(self.within, words):
                if assignment := _ASSIGNMENT.match(unquoted(word)):
                    yield assignment[1]
            for name, arguments in _invocations(command):
                given_data = any(map(self.within, arguments))
                if name in _READERS:
                    yield from ("REPLY", "MAPFILE", *filter(str.isidentifier, arguments))
                elif name in _DECLARATIONS and _has_flag(arguments, "in"):
                    self.integers.update(word.partition("=")[0] for word in arguments)
                elif given_data and name in ("for", "select"):
                    yield arguments[0]
                elif given_data and name == "printf" and arguments[0] == "-v":
                    yield arguments[1]
                elif given_data and name in take_positionals:
                    yield from "123456789@*"


def _invocations(command: Command) -> Iterator[tuple[str, list[str]]]:
    """Each word that may name the command, behind any wrappers, with the words after it."""
    wrapped = after_option = False
    for index, word in enumerate(command.words):
        option = wrapped and word.startswith("-") and SLOT not in word
        if not (option or _ASSIGNMENT.match(word) or (wrapped and word[0].isdigit())):
            yield word, command.words[index + 1 :]
            if _WRAPPERS.fullmatch(_program(word)):
                wrapped = True
            elif not after_option:  # In `sudo -u bob ls`, the search goes on after bob.
                return
        after_option = option


def _assignments(command: Command, data: _Data) -> Iterator[str]:
    for word in command.words:
        if not (assignment := _ASSIGNMENT.match(word)):
            continue
        value = word[assignment.end() :]
        subscripts = re.findall(r"\[(.*?)\]\+?=", value) if value.startswith("(") else []
        if any(map(data.named_in, [assignment[2] or "", *subscripts])):
            yield "in an array subscript, where bash evaluates it"
        if assignment[1] in data.integers and data.named_in(value):
            yield f"in {assignment[1]}, a variable whose value bash evaluates"


def _arguments(name: str, arguments: list[str], data: _Data) -> Iterator[str]:
    if name == "read":  # Its options take data; only its operands are names.
        arguments = [word for before, word in pairwise(["", *arguments]) if before != "-p"]
    if _EVALUATORS.fullmatch(name):
        if any(map(data.named_in if name == "let" else data.within, arguments)):
            yield f"in the arguments of {name}, which evaluates them"
    elif name in _DECLARATIONS:
        yield from _declaration(name, arguments, data)
    elif name == "printf":
        options = 2 if arguments[:1] == ["-v"] else int(arguments[:1] == ["--"])
        if any(map(data.within, arguments[: options + 1])):
            yield "in the format of printf (use %s, and pass it as an argument)"
    elif name in ("[[", "[", "test"):
        yield from _test(name, arguments, data)
    elif name == "find":
        for before, word in pairwise(arguments):
            if before in ("-exec", "-execdir") and data.within(word):
                yield "where the name of a command goes"


def _declaration(name: str, arguments: list[str], data: _Data) -> Iterator[str]:
    for word in filter(data.within, arguments):
        # With -a, bash parses a plain value as the text of an array.
        parsed = _has_flag(arguments, "aA") and not re.match(r"\w+\+?=\(", word)
        if parsed or not _ASSIGNMENT.match(unquoted(word)):
            yield f"where {name} expects a name or an array"


def _test(name: str, arguments: list[str], data: _Data) -> Iterator[str]:
    for left, right in pairwise(arguments):
        # `[ A B ]` becomes `[ -v B ]` if A is data.
        if data.within(right) and (left in ("-v", "-R") or (name != "[[" and data.within(left))):
            yield f"where {name} may take it for the name of a variable"
        if name != "[[" and any(
            word.startswith("$") and data.within(word) for word in (left, right)
        ):
            yield f"in an unquoted expansion, which {name} may split into options"
        compared = right if left in _NUMERIC_TESTS else left if right in _NUMERIC_TESTS else ""
        if name == "[[" and data.named_in(compared):
            yield "in a numeric [[ ]] test, where bash evaluates it ([ ] works)"


def _programs(command: Command, data: _Data) -> Iterator[str]:
    """Data in the program that another interpreter is given, by argument or on its input."""
    invoked = {len(command.words) - len(rest) - 1 for _, rest in _invocations(command)}
    by_xargs = "xargs" in map(_program, command.words) and data.feeds(command)
    for index, word in enumerate(command.words):
        name, arguments = _program(word), command.words[index + 1 :]
        # `docker exec app sh -c ...` runs a shell too, though it does not start with one.
        if not (index in invoked or any(map(_CODE_OPTION.fullmatch, arguments[:2]))):
            continue
        if _INTERPRETERS.fullmatch(name):
            code, complete = _code(name, arguments)
            replaced = by_xargs and any(word.startswith(("-I", "-i")) for word in command.words)
            if any(map(data.within, code)) or replaced or (not complete and data.feeds(command)):
                yield f"in the code that {name} runs"
            if complete and data.written_to(code[-1]):
                yield f"in a file that {name} then runs"
        elif _SQL_CLIENTS.fullmatch(name):
            code = [after for before, after in pairwise(arguments) if _CODE_OPTION.match(before)]
            if name == "sqlite3":
                code = arguments[1:]
            if any(map(data.within, code)) or (not code and data.feeds(command)):
                yield f"in the SQL that {name} runs (a `sql` task binds its values)"
        elif index in invoked and name in ("ssh", "su", "at") and data.feeds(command):
            yield f"in the input of {name}, which may run it"


def _code(name: str, arguments: list[str]) -> tuple[list[str], bool]:
    """The arguments that make up an interpreter's program, and whether they hold all of it."""
    data_options = _DATA_OPTIONS.get(name, ())
    # sed takes more than one script.
    code = [word for flag, word in pairwise(arguments) if (name, flag) == ("sed", "-e")]
    for before, word in pairwise(["", *arguments]):
        # The empty word is that of `sed -i '' SCRIPT`.
        if before in data_options or word.startswith(data_options) or not unquoted(word):
            continue
        code.append(word)
        if word in ("-", "/dev/stdin") or (word == "-s" and re.fullmatch(_SHELLS, name)):
            break
        if not word.startswith(("-", "+")) and not re.fullmatch(r"[-+][a-z]*o|-[WX]", before):
            return code, True
    return code, False


def _program(word: str) -> str:
    return unquoted(word).rpartition("/")[2]


def _has_flag(arguments: list[str], letters: str) -> bool:
    return any(re.fullmatch(rf"-\w*[{letters}]\w*", word) for word in arguments)
