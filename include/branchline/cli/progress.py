"""Says how far a command has come, once it has taken long enough for that to matter."""

import sys
from time import monotonic
from typing import Self

_QUIET_SECONDS = 2


class Progress:
    """On a terminal, one line that is rewritten and then erased. In a log, a line now and then."""

    def __init__(self) -> None:
        self._stream = sys.stderr  # Airflow replaces it while a task runs.
        self._is_terminal = self._stream.isatty()
        self._due = monotonic() + _QUIET_SECONDS
        self._is_showing = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._erase()

    def update(self, text: str) -> None:
        if (now := monotonic()) < self._due:
            return
        self._due = now + (0.1 if self._is_terminal else 10)
        self._erase()
        print(text, end="" if self._is_terminal else "\n", file=self._stream, flush=True)
        self._is_showing = self._is_terminal

    def say(self, text: str) -> None:
        """A line that stays."""
        self._erase()
        print(text, file=self._stream, flush=True)

    def _erase(self) -> None:
        if self._is_showing:
            print("\r\x1b[K", end="", file=self._stream, flush=True)
            self._is_showing = False
