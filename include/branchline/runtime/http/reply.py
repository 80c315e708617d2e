"""A reply, as expressions see it, as it is stored and as messages describe it."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from branchline.runtime.http.address import shown
from branchline.runtime.http.errors import PermanentError, TransientError
from branchline.runtime.masking import hide

if TYPE_CHECKING:
    from collections.abc import Container

    from requests import Response

_EXCERPT_LENGTH = 300
_REPEATABLE = {429, 502, 503, 504}
_LINK = re.compile(r"<([^<>]*)>[^<]*?;\s*rel\s*=\s*[\"']?([^\"';,]*)", re.IGNORECASE)
_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w.:-]+)", re.IGNORECASE)


class Reply:
    def __init__(self, response: Response) -> None:
        self.response = response
        self.status = response.status_code
        self.content_type = response.headers.get("content-type", "")
        # Left alone, requests reads text with no charset as Latin-1.
        charset = _CHARSET.search(self.content_type)
        response.encoding = charset[1] if charset else "utf-8-sig"
        self.text = response.text.removeprefix("\ufeff")
        self._body = self._parse()

    def _parse(self) -> dict[str, Any]:
        if not self.text:
            return {"json": None, "text": ""}
        declared = "json" in self.content_type.lower()
        if declared or self.text.lstrip().startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                # NaN and Infinity are not JSON, and a database refuses to store them as numbers.
                value = json.loads(self.text, parse_constant=str)
                return {"json": value} if declared else {"json": value, "text": self.text}
        return {} if "\0" in self.text else {"text": self.text}  # A binary body is not kept.

    def head(self) -> dict[str, Any]:
        headers = dict(self.response.headers.lower_items())
        headers.pop("set-cookie", None)
        return {"status": self.status, "headers": headers}

    def result(self) -> dict[str, Any]:
        """What later tasks read as `tasks.ID`."""
        return self.head() | self._body

    def names(self) -> dict[str, Any]:
        """What the task's own expressions read as `response`."""
        return self.result() | {"text": self.text, "links": self._links()}

    def _links(self) -> dict[str, str]:
        # `Response.links` cuts a URL at its first semicolon.
        return {
            relation.lower(): url
            for url, relations in _LINK.findall(self.response.headers.get("link", ""))
            for relation in relations.split()
        }

    def retry_after(self) -> float | None:
        """The seconds that the server asks to be left alone for, if it says so readably."""
        with suppress(KeyError, InvalidHeader, ValueError, OverflowError):
            return Retry().parse_retry_after(self.response.headers["retry-after"])
        return None

    def failure(self, retry_status: Container[int] = (), prefix: str = "") -> Exception:
        """The error for a reply whose status is not a wanted one."""
        message = prefix + self.describe()
        if self.status in (408, 429) or self.status >= 500 or self.status in retry_status:
            repeatable = self.status in _REPEATABLE
            return TransientError(message, repeatable=repeatable, retry_after=self.retry_after())
        return PermanentError(message)

    def summary(self) -> str:
        response = self.response
        status = f"{self.status} {response.reason or ''}".strip()
        return f"{response.request.method} {shown(response.url)} returned {status}"

    def describe(self) -> str:
        """The summary and the start of the body."""
        if not self.text:
            return f"{self.summary()} with no body"
        if "\0" in self.text:
            return f"{self.summary()} with a binary body"
        # Hidden before it is cut, or the first half of a secret would show.
        start = " ".join(hide(self.text)[: _EXCERPT_LENGTH * 4].split())
        excerpt = start[:_EXCERPT_LENGTH] + ("..." if len(start) > _EXCERPT_LENGTH else "")
        kind = self.content_type.partition(";")[0] or "no content type"
        return f"{self.summary()} ({kind}): {excerpt}"
