"""Lets SIGTERM end a process that runs tasks, as `timeout` and a cancelled CI job expect.

Airflow gives each task a handler that only calls `on_kill`, and never takes it away: a worker's
supervisor would follow up with SIGKILL.
"""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def own_handler_kept() -> Iterator[Callable[[], None]]:
    """Gives a function to call as a task starts, after which SIGTERM reaches both handlers."""
    own = signal.getsignal(signal.SIGTERM)

    def chain() -> None:
        of_task = signal.getsignal(signal.SIGTERM)
        if of_task is own or not callable(of_task):
            return

        def both(number: int, frame: FrameType | None) -> None:
            signal.signal(number, own)
            try:
                of_task(number, frame)
            finally:
                signal.raise_signal(number)

        signal.signal(signal.SIGTERM, both)

    try:
        yield chain
    finally:
        if signal.getsignal(signal.SIGTERM) is not own:
            signal.signal(signal.SIGTERM, own)
