"""The Authorization header, made from a connection's login and password."""

from __future__ import annotations

import math
import time
from base64 import b64encode
from typing import TYPE_CHECKING, Any

from requests import PreparedRequest, Request

from branchline.runtime.http import address
from branchline.runtime.http.errors import PermanentError
from branchline.runtime.http.reply import Reply

if TYPE_CHECKING:
    from branchline.runtime.http.connection import Service
    from branchline.runtime.http.secrets import Secrets
    from branchline.runtime.http.transport import Transport

_RENEW_EARLY = 30
"""Seconds before a token expires at which it is no longer used."""


class Credentials:
    def __init__(
        self, scheme: str | None, service: Service, transport: Transport, secrets: Secrets
    ) -> None:
        self._service = service
        self._transport = transport
        self._secrets = secrets
        self._scheme = scheme or self._implied_scheme()
        self._header: str | None = None
        self._expires = -math.inf
        if service.password:
            secrets.add(service.password)

    def header(self) -> str | None:
        """The header's value. An OAuth2 token is fetched when first needed and when it expires."""
        if time.monotonic() >= self._expires:
            lifetime = math.inf
            if self._scheme == "basic":
                self._header = self._basic()
            elif self._scheme == "bearer":
                self._header = f"Bearer {self._need('password', self._service.password).strip()}"
            elif self._scheme == "oauth2":
                token, lifetime = self._fetch_token()
                self._header = f"Bearer {token}"
            self._expires = time.monotonic() + lifetime - _RENEW_EARLY
        return self._header

    def _implied_scheme(self) -> str:
        if "token_url" in self._service.options:
            return "oauth2"
        return "basic" if self._service.login else "none"

    def _need(self, what: str, value: str | None) -> str:
        if not value:
            raise PermanentError(
                f"{self._service.name} has no {what}, which `auth: {self._scheme}` needs."
            )
        return value

    def _basic(self) -> str:
        pair = f"{self._need('login', self._service.login)}:{self._service.password or ''}"
        encoded = b64encode(pair.encode()).decode()
        self._secrets.add(encoded)
        return f"Basic {encoded}"

    def _fetch_token(self) -> tuple[str, float]:
        self._transport.start_clock()
        reply = Reply(self._transport.send(self._token_request(), "token"))
        if not 200 <= reply.status < 300:
            raise reply.failure(prefix="The OAuth2 token request failed: ")
        grant = reply.result().get("json")
        token = grant.get("access_token") if isinstance(grant, dict) else None
        if not isinstance(grant, dict) or not isinstance(token, str) or not token:
            # The body is not shown: it may hold a token under another name.
            raise PermanentError(f"{reply.summary()}, but not JSON with an access_token.")
        self._secrets.add(token)
        lifetime = str(grant.get("expires_in")).partition(".")[0]
        return token, int(lifetime) if lifetime.isdecimal() else math.inf

    def _token_request(self) -> PreparedRequest:
        service, options = self._service, self._service.options
        url = self._need("token_url in its extra", options.get("token_url"))
        secret = self._need("password (the client secret)", service.password)
        form: dict[str, Any] = {"grant_type": "client_credentials"}
        for key in ("scope", "audience"):
            value = options.get(key)
            form[key] = " ".join(value) if isinstance(value, list) else value
        headers = {"Accept": "application/json"}
        if options.get("client_auth") == "body":
            form |= {"client_id": self._need("login", service.login), "client_secret": secret}
        else:
            headers["Authorization"] = self._basic()
        url = url if address.is_whole(url) else address.join(service.url, url)
        return Request("POST", url, headers=headers, data=form).prepare()
