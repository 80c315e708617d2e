"""The pytest-httpserver that stands in for every service, and the requests that it receives."""

from __future__ import annotations

import json
import socket
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, urlsplit

from pytest_httpserver import HTTPServer
from werkzeug import Request, Response

from branchline.testing.scenario import Mock


@dataclass(frozen=True)
class Received:
    """A request as the server read it, with the URL that it was meant for."""

    method: str
    url: str
    """Without its query."""
    query: dict[str, list[str]]
    headers: dict[str, str]
    """By lower-case name."""
    body: str

    @property
    def path(self) -> str:
        return urlsplit(self.url).path

    @property
    def json(self) -> Any:
        return json.loads(self.body)

    @property
    def form(self) -> dict[str, list[str]]:
        return parse_qs(self.body, keep_blank_values=True)

    def __str__(self) -> str:
        return f"{self.method} {self.url}"


class MockServer(HTTPServer):
    """Tasks run one at a time, so it is told what to answer just before each request."""

    def __init__(self) -> None:
        super().__init__(host="127.0.0.1", port=0)
        self.next: tuple[str, Mock] | None = None
        """The real URL of the request that is about to arrive, and its answer."""
        self.received: list[Received] = []
        self.strays: list[str] = []
        """Requests that it was not told of."""

    def ready(self) -> str:
        """Make ready for a run, and return the server's URL."""
        if not self.is_running():
            self.start()
        self.strays.clear()
        return f"http://{self.host}:{self.port}"

    def thread_target(self) -> None:
        assert self.server is not None
        self.server.serve_forever(poll_interval=0.05)  # Stopping waits for the next poll.

    def dispatch(self, request: Request) -> Response:
        self.clear_log()
        if self.next is None:
            self.strays.append(request.environ["RAW_URI"].partition("?")[0])
            return Response("This request has no mock.", 501)
        (url, mock), self.next = self.next, None
        headers = {name.lower(): value for name, value in request.headers}
        headers["host"] = urlsplit(url).netloc.rpartition("@")[2]
        query, body = request.args.to_dict(flat=False), request.get_data(as_text=True)
        self.received.append(Received(request.method, url.partition("?")[0], query, headers, body))
        if mock.drop:
            request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
        return _response(mock)


def _response(mock: Mock) -> Response:
    if "json" in mock.keys_written:
        response = Response(json.dumps(mock.json_), mock.status, mimetype="application/json")
    else:
        response = Response(mock.text or "", mock.status, mimetype="text/plain")
    response.headers.update(mock.headers)
    return response
