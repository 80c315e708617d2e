"""Reading every page. It returns all the items or fails: never a part of them."""

from __future__ import annotations

import json
import logging
import time
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qs, urlsplit

from branchline.expressions.evaluate import as_text
from branchline.runtime.http import address
from branchline.runtime.http.errors import PermanentError

if TYPE_CHECKING:
    from collections.abc import Callable

    from branchline.runtime.http.client import Client
    from branchline.runtime.http.inspection import Inspection
    from branchline.runtime.http.render import Request
    from branchline.spec.http import Paginate

log = logging.getLogger(__name__)

_PROGRESS_SECONDS = 10


class Pager:
    def __init__(
        self, spec: Paginate, client: Client, fetch: Callable[[Request], Inspection]
    ) -> None:
        self._spec = spec
        self._client = client
        self._fetch = fetch
        self._counter = spec.page or spec.offset
        """The parameter that counts pages or items, when paging that way."""
        self._position = 0
        self._seen: set[str] = set()

    def read(self, first: Request) -> dict[str, Any]:
        request = self._start(first)
        items: list[Any] = []
        report_at = time.monotonic() + _PROGRESS_SECONDS
        for number in count(1):
            page = self._fetch(request)
            self._client.transport.kept += len(page.reply.response.content)
            found = self._items(page)
            items += found
            following = self._following(request, page, found)
            if following is None:
                break
            # Counted paging needs one request more, to see the empty page.
            if number >= self._spec.max_pages + bool(self._counter):
                raise PermanentError(
                    f"{first} has more than max_pages ({self._spec.max_pages}) pages. "
                    "Raise max_pages, or ask for larger pages."
                )
            if time.monotonic() > report_at:
                log.info("%d items from %d pages so far", len(items), number)
                report_at += _PROGRESS_SECONDS
            request = following
        log.info("Read %d items from %d page(s)", len(items), number)
        return page.reply.head() | {"items": items, "pages": number}

    def _start(self, request: Request) -> Request:
        if not self._counter:
            return request
        written = self._written(request, self._counter)
        if written is None:
            self._position = 1 if self._spec.page else 0
        elif str(written).isdecimal():
            self._position = int(written)
        else:
            raise PermanentError(f"`{self._counter}` starts at {written!r}, which is no count.")
        return self._with(request, self._counter, self._position)

    def _items(self, page: Inspection) -> list[Any]:
        items = None if page.reply.status == 204 else page.value(self._spec.items)
        if items is None or isinstance(items, list):
            return items or []
        raise PermanentError(f"`{self._spec.items}` is not a list. {page.reply.describe()}")

    def _following(self, request: Request, page: Inspection, found: list[Any]) -> Request | None:
        spec = self._spec
        if self._counter:
            self._position += 1 if spec.page else len(found)
            return self._with(request, self._counter, self._position) if found else None
        source = spec.cursor.from_ if spec.cursor else spec.next_url or ""
        marker = page.optional_value(source)
        if marker is None or marker is False or marker in ("", [], {}):
            log.info("`%s` is missing or empty, so this page is the last", source)
            return None
        if spec.cursor:
            following = self._with(request, spec.cursor.param, marker)
            identity = as_text(marker)
        else:
            # A relative link is relative to where any redirects ended.
            here = replace(request, url=page.reply.response.url)
            following = self._client.follow(here, as_text(marker))
            identity = following.url
        if identity in self._seen:
            raise PermanentError(
                f"`{source}` leads to a page that was already read, so the paging would never "
                f"end. {page.reply.summary()}."
            )
        self._seen.add(identity)
        return following

    def _written(self, request: Request, name: str) -> Any:
        if self._spec.send_in == "json":
            return _json_body(request).get(name)
        return parse_qs(urlsplit(request.url).query).get(name, [None])[0]

    def _with(self, request: Request, name: str, value: Any) -> Request:
        if self._spec.send_in == "json":
            return request.with_json(_json_body(request) | {name: value})
        return replace(request, url=address.with_query(request.url, [(name, as_text(value))]))


def _json_body(request: Request) -> dict[str, Any]:
    body = json.loads(request.body or "null")
    if not isinstance(body, dict):
        raise PermanentError("`send_in: json` needs a `json` body that is a mapping.")
    return body
