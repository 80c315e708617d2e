"""The API that the examples in config/ call. It needs only the standard library.

Run `python -m include.demo_api` to serve it until interrupted, or add `-- COMMAND` to serve it for
as long as that command runs, with `{url}` in the command replaced by its address.
"""

import argparse
import itertools
import json
import re
import subprocess
import sys
import threading
import uuid
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

Json = dict[str, Any]
Reply = tuple[HTTPStatus, Json | None]


@dataclass
class Job:
    id: str
    final_state: str
    polled: bool = False


class DemoApi(ThreadingHTTPServer):
    """The server, and what it remembers between requests."""

    def __init__(self, host: str, port: int) -> None:
        super().__init__((host, port), Handler)
        self.url = f"http://{host}:{self.server_port}"
        self.lock = threading.Lock()
        self.task_numbers = itertools.cycle([1, 2, 3])
        self.jobs: dict[str, Job] = {}
        self.jobs_by_key: dict[str, Job] = {}

    def submit(self, key: str, kind: object) -> Job:
        if key not in self.jobs_by_key:
            job = Job(f"job-{len(self.jobs) + 1}", "failed" if kind == "broken" else "done")
            self.jobs[job.id] = self.jobs_by_key[key] = job
        return self.jobs_by_key[key]

    def poll(self, job_id: str) -> str:
        job = self.jobs[job_id]
        state = job.final_state if job.polled else "running"
        job.polled = True
        return state


class Handler(BaseHTTPRequestHandler):
    """Answers one request."""

    server: DemoApi

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        with self.server.lock:
            reply = self.get(url.path, parse_qs(url.query))
        self.send(*reply)

    def do_POST(self) -> None:
        try:
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        except ValueError:
            body = None
        if not isinstance(body, dict):
            self.send(HTTPStatus.BAD_REQUEST, {"error": "the body must be a JSON object"})
            return
        with self.server.lock:
            reply = self.post(urlsplit(self.path).path, body)
        self.send(*reply)

    def get(self, path: str, query: dict[str, list[str]]) -> Reply:
        match path.strip("/").split("/"):
            case ["health"]:
                return HTTPStatus.OK, {"status": "healthy"}
            case ["airflow", "base-task"]:
                return HTTPStatus.OK, {"next_task_number": next(self.server.task_numbers)}
            case ["airflow", name] if re.fullmatch("dummy-task[123]", name):
                return HTTPStatus.OK, {"task": name}
            case ["jobs", job_id] if job_id in self.server.jobs:
                return HTTPStatus.OK, {"state": self.server.poll(job_id)}
            case ["jobs", job_id, "results"] if job_id in self.server.jobs:
                if query.get("after") == ["c2"]:
                    return HTTPStatus.OK, {"items": [{"id": 3}], "next": None}
                return HTTPStatus.OK, {"items": [{"id": 1}, {"id": 2}], "next": "c2"}
        return HTTPStatus.NOT_FOUND, {"error": f"nothing to GET at {path}"}

    def post(self, path: str, body: Json) -> Reply:
        match path.strip("/").split("/"):
            case ["airflow", "process"]:
                return HTTPStatus.OK, {"status": "success"}
            case ["jobs"]:
                key = self.headers.get("Idempotency-Key") or str(uuid.uuid4())
                return HTTPStatus.ACCEPTED, {"id": self.server.submit(key, body.get("kind")).id}
            case ["results", _, "publish"]:
                return HTTPStatus.OK, {"published": True}
            case ["notifications"]:
                return HTTPStatus.NO_CONTENT, None
        return HTTPStatus.NOT_FOUND, {"error": f"nothing to POST to at {path}"}

    def send(self, status: HTTPStatus, data: Json | None) -> None:
        self.send_response(status)
        if data is None:
            self.end_headers()
            return
        body = json.dumps(data).encode()
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Stay quiet: the terminal belongs to the command."""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000, help="0 takes any free port")
    parser.add_argument("command", nargs="*")
    args = parser.parse_args()

    with DemoApi(args.host, args.port) as server:
        if not args.command:
            print(f"The demo API is at {server.url}", flush=True)
            server.serve_forever()
            return 0
        threading.Thread(target=server.serve_forever, daemon=True).start()
        status = subprocess.call([word.replace("{url}", server.url) for word in args.command])
        server.shutdown()
        return status


if __name__ == "__main__":
    sys.exit(main())
