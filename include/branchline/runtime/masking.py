"""Keep secrets out of messages.

Airflow's masker is the one register of secrets. A worker applies it to its logs, but `dag.test()`
does not, so every message that could hold a secret goes through `hide` before it is logged.
"""

from __future__ import annotations

import json
import re
from html import escape
from urllib.parse import quote, quote_plus

from airflow.providers.common.compat.sdk import mask_secret, redact

HIDDEN = "***"
_GAP = "\0gap\0"

_SECRET_NAME = re.compile(
    r"authorization|cookie|credential|passw|secret|signature|token"
    r"|(?:api|access|app|auth|client|functions|private|subscription)[-_]?key"
    r"|^(?:x-)?(?:auth|jwt|key|pwd|sig)$",
    re.IGNORECASE,
)
_HARMLESS_TOKEN = re.compile(
    r"(?:continuation|idempotency|next|page|sync)[-_]?token", re.IGNORECASE
)


def has_secret_name(name: str) -> bool:
    """Whether a header, query parameter or field of this name usually holds a secret."""
    return bool(_SECRET_NAME.search(name)) and not _HARMLESS_TOKEN.search(name)


def secrets_in(text: str) -> set[str]:
    """The known secrets that `text` holds. The masker only hides them, so they are what differs."""
    hidden = str(redact(text, replacement=_GAP))
    if hidden == text:
        return set()
    match = re.fullmatch("(.+?)".join(map(re.escape, hidden.split(_GAP))), text, re.DOTALL)
    return set(match.groups()) if match else set()


def spellings(secret: str) -> set[str]:
    """`secret` as it is, and as URLs, JSON strings and pages spell it."""
    in_json = {json.dumps(secret, ensure_ascii=only_ascii)[1:-1] for only_ascii in (True, False)}
    in_url = {quote(secret), quote(secret, safe=""), quote_plus(secret)}
    return {secret, escape(secret), *in_url, *in_json, *(s.replace("/", r"\/") for s in in_json)}


def register(secret: str) -> None:
    """Hide `secret` from now on."""
    for spelling in spellings(secret):
        mask_secret(spelling)


def hide(text: str) -> str:
    """Replace every known secret in `text` with stars."""
    return str(redact(text))
