"""The `bash` kind."""

import codecs
import re
from contextlib import suppress
from typing import Annotated

from jinja2 import TemplateSyntaxError
from pydantic import AfterValidator, Field

from branchline.expressions import shell
from branchline.expressions.syntax import Template
from branchline.spec.base import Kind, Mistake
from branchline.spec.scalars import OneOrMore, Templated, Text


def _safe(command: str) -> str:
    if not command.strip():
        raise Mistake("the command is empty")
    if isinstance(command, Template):
        try:
            with suppress(TemplateSyntaxError):  # It is reported with every other template's.
                shell.check(command)
        except shell.UnsafeCommandError as error:
            value = re.search(r"\{\{.*?\}\}", command)
            raise Mistake(
                f"{error}; pass the value in `env`, and have the command check and use it: "
                f'`bash: {{env: {{VALUE: "{value[0] if value else "..."}"}}, '
                """command: '... "$VALUE" ...'}`""",
                "unsafe-command",
            ) from None
    return command


def _variable_name(name: str) -> str:
    if not re.fullmatch(r"[^=\s{}\0]+", name):
        raise Mistake(f"`{name}` is not the name of an environment variable")
    return name


def _encoding(name: str) -> str:
    try:
        codecs.lookup(name)
    except (LookupError, ValueError):
        raise Mistake(f"`{name}` is not an encoding, like utf-8") from None
    return name


class Bash(Kind):
    """Run a shell command. Its result is the last line that it prints."""

    command: Annotated[Templated, AfterValidator(_safe)]
    """The command. Each `{{ }}` reaches it as text, and never as shell code."""
    env: dict[Annotated[Text, AfterValidator(_variable_name)], Templated | None] | None = None
    """Environment variables. One that is null is left out."""
    append_env: bool = True
    """Keep the worker's own environment beside `env`."""
    cwd: Templated | None = None
    """The folder to run in, relative to the repo. A new temporary folder by default."""
    skip_on_exit_code: OneOrMore[Annotated[int, Field(ge=0, le=255)]] = (99,)
    """Exit codes that skip the task. `[]` for none."""
    output_encoding: Annotated[Text, AfterValidator(_encoding)] = "utf-8"
    """The encoding of what the command prints."""

    @property
    def can_skip_itself(self) -> bool:
        return bool(self.skip_on_exit_code)
