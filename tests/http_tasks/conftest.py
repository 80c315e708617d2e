import json
import re
import textwrap
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from pytest_httpserver import HTTPServer
from werkzeug import Response

from branchline import load_dag
from branchline.runtime.http import network
from branchline.testing.runner import run_dag


def reply(body=None, status=200, **headers):
    """A JSON reply. In header names, `_` stands for `-`."""
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Response(json.dumps(body), status, headers, content_type="application/json")


class Api:
    """A pytest-httpserver that gives its replies in turn, and then repeats the last."""

    def __init__(self, server):
        self.url = server.url_for("/").rstrip("/")
        self.port = server.port
        self.requests = []
        self._replies = [reply({})]
        server.expect_request(re.compile(".*")).respond_with_handler(self._answer)

    def replies(self, *replies):
        self._replies = list(replies)

    @property
    def targets(self):
        """The path and query of each request, exactly as sent."""
        return [request.environ["RAW_URI"] for request in self.requests]

    def _answer(self, request):
        request.get_data()
        self.requests.append(request)
        answer = self._replies[min(len(self.requests), len(self._replies)) - 1]
        return answer(request) if not isinstance(answer, Response) else answer


@pytest.fixture(scope="package")
def servers():
    with HTTPServer("127.0.0.1") as first, HTTPServer("127.0.0.1") as second:
        yield first, second


@pytest.fixture
def api(servers, caplog):
    caplog.set_level("WARNING", "werkzeug")  # The server's access log is no part of a task's.
    servers[0].clear()
    return Api(servers[0])


@pytest.fixture
def elsewhere(servers):
    """Another origin."""
    servers[1].clear()
    return Api(servers[1])


@pytest.fixture
def raw_server():
    """Starts a server that keeps connections alive and lets a function write the reply's bytes."""

    def start(respond, tls=None):
        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def answer(self):
                self.rfile.read(int(self.headers.get("Content-Length", 0)))
                with suppress(OSError):
                    respond(self)

            do_GET = do_POST = answer  # noqa: N815

        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(server.shutdown)
        return f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"

    with ExitStack() as stack:
        yield start


@pytest.fixture
def waits():
    """The back-offs and poll intervals that were asked for. None is really waited."""

    class Impatient(network.Network):
        def delay(self, seconds):
            asked.append(seconds)
            return 0

    asked = []
    with network.replaced_by(Impatient()):
        yield asked


@pytest.fixture
def load(tmp_path):
    """Builds the DAG of a config, given as text."""

    def build(text):
        (tmp_path / "example.yaml").write_text(textwrap.dedent(text), encoding="utf-8")
        return load_dag("example", config=tmp_path)

    return build


@pytest.fixture
def call(load, api, waits):
    """Runs one task, `t`, with these `http` keys, on the connection `api` unless it has a url."""

    def run(keys="", *, retries=0, connection=None, **options):
        keys = textwrap.dedent(keys)
        if not re.search(r"^url:", keys, re.MULTILINE):
            keys += "\nconn_id: api"
        task = f"retries: {retries}\nhttp:\n{textwrap.indent(keys, '  ')}"
        dag = load(f"tasks:\n  t:\n{textwrap.indent(task, '    ')}")
        if not isinstance(connection, str):
            connection = {"host": api.url, **(connection or {})}
        return run_dag(dag, connections={"api": connection}, **options)

    return run
