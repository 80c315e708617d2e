"""The secrets that one task sends, which a server may echo in its reply."""

from __future__ import annotations

import json
import logging
import re
from typing import TYPE_CHECKING, Any

from branchline.runtime import masking

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

log = logging.getLogger(__name__)

# Narrower than for headers: in a query, `key` and `page_token` are often plain data.
_CREDENTIAL_FIELD = re.compile(r"api[-_]?key|access[-_]?token|passw|secret", re.IGNORECASE)


class Secrets:
    def __init__(self) -> None:
        self._sent: set[str] = set()

    def add(self, secret: str) -> None:
        masking.register(secret)
        # A password such as "admin" or "postgres" is also an ordinary word in data.
        if len(secret) >= (16 if secret.isalpha() or secret.isdigit() else 8):
            self._sent |= masking.spellings(secret)

    def notice_value(self, value: Any) -> None:
        """Add what Airflow knows to be secret in `value`, such as a password or a Variable."""
        if isinstance(value, str):
            for secret in masking.secrets_in(value):
                self.add(secret)
        elif isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                self.notice_value(item)

    def notice_fields(self, fields: Iterable[tuple[str, str]]) -> None:
        for name, value in fields:
            self.notice_value(value)
            if _CREDENTIAL_FIELD.search(name):
                self.add(value)

    def notice_headers(self, headers: Mapping[str, str]) -> None:
        for name, value in headers.items():
            self.notice_value(value)
            if masking.has_secret_name(name):
                # Without the "Bearer" of "Bearer abc".
                self.add(value.rpartition(" ")[2] if "authorization" in name.lower() else value)

    def removed_from(self, result: Any) -> Any:
        """`result` with stars in place of any of these secrets."""
        stored = json.dumps(result, default=str) if self._sent else ""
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
