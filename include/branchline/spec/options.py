"""Airflow's own task arguments, which go on a task or in `defaults`."""

from typing import Literal

from pydantic import NonNegativeInt, PositiveInt

from branchline.spec.base import Model
from branchline.spec.scalars import Duration, Text

TriggerRule = Literal[
    "all_success",
    "all_failed",
    "all_done",
    "all_done_min_one_success",
    "all_done_setup_success",
    "all_skipped",
    "one_success",
    "one_failed",
    "one_done",
    "none_failed",
    "none_failed_min_one_success",
    "none_skipped",
    "always",
]


class TaskOptions(Model):
    """Arguments of Airflow's `BaseOperator`, under their own names."""

    owner: Text | None = None
    """Who owns the task."""
    retries: NonNegativeInt | None = None
    """How many more tries follow a failed one."""
    retry_delay: Duration | None = None
    """The wait between tries."""
    execution_timeout: Duration | None = None
    """The longest that one try may take."""
    queue: Text | None = None
    """The executor's queue."""
    pool: Text | None = None
    """The pool that limits how many such tasks run at once."""
    pool_slots: PositiveInt | None = None
    """How many of the pool's slots the task takes."""

    @property
    def runs_hooks(self) -> bool:
        """Whether users' code runs around the task, and so can fail it or skip it."""
        return False
