"""A task's templates to a request. Each value is escaped for the place that it goes."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field, replace
from datetime import date, time
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, quote, quote_plus, urlencode

from markupsafe import Markup, escape

from branchline.expressions.evaluate import as_text, render, render_outline
from branchline.expressions.shell_syntax import SLOT
from branchline.runtime.http import address
from branchline.runtime.http.errors import PermanentError

if TYPE_CHECKING:
    from collections.abc import Mapping

    from branchline.expressions.evaluate import Names
    from branchline.runtime.http.secrets import Secrets
    from branchline.spec.http import Http


@dataclass(frozen=True)
class Request:
    method: str
    url: str = field(repr=False)
    body: bytes | None = field(default=None, repr=False)
    content_type: str | None = None

    def __str__(self) -> str:
        return f"{self.method} {address.shown(self.url)}"

    def with_json(self, value: Any) -> Request:
        try:
            text = json.dumps(value, ensure_ascii=False, allow_nan=False, default=_as_json)
        except ValueError as error:
            raise PermanentError(f"The body cannot be written as JSON: {error}.") from None
        # Half of a surrogate pair has no UTF-8, but its escape is valid JSON.
        return replace(self, body=text.encode(errors="backslashreplace"))


class Renderer:
    def __init__(self, spec: Http, names: Names, secrets: Secrets) -> None:
        self._spec = spec
        self._names = names
        self._secrets = secrets

    def url(self) -> str:
        """The `url`. A value at its start is taken for a URL, and is not encoded."""
        outline, values = self._outline(self._spec.url or "")
        if outline.startswith(SLOT):
            start = as_text(values[0]).strip()
            values[0] = Markup(start.rstrip("/") if outline.startswith(f"{SLOT}/") else start)
        url = _fill_address(outline, values, "url")
        if not address.is_whole(url):
            raise PermanentError(f"The url {address.shown(url)!r} is not an http or https URL.")
        return url

    def endpoint(self) -> str:
        return _fill_address(*self._outline(self._spec.endpoint or ""), "endpoint")

    def headers(self) -> dict[str, str]:
        values = render(self._spec.headers or {}, self._names)
        return {name: as_text(value) for name, value in values.items() if value is not None}

    def request(self, url: str, own_type: str | None, default_type: str | None) -> Request:
        """The request, given the Content-Type of the task's headers and of the connection's."""
        spec = self._spec
        has_body = (spec.json_, spec.form, spec.body) != (None, None, None)
        method = spec.method or ("POST" if has_body else "GET")
        self._secrets.notice_fields(parse_qsl(url.partition("?")[2]))
        url = address.with_query(url, self._pairs(spec.query or {}))
        if spec.json_ is not None:
            value = render(spec.json_, self._names)
            self._secrets.notice_value(value)
            return Request(method, url, None, own_type or "application/json").with_json(value)
        if spec.form is not None:
            form = urlencode(self._pairs(spec.form)).encode()
            return Request(method, url, form, own_type or "application/x-www-form-urlencoded")
        if spec.body is not None:
            content_type = own_type or default_type or "text/plain; charset=utf-8"
            body = _fill_body(*self._outline(spec.body), content_type.lower())
            return Request(method, url, body.encode(), content_type)
        return Request(method, url)

    def _outline(self, template: str) -> tuple[str, list[Any]]:
        outline, values = render_outline(template, self._names)
        self._secrets.notice_value(values)
        return outline, values

    def _pairs(self, fields: Mapping[str, Any]) -> list[tuple[str, str]]:
        pairs = [
            (name, as_text(item))
            for name, value in render(fields, self._names).items()
            for item in (value if isinstance(value, list) else [value])
            if item is not None
        ]
        self._secrets.notice_fields(pairs)
        return pairs


def _as_json(value: Any) -> str:
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _fill_address(outline: str, values: list[Any], key: str) -> str:
    """Fill a URL or a path so that no value can change which resource it names."""
    # One stray percent sign would make requests encode every other one a second time.
    filled, *pieces = re.sub(r"%(?![0-9a-fA-F]{2})", "%25", outline.strip()).split(SLOT)
    spans = []
    for value, piece in zip(values, pieces, strict=True):
        in_path = "?" not in filled
        if in_path and (value is None or isinstance(value, list | dict)):
            raise PermanentError(f"A value in the {key} is {as_text(value)}, not text or a number.")
        text = _encoded(value, in_host=re.fullmatch(r"(?i)https?://[^/?#]*", filled) is not None)
        if in_path:
            spans.append((len(filled), len(filled) + len(text)))
        filled += text + piece
    path = filled.partition("?")[0]
    for start, end in spans:
        touched = path[path.rfind("/", 0, start) + 1 : end] + path[end:].partition("/")[0]
        segments = touched.lower().replace("%2e", ".").split("/")
        if not touched or "." in segments or ".." in segments:
            what = f"the segment `{touched}`" if touched else "an empty segment"
            raise PermanentError(
                f"A value puts {what} in the {key} `{address.shown(filled)}`, "
                "which would name another resource."
            )
    return filled


def _encoded(value: Any, *, in_host: bool) -> str:
    if isinstance(value, Markup):  # `| safe`
        return str(value)
    text = as_text(value)
    if in_host and not re.fullmatch(r"[\w.:\[\]-]*", text):
        raise PermanentError(f"A value in the host of the url is {text!r}, which is no host name.")
    return text if in_host else quote(text, safe="")


def _fill_body(outline: str, values: list[Any], content_type: str) -> str:
    if outline.strip() == SLOT:
        return outline.replace(SLOT, as_text(values[0]))
    filled, *pieces = outline.split(SLOT)
    parts = [filled]
    in_string = _toggles_quotes(filled)
    for value, piece in zip(values, pieces, strict=True):
        parts += [_escaped(value, content_type, in_string=in_string), piece]
        in_string ^= _toggles_quotes(piece)
    return "".join(parts)


def _toggles_quotes(text: str) -> bool:
    return re.findall(r'\\.|"', text).count('"') % 2 == 1


def _escaped(value: Any, content_type: str, *, in_string: bool) -> str:
    if isinstance(value, Markup):  # `| safe` or `| tojson`
        return str(value)
    if "json" in content_type:
        if in_string:
            return json.dumps(as_text(value), ensure_ascii=False)[1:-1]
        return json.dumps(value, ensure_ascii=False, default=_as_json)
    if "xml" in content_type or "html" in content_type:
        return str(escape(as_text(value)))
    return quote_plus(as_text(value)) if "urlencoded" in content_type else as_text(value)
