"""Ends a run that takes too long, and says where it was."""

import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

from branchline.testing.result import Run

# Airflow's execution_timeout owns SIGALRM.
_SIGNAL = signal.SIGUSR2
_PACKAGE = str(Path(__file__).parents[1])


class RunTimeoutError(Exception):
    """A run outlasted its time limit."""

    def __init__(self, message: str, run: Run) -> None:
        super().__init__(message)
        self.run = run
        """The run as far as it got."""


class Interrupt(BaseException):
    """Leaves the running task and `dag.test()`, both of which swallow any `Exception`."""


class Watchdog:
    def __init__(self, seconds: float | None) -> None:
        self.seconds = seconds
        self.expired = False
        self.task_id: str | None = None
        """The task that is running, which may be interrupted."""
        self.place = ""

    def check(self) -> None:
        if self.expired:
            raise Interrupt

    @contextmanager
    def watching(self) -> Iterator[None]:
        if self.seconds is None or threading.current_thread() is not threading.main_thread():
            yield
            return
        done = threading.Event()
        thread = threading.Thread(
            target=self._bark, args=(done, threading.get_ident()), daemon=True
        )
        previous = signal.signal(_SIGNAL, self._interrupt)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
            signal.signal(_SIGNAL, previous)

    def _bark(self, done: threading.Event, target: int) -> None:
        wait = self.seconds
        while not done.wait(wait):
            signal.pthread_kill(target, _SIGNAL)
            wait = 1

    def _interrupt(self, _signal: int, frame: FrameType | None) -> None:
        was_expired, self.expired = self.expired, True
        # Between tasks, the run gets a second to stop by itself.
        if self.task_id is not None or was_expired:
            task = f"in task '{self.task_id}'" if self.task_id else "between tasks"
            self.place = self.place or f"{task}{_line_of(frame)}"
            raise Interrupt


def _line_of(frame: FrameType | None) -> str:
    """The innermost line of the user's own code, if the task was in any."""
    for each in reversed(traceback.extract_stack(frame)):
        if each.name == "run_dag":
            break
        if not any(part in each.filename for part in ("/lib/python", _PACKAGE, "<")):
            return f", at {each.filename}:{each.lineno}: {each.line}"
    return ""
