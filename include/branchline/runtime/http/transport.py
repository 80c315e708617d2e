"""One request and its reply, bounded in time and in size.

The timeout of requests bounds each read, so a server that sends a byte now and then can hold a
task for ever. Here all the reads of one reply, headers included, share a single deadline.
"""

from __future__ import annotations

import http.client
import io
import time
from functools import cache
from typing import TYPE_CHECKING, Any

import requests
from requests_toolbelt.adapters.socket_options import TCPKeepAliveAdapter
from urllib3 import Timeout

from branchline.runtime.http import network
from branchline.runtime.http.address import shown
from branchline.runtime.http.errors import PermanentError, TransientError

if TYPE_CHECKING:
    import socket

    from _typeshed import WriteableBuffer

_CHUNK_SIZE = 64 * 1024


class Transport:
    """Sends prepared requests over the kept-alive connections of one session."""

    def __init__(self, session: requests.Session, *, timeout: float, max_size: int) -> None:
        self._session = session
        self._timeout = timeout
        self._max_size = max_size
        self._settings: dict[str, dict[str, Any]] = {}
        self._deadline = 0.0
        self.kept = 0
        """Bytes of earlier pages, which count against the size limit."""

    def start_clock(self) -> None:
        """Begin an exchange: the requests sent from now on share one timeout."""
        self._deadline = time.monotonic() + self._timeout

    def send(
        self, request: requests.PreparedRequest, purpose: network.Purpose = "request"
    ) -> requests.Response:
        url = str(request.url)
        started = time.monotonic()
        try:
            response = network.current().send(
                self._session.get_adapter(url),
                request,
                purpose=purpose,
                timeout=Timeout(total=max(self._deadline - started, 0.001)),
                **self._settings_for(url),
            )
            response.url, response.request = url, request
            self._read(response)
        except requests.RequestException as error:
            # The original error spells out the whole URL, secrets included.
            raise self._explain(error, f"{request.method} {shown(url)}") from None
        return response

    def _settings_for(self, url: str) -> dict[str, Any]:
        """Proxies and certificates. Reading the environment costs as much as a small page."""
        origin = "/".join(url.split("/", 3)[:3])
        if origin not in self._settings:
            proxies = dict(self._session.proxies)
            verify = self._session.verify
            self._settings[origin] = dict(
                self._session.merge_environment_settings(url, proxies, True, verify, None)
            )
        return self._settings[origin]

    def _read(self, response: requests.Response) -> None:
        chunks = []
        room = self._max_size - self.kept
        for chunk in response.iter_content(_CHUNK_SIZE):
            room -= len(chunk)
            if room < 0:
                response.close()
                what = "the pages are together" if self.kept else "the reply is"
                raise PermanentError(
                    f"{response.request.method} {shown(response.url)}: {what} larger than "
                    f"max_response_size ({self._max_size:,} bytes)."
                )
            chunks.append(chunk)
        # requests has no public way to hand a streamed body back to its response.
        response._content = b"".join(chunks)

    def _explain(self, error: requests.RequestException, request: str) -> TransientError:
        cause: BaseException = error
        while earlier := cause.__cause__ or cause.__context__:
            cause = earlier
        if isinstance(error, requests.Timeout) or isinstance(cause, TimeoutError):
            return TransientError(f"{request} timed out: no whole reply in {self._timeout:g}s.")
        dropped = isinstance(
            error, requests.ConnectionError | requests.exceptions.ChunkedEncodingError
        ) and not isinstance(error, requests.exceptions.SSLError)
        reason = str(cause) or "the connection was dropped"
        return TransientError(f"{request} failed: {reason}", repeatable=dropped)


class DeadlineAdapter(TCPKeepAliveAdapter):  # type: ignore[misc]
    """The provider's keep-alive adapter, with a timeout that covers a whole reply."""

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        pool = super().get_connection_with_tls_context(*args, **kwargs)
        pool.ConnectionCls = _with_deadline(type(pool).ConnectionCls)
        return pool


@cache
def _with_deadline(connection_class: type) -> type:
    """The same kind of connection (plain, TLS or proxied), with replies that have a deadline."""
    return type(connection_class.__name__, (connection_class,), {"response_class": _Response})


class _Response(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **kwargs: Any) -> None:
        super().__init__(sock, *args, **kwargs)
        # urllib3 has just set the socket's timeout to what is left of the total.
        if (seconds := sock.gettimeout()) is not None:
            self.fp = io.BufferedReader(_DeadlineReader(self.fp.detach(), sock, seconds))


class _DeadlineReader(io.RawIOBase):
    def __init__(self, raw: io.RawIOBase, sock: socket.socket, seconds: float) -> None:
        self._raw = raw
        self._sock = sock
        self._deadline = time.monotonic() + seconds

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: WriteableBuffer) -> int | None:
        seconds = self._deadline - time.monotonic()
        if seconds <= 0:
            raise TimeoutError
        self._sock.settimeout(seconds)
        return self._raw.readinto(buffer)

    def close(self) -> None:
        self._raw.close()
        super().close()
