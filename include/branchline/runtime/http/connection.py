"""What an Airflow connection says about a service, read through the provider's `HttpHook`."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from airflow.providers.common.compat.sdk import AirflowNotFoundException
from airflow.providers.http.hooks.http import HttpHook
from airflow.sdk import Connection

from branchline.runtime.http.address import base_url
from branchline.runtime.http.errors import PermanentError, TransientError
from branchline.runtime.http.transport import DeadlineAdapter

if TYPE_CHECKING:
    from requests import Session

_SWITCHES = {"verify", "verify_ssl", "allow_redirects", "trust_env", "srv_lookup"}
_NUMBERS = {"timeout", "max_redirects"}
_HOOK_OPTIONS = _SWITCHES | _NUMBERS | {"cert", "check_response", "proxies", "proxy", "stream"}
_OAUTH2_OPTIONS = {"token_url", "scope", "audience", "client_auth"}
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Service:
    """Where requests go. Its login and headers are for the origin of `url` only."""

    name: str
    url: str = field(repr=False)
    session: Session
    login: str | None
    password: str | None = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    options: dict[str, Any] = field(repr=False)


def from_connection(conn_id: str) -> Service:
    try:
        connection = HttpHook.get_connection(conn_id)
    except AirflowNotFoundException:
        # Airflow says the same when a secrets backend is briefly out of reach.
        raise TransientError(
            f"Connection {conn_id!r} is not defined. Add it in Airflow, or set "
            f"AIRFLOW_CONN_{conn_id.upper()}."
        ) from None
    return _service(f"Connection {conn_id!r}", base_url(connection), connection)


def from_url(url: str) -> Service:
    return _service("The url", url, Connection(conn_id="url", conn_type="http"))


class _Hook(HttpHook):
    """The hook, given a connection whose fields it can join without mistakes."""

    def __init__(self, origin: str, options: dict[str, Any]) -> None:
        super().__init__()
        self.keep_alive_adapter = DeadlineAdapter(idle=120, count=20, interval=30)
        self._connection = Connection(
            conn_id=self.http_conn_id, conn_type="http", host=origin, extra=json.dumps(options)
        )

    def get_connection(self, conn_id: str) -> Connection:  # type: ignore[override]
        return self._connection


def _service(name: str, url: str, connection: Connection) -> Service:
    extras = {key: value for key, value in connection.extra_dejson.items() if value is not None}
    reserved = _HOOK_OPTIONS | (_OAUTH2_OPTIONS if "token_url" in extras else set())
    options = {key: _option(name, key, extras.pop(key)) for key in reserved & set(extras)}
    if isinstance(extras.get("headers"), dict):
        extras |= extras.pop("headers")
    parts = urlsplit(url)
    origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    hook = _Hook(origin, {key: options[key] for key in _HOOK_OPTIONS & set(options)})
    session = hook.get_conn()
    below = url[len(f"{parts.scheme}://{parts.netloc}") :]
    return Service(
        name=name,
        url=hook.url_from_endpoint("") + below,
        session=session,
        login=connection.login or unquote(parts.username or "") or None,
        password=connection.password or unquote(parts.password or "") or None,
        headers={k: v if isinstance(v, str) else json.dumps(v) for k, v in extras.items()},
        options=options,
    )


def _option(name: str, key: str, value: Any) -> Any:
    """A connection written as a URI holds its switches and numbers as text."""
    if key in _SWITCHES and isinstance(value, str):
        return _BOOLEANS.get(value.lower(), value)
    if key in _NUMBERS:
        try:
            return float(value)
        except (TypeError, ValueError):
            raise PermanentError(f"{name}: the extra {key!r} must be a number.") from None
    if key in ("proxy", "proxies") and isinstance(value, str):
        return {"all": value}
    return value
