"""What a `bash` task runs: the author's text as the command, and every value in its environment."""

import logging
from dataclasses import dataclass

from airflow.providers.common.compat.sdk import AirflowFailException

from branchline.expressions import shell
from branchline.expressions.evaluate import as_text, render_outline
from branchline.runtime.masking import hide
from branchline.runtime.scope import Scope
from branchline.spec.bash import Bash

log = logging.getLogger(__name__)

# Linux takes 128 KiB for a variable's name and value together.
_MAX_VALUE_BYTES = 130_000
_LOGGED_LENGTH = 200


@dataclass(frozen=True)
class Invocation:
    command: str
    variables: dict[str, str]
    cwd: str | None


def prepare(spec: Bash, scope: Scope) -> Invocation:
    outline, values = render_outline(spec.command, scope.names)
    placed = {shell.variable(index): as_text(value) for index, value in enumerate(values)}
    env = scope.render(spec.env or {})
    variables = {name: as_text(value) for name, value in env.items() if value is not None} | placed
    for name, value in variables.items():
        if "\0" in value or len(value.encode()) > _MAX_VALUE_BYTES:
            raise AirflowFailException(
                f"{name} cannot be passed to bash: a value is at most {_MAX_VALUE_BYTES:,} bytes, "
                "with no NUL character. A `python` task has no such limit."
            )
    for name, value in placed.items():
        log.info("%s=%r", name, hide(value)[:_LOGGED_LENGTH])
    cwd = str(scope.setting.repo / scope.text(spec.cwd)) if spec.cwd else None
    return Invocation(shell.bind(outline), variables, cwd)
