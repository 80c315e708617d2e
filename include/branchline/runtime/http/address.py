"""Building URLs, and showing them without their secrets."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote_plus, urlencode, urlsplit

from urllib3.util import parse_url

from branchline.runtime.http.errors import PermanentError
from branchline.runtime.masking import HIDDEN, has_secret_name, hide
from branchline.spec.http import WHOLE_URL

if TYPE_CHECKING:
    from collections.abc import Sequence

    from airflow.sdk import Connection

_DEFAULT_PORTS = {"http": 80, "https": 443}


def is_whole(url: str) -> bool:
    return WHOLE_URL.match(url) is not None


def base_url(connection: Connection) -> str:
    """The URL that a connection stands for, however it is spread over the connection's fields.

    A connection written as a URI keeps its scheme in `conn_type` and its path in `schema`, while
    the connection form uses `schema` for the scheme and allows a whole URL in `host`.
    """
    host = (connection.host or "").strip()
    if not host:
        raise PermanentError(f"Connection {connection.conn_id!r} has no host.")
    if re.fullmatch(r"[0-9a-f]*(:[0-9a-f]*){2,}", host, re.IGNORECASE):
        host = f"[{host}]"
    parts = urlsplit(host if "://" in host else f"//{host}")
    schema = (connection.schema or "").strip()
    named_scheme = schema.lower() if schema.lower() in _DEFAULT_PORTS else None
    port = parts.port or connection.port
    if parts.scheme:
        scheme = parts.scheme
    elif connection.conn_type == "https":
        scheme = "https"
    else:
        scheme = named_scheme or ("https" if port == _DEFAULT_PORTS["https"] else "http")
    netloc = f"{parts.netloc}:{port}" if port and not parts.port else parts.netloc
    url = parts._replace(scheme=scheme, netloc=netloc).geturl()
    return url if named_scheme else join(url, schema)


def join(base: str, endpoint: str) -> str:
    """Put `endpoint` below `base` with one slash between them, keeping the query of each."""
    root, _, base_query = base.partition("?")
    path, _, query = endpoint.partition("#")[0].partition("?")
    url = f"{root.rstrip('/')}/{path.lstrip('/')}" if path else root
    return _with_raw_query(url, [base_query, query])


def with_query(url: str, pairs: Sequence[tuple[str, str]]) -> str:
    """Add `pairs` to the query of `url`, in place of any parameters of the same names."""
    root, _, query = url.partition("#")[0].partition("?")
    names = {name for name, _ in pairs}
    kept = [part for part in query.split("&") if _name_of(part) not in names]
    return _with_raw_query(root, [*kept, urlencode(pairs, quote_via=quote)])


def same_origin(home: str, url: str) -> bool:
    """Whether credentials meant for `home` may go to `url`. An upgrade to https keeps them."""
    (scheme, host, port), other = _origin(home), _origin(url)
    return other == (scheme, host, port) or ((scheme, port), other) == (
        ("http", 80),
        ("https", host, 443),
    )


def shown(url: str) -> str:
    """`url` for a message: no login, and no value of a parameter that looks secret."""
    root, _, query = url.partition("#")[0].partition("?")
    parts = [
        f"{part.partition('=')[0]}={HIDDEN}" if has_secret_name(_name_of(part)) else part
        for part in query.split("&")
    ]
    return hide(_with_raw_query(re.sub(r"//[^/]*@", "//", root, count=1), parts))


@lru_cache(maxsize=8)
def _origin(url: str) -> tuple[str | None, str | None, int | None]:
    # The parser that will open the socket decides: others read `a.com\\@b.com` differently.
    parts = parse_url(url)
    return parts.scheme, parts.host, parts.port or _DEFAULT_PORTS.get(parts.scheme or "")


def _name_of(query_part: str) -> str:
    return unquote_plus(query_part.partition("=")[0])


def _with_raw_query(url: str, parts: Sequence[str]) -> str:
    query = "&".join(filter(None, parts))
    return f"{url}?{query}" if query else url
