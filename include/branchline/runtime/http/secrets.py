"""The secrets that one task sends, which a server may echo in its reply."""

from __future__ import annotations

import json
import logging
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, quote_plus

from branchline.runtime import masking

if TYPE_CHECKING:
    from collections.abc import Iterable

log = logging.getLogger(__name__)


class Secrets:
    def __init__(self) -> None:
        self._sent: set[str] = set()

    def add(self, secret: str) -> None:
        masking.register(secret)
        # A password such as "admin" or "postgres" is also an ordinary word in data.
        if len(secret) >= (16 if secret.isalpha() or secret.isdigit() else 8):
            self._sent |= {secret, quote(secret, safe=""), quote_plus(secret)}

    def notice(self, fields: Iterable[tuple[str, str]]) -> None:
        """Add the values that are secret by their name, or that Airflow knows to be secret."""
        for name, value in fields:
            if masking.has_secret_name(name) or masking.holds_secret(value):
                self.add(value)
                if name.lower().endswith("authorization"):
                    self.add(value.rpartition(" ")[2])

    def removed_from(self, result: Any) -> Any:
        """`result` with stars in place of any of these secrets."""
        stored = json.dumps(result) if self._sent else ""
        echoed = [secret for secret in self._sent if json.dumps(secret)[1:-1] in stored]
        if not echoed:
            return result
        log.warning("The reply repeats a secret of the request. The result has *** in its place.")
        return _replace(result, sorted(echoed, key=len, reverse=True))


def _replace(value: Any, secrets: list[str]) -> Any:
    if isinstance(value, dict):
        return {_replace(key, secrets): _replace(item, secrets) for key, item in value.items()}
    if isinstance(value, list):
        return [_replace(item, secrets) for item in value]
    if isinstance(value, str):
        for secret in secrets:
            value = value.replace(secret, masking.HIDDEN)
    return value
