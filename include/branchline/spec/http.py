"""The `http` kind."""

import re
from datetime import timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ByteSize,
    Field,
    PlainValidator,
    Tag,
    TypeAdapter,
    model_validator,
)

from branchline.expressions.syntax import as_template
from branchline.source.tree import BOOLEANS, Unquoted
from branchline.spec.base import Kind, Mistake, Model, by_shape, shown
from branchline.spec.scalars import Data, Duration, Expr, ImportPath, Templated, Text

HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
WHOLE_URL = re.compile(r"https?://[^/?#]", re.IGNORECASE)

_BODIES = ("json", "form", "body")
_PAGING_STYLES = ("cursor", "next_url", "page", "offset")


def _field(value: Any) -> Any:
    """A value of a query or form. It stays as typed: `1.10` is not the number 1.1."""
    if isinstance(value, list):
        return [_field(item) for item in value]
    if isinstance(value, dict):
        raise Mistake("a query or form value is text or a list; a mapping goes in `json`")
    if isinstance(value, Unquoted) and value in BOOLEANS:
        return value.value
    return None if value is None else as_template(str(value))


def _statuses(value: Any) -> frozenset[int]:
    statuses: set[int] = set()
    for status in value if isinstance(value, list) else [value]:
        text = str(status).lower()
        if not re.fullmatch(r"[1-5](\d\d|xx)", text):
            raise Mistake(f"`{status}` is not an HTTP status, like 404, or a class, like 2xx")
        statuses.update(range(int(text.replace("x", "0")), int(text.replace("x", "9")) + 1))
    return frozenset(statuses)


def _size(value: Any) -> int:
    try:
        return int(TypeAdapter(ByteSize).validate_python(str(value)))
    except ValueError:
        raise Mistake(f"`{value}` is not a size, like 500KB or 50MB") from None


def _above_zero(duration: timedelta) -> timedelta:
    if not duration:
        raise Mistake("this duration must be more than zero", "bad-duration")
    return duration


_Scalar = str | float | bool | None
Fields = dict[Text, Annotated[Any, PlainValidator(_field, _Scalar | list[_Scalar])]]
Statuses = Annotated[frozenset[int], PlainValidator(_statuses, int | str | list[int | str])]
Size = Annotated[int, PlainValidator(_size, int | str)]
Wait = Annotated[Duration, AfterValidator(_above_zero)]
Method = Annotated[
    Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"],
    BeforeValidator(lambda method: method.upper() if isinstance(method, str) else method),
]


class Cursor(Model):
    """A value in each page that asks for the next one."""

    param: Text
    """The parameter that sends it."""
    from_: Expr
    """Where it is in `response`. Missing, null or empty, it ends the paging."""


class Paginate(Model):
    """Read every page. The result's `items` holds every item, in order."""

    items: Expr
    """The list of items in `response`."""
    cursor: Cursor | None = None
    """Page by a cursor."""
    next_url: Expr | None = None
    """Page by the URL that this gives, such as `response.links.next` for a `Link` header."""
    page: Text | None = None
    """Page by number, in this parameter: from its written value, or 1, to an empty page."""
    offset: Text | None = None
    """Page by offset, in this parameter: from its written value, or 0, to an empty page."""
    send_in: Literal["query", "json"] = "query"
    """Where the cursor, page number or offset is sent."""
    max_pages: int = Field(1000, ge=1)
    """With more pages than this, the task fails."""

    @model_validator(mode="after")
    def _has_one_style(self) -> Self:
        styles = [name for name in _PAGING_STYLES if getattr(self, name) is not None]
        if len(styles) != 1:
            message = "`paginate` has exactly one of `cursor`, `next_url`, `page` and `offset`"
            raise Mistake(message, "bad-http", at=styles[-1] if styles else None)
        return self


class CheckFunction(Model):
    """A check written in Python."""

    python: ImportPath
    """Gets the `requests.Response`, and Airflow's context by name. It returns true or false."""


class Http(Kind):
    """Send an HTTP request. Its result has `status`, `headers`, and `json` or `text`."""

    conn_id: Templated | None = None
    """The connection that gives the host and the credentials."""
    endpoint: Templated | None = None
    """The path, below the connection's own. Values placed in it are percent-encoded."""
    url: Templated | None = None
    """A whole URL, in place of `conn_id` and `endpoint`."""
    method: Method | None = None
    """GET by default, or POST when there is a body."""
    query: Fields | None = None
    """Query parameters. A list repeats the parameter, and null leaves it out."""
    headers: dict[Text, Templated | None] | None = None
    """Request headers, added to those in the connection's extra."""
    # pydantic's models have a method called `json`.
    json_: Data = None
    """A body, serialised as JSON after its templates are rendered."""
    form: Fields | None = None
    """A body of form fields."""
    body: Templated | None = None
    """A body of text. Values placed in it are escaped to suit its `Content-Type`."""
    auth: Literal["basic", "bearer", "oauth2", "none"] | None = None
    """How the connection's login and password are sent. With a login, `basic` by default."""
    timeout: Wait | None = None
    """For a request, its redirects and its whole reply. The connection's, or 60s, by default."""
    ok_status: Statuses | None = None
    """The statuses that count as success. `2xx` by default."""
    retry_status: Statuses | None = None
    """Statuses that use the task's retries, beside 408, 429 and 5xx. Others fail at once."""
    max_response_size: Size = 20_000_000
    """The most bytes to accept, after decompression and over all pages."""
    response_check: (
        Annotated[
            Annotated[CheckFunction, Tag("<mapping>")] | Annotated[Expr, Tag("<other>")], by_shape()
        ]
        | None
    ) = None
    """A condition on `response`, or `{python: function}`. A failed check uses the retries."""
    log_response: bool = False
    """Write the reply's body to the task's log."""
    select: Expr | None = None
    """Keep only this part of `response` as the result."""
    until: Expr | None = None
    """Poll until this condition on `response` is true."""
    poll_interval: Wait = timedelta(seconds=30)
    """The time between polls. No worker slot is held in between."""
    poll_timeout: Wait = timedelta(hours=1)
    """How long to poll before the task fails."""
    paginate: Paginate | None = None
    """Read every page."""

    @property
    def can_skip_itself(self) -> bool:
        return isinstance(self.response_check, CheckFunction)

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if self.url is None and self.conn_id is None:
            raise Mistake("`http` needs a `conn_id`, or a whole `url`", "bad-http")
        if self.url is None:
            if WHOLE_URL.match(self.endpoint or ""):
                message = "`endpoint` is a path below the connection; a whole URL goes in `url`"
                raise Mistake(message, "bad-http", at="endpoint")
            return self
        self._refuse(("conn_id", "endpoint"), "does not go with `url`, which is a whole address")
        if self.auth in ("bearer", "oauth2"):
            self._refuse(("auth",), "takes its secret from a connection, so it needs `conn_id`")
        if not (WHOLE_URL.match(self.url) or self.url.startswith(("{{", "{%"))):
            message = f"`url` starts with http:// or https://, and {shown(self.url)} does not"
            raise Mistake(message, "bad-http", at="url")
        return self

    @model_validator(mode="after")
    def _keys_go_together(self) -> Self:
        if bodies := list(filter(self._has, _BODIES)):
            self._refuse(bodies[1:], f"does not go with `{bodies[0]}`: a request has one body")
        if isinstance(self.json_, str) and re.match(r'\s*[\[{]\s*\{?\s*"', self.json_):
            self._refuse(("json",), "would send this as one string; write it without the quotes")
        if self.until is None:
            self._refuse(("poll_interval", "poll_timeout"), "means nothing without `until`")
        else:
            self._refuse(("paginate",), "does not go with `until`; poll in a task of its own")
        if self.paginate and self.paginate.send_in == "json" and self.json_ is None:
            self._refuse(("paginate",), "has `send_in: json`, so the request needs a `json` body")
        return self

    @model_validator(mode="after")
    def _headers_can_be_sent(self) -> Self:
        for name, value in (self.headers or {}).items():
            if not HEADER_NAME.fullmatch(name):
                raise Mistake(f"`{name}` is not a valid header name", "bad-http", at="headers")
            if CONTROL_CHARACTER.search(re.sub(r"(?s)\{\{.*?\}\}|\{%.*?%\}", "", value or "")):
                message = f"the header `{name}` holds a newline; `>-` folds text without one"
                raise Mistake(message, "bad-http", at="headers")
        return self

    def _has(self, key: str) -> bool:
        name = "json_" if key == "json" else key
        return name in self.__pydantic_fields_set__ and self.__dict__[name] is not None

    def _refuse(self, keys: tuple[str, ...] | list[str], why: str) -> None:
        for key in filter(self._has, keys):
            raise Mistake(f"`{key}` {why}", "bad-http", at=key)
