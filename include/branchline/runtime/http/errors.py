"""The ways in which a request fails. Their messages hold no secrets."""

from __future__ import annotations

from airflow.providers.common.compat.sdk import AirflowFailException

from branchline.runtime.masking import hide


class TransientError(Exception):
    """A later attempt may succeed, so Airflow uses the task's retries."""

    def __init__(
        self, message: str, *, repeatable: bool = False, retry_after: float | None = None
    ) -> None:
        super().__init__(hide(message))
        self.repeatable = repeatable
        """Whether an idempotent request is worth sending again within the same try."""
        self.retry_after = retry_after


class PermanentError(AirflowFailException):
    """Another attempt would end the same way, so the task fails without retries."""

    def __init__(self, message: str) -> None:
        super().__init__(hide(message))
