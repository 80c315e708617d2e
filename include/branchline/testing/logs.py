"""Collects everything that is logged or printed during a run."""

import io
import logging
import traceback
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, NoReturn
from unittest.mock import patch

import structlog

_ROUTINE_FIELDS = {
    "timestamp",
    "level",
    "logger",
    "logger_name",
    "filename",
    "lineno",
    "positional_args",
}


@contextmanager
def captured(log: io.StringIO) -> Iterator[None]:
    def write_event(_logger: Any, level: str, event: MutableMapping[str, Any]) -> NoReturn:
        log.write(_line(level, dict(event)))
        raise structlog.DropEvent

    handler = logging.StreamHandler(log)
    handler.setFormatter(logging.Formatter("%(levelname)s %(message)s"))
    # Loggers that are already in use share this list, so it is changed in place.
    processors = structlog.get_config()["processors"]
    original = processors[:]
    processors[:] = [structlog.stdlib.PositionalArgumentsFormatter(), write_event]
    try:
        with (
            patch.object(logging.root, "handlers", [handler]),
            redirect_stdout(log),
            redirect_stderr(log),
        ):
            yield
    finally:
        processors[:] = original


def _line(level: str, event: dict[str, Any]) -> str:
    message, error = event.pop("event", ""), event.pop("exc_info", None)
    fields = "".join(
        f" {key}={value}" for key, value in event.items() if key not in _ROUTINE_FIELDS
    )
    return f"{level.upper()} {message}{fields}\n{_traceback(error)}"


def _traceback(error: Any) -> str:
    if isinstance(error, tuple):
        error = error[1]
    if isinstance(error, BaseException):
        return "".join(traceback.format_exception(error))
    return traceback.format_exc() if error else ""
