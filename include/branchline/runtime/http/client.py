"""Getting a wanted reply to a request: credentials, redirects and repeats."""

from __future__ import annotations

import logging
import time
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import urljoin

import tenacity
from requests import PreparedRequest, RequestException
from requests.structures import CaseInsensitiveDict

from branchline.runtime.http import address, network
from branchline.runtime.http.auth import Credentials
from branchline.runtime.http.errors import PermanentError, TransientError
from branchline.runtime.http.render import Request
from branchline.runtime.http.reply import Reply
from branchline.runtime.http.transport import Transport
from branchline.spec.http import CONTROL_CHARACTER, HEADER_NAME

if TYPE_CHECKING:
    from collections.abc import Mapping

    from branchline.runtime.http.connection import Service
    from branchline.runtime.http.secrets import Secrets
    from branchline.spec.http import Http

log = logging.getLogger(__name__)

DEFAULT_TIMEOUT = 60.0
MAX_RETRY_AFTER = 60.0
_REPEATS = 3
_BACK_OFF = tenacity.wait_exponential(multiplier=0.5) + tenacity.wait_random(0, 0.25)
_MAX_REDIRECTS = 10
_READING = {"GET", "HEAD"}
_IDEMPOTENT = _READING | {"OPTIONS", "PUT", "DELETE"}
# No name can tell a secret header from a harmless one, so another origin gets only these.
_PUBLIC_HEADERS = {"accept", "accept-encoding", "accept-language", "range", "user-agent"}


class Client:
    def __init__(
        self, spec: Http, service: Service, headers: Mapping[str, str], secrets: Secrets
    ) -> None:
        self._service = service
        self._ok_status = spec.ok_status or range(200, 300)
        self._retry_status = spec.retry_status or ()
        self._headers: CaseInsensitiveDict[bytes] = CaseInsensitiveDict()
        for source in (service.session.headers, service.headers, headers):
            self._headers.update({name: _header(name, str(source[name])) for name in source})
        secrets.notice_headers({**service.headers, **headers})
        timeout = spec.timeout.total_seconds() if spec.timeout else service.options.get("timeout")
        self.transport = Transport(
            service.session, timeout=timeout or DEFAULT_TIMEOUT, max_size=spec.max_response_size
        )
        auth = spec.auth or ("none" if "authorization" in self._headers else None)
        self._credentials = Credentials(auth, service, self.transport, secrets)
        self._repeating = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_is_repeatable),
            stop=tenacity.stop_after_attempt(1 + _REPEATS),
            wait=_back_off,
            before_sleep=_log_repeat,
            sleep=lambda seconds: time.sleep(network.current().delay(seconds)),
            reraise=True,
        )

    def close(self) -> None:
        self._service.session.close()

    def fetch(self, request: Request) -> Reply:
        """Get a wanted reply, sending an idempotent request again after a passing failure."""
        if request.method in _IDEMPOTENT:
            return self._repeating(self.fetch_once, request)
        return self.fetch_once(request)

    def fetch_once(self, request: Request) -> Reply:
        authorization = self._credentials.header()
        self.transport.start_clock()
        options = self._service.options
        limit = int(options.get("max_redirects", _MAX_REDIRECTS))
        sent = request
        for _ in range(limit + 1):
            reply = Reply(self.transport.send(self._prepare(sent, authorization)))
            self._service.session.cookies.update(reply.response.cookies)
            if reply.status in self._ok_status:
                return reply
            if not (reply.response.is_redirect and options.get("allow_redirects", True)):
                raise reply.failure(self._retry_status)
            sent = self._redirected(sent, reply)
        raise PermanentError(f"{request} was redirected more than {limit} times.")

    def follow(self, request: Request, link: str) -> Request:
        """The same request, sent to a link that the server gave."""
        try:
            url = urljoin(request.url, link)
            at_home = address.is_whole(url) and address.same_origin(self._service.url, url)
        except ValueError:
            url, at_home = "", False
        if not address.is_whole(url):
            problem = "which is not an http or https URL"
        elif request.url.lower().startswith("https:") and url.lower().startswith("http:"):
            problem = "but a request over https is never continued over plain http"
        elif not at_home and request.method not in _READING:
            problem = f"but a {request.method} is never sent on to another origin"
        else:
            return replace(request, url=url)
        raise PermanentError(f"{request} points to {address.shown(link)}, {problem}.")

    def _redirected(self, request: Request, reply: Reply) -> Request:
        location = self._service.session.get_redirect_target(reply.response) or ""
        if request.method not in _READING and reply.status not in (307, 308):
            to = f"{reply.summary()}, a redirect to {address.shown(location)}"
            if reply.status != 303:
                raise PermanentError(
                    f"{to}, which would turn it into a GET with no body. Send it to that address, "
                    f"or add {reply.status} to ok_status."
                )
            log.warning("%s. Reading the outcome there with a GET.", to)
            request = Request("GET", request.url)
        return self.follow(request, location)

    def _prepare(self, request: Request, authorization: str | None) -> PreparedRequest:
        prepared = PreparedRequest()
        prepared.method = request.method
        try:
            prepared.prepare_url(request.url, None)
        except RequestException:
            raise PermanentError(f"{request}: this is not a valid URL.") from None
        at_home = address.same_origin(self._service.url, str(prepared.url))
        headers = {
            n: v for n, v in self._headers.items() if at_home or n.lower() in _PUBLIC_HEADERS
        }
        prepared.prepare_headers(headers)
        if at_home and authorization:
            prepared.headers["Authorization"] = _header("Authorization", authorization)  # type: ignore[assignment]
        if at_home and self._service.session.cookies:
            prepared.prepare_cookies(self._service.session.cookies)
        if request.content_type:
            prepared.headers["Content-Type"] = request.content_type
        prepared.prepare_body(request.body if at_home else None, None)
        return prepared


def _header(name: str, value: str) -> bytes:
    if not HEADER_NAME.fullmatch(name):
        raise PermanentError(f"{name!r} is not a valid header name.")
    if CONTROL_CHARACTER.search(value):
        raise PermanentError(
            f"The value of the header {name} holds a newline or another control character."
        )
    return value.strip().encode()


def _is_repeatable(error: BaseException) -> bool:
    return isinstance(error, TransientError) and error.repeatable


def _back_off(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    if isinstance(error, TransientError) and error.retry_after is not None:
        return min(error.retry_after, MAX_RETRY_AFTER)
    return _BACK_OFF(state)


def _log_repeat(state: tenacity.RetryCallState) -> None:
    error = state.outcome.exception() if state.outcome else None
    log.warning("%s. Sending it again in %.1fs.", error, state.upcoming_sleep)
