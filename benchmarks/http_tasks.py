"""HTTP tasks beside a bare `requests.Session` and the provider's operator, in one real run.

The server is a process of its own on loopback and answers from memory, so that the clients'
own cost is as large a share of the time as it can be.
"""

import argparse
import json
import multiprocessing
import statistics
import tempfile
import time
import tracemalloc
from collections import defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import requests

from benchmarks.timing import print_table
from branchline import load_dag
from branchline.testing import home

CONFIG = """
tasks:
  branchline:
    http: &paging
      conn_id: api
      max_response_size: 2GB
      paginate: &cursor
        items: response.json.items
        cursor: {param: after, from: response.json.next}
        max_pages: 1000000
  branchline_ids_only:
    http:
      <<: *paging
      paginate: {<<: *cursor, items: response.json.items | map(attribute='id')}
"""


@contextmanager
def server(pages, size):
    def page(number):
        ids = range(number * size, (number + 1) * size)
        items = [{"id": n, "name": f"order {n}", "total": n / 7, "tags": ["a", "b"]} for n in ids]
        body = json.dumps({"items": items, "next": number + 1 if number + 1 < pages else None})
        head = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
        return f"{head}\r\n\r\n{body}".encode()

    replies = [page(number) for number in range(pages)]

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            self.wfile.write(replies[int(self.path.partition("after=")[2] or 0)])

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        process = multiprocessing.get_context("fork").Process(target=listener.serve_forever)
        process.start()
        try:
            yield f"http://127.0.0.1:{listener.server_port}"
        finally:
            process.terminate()


def bare_loop(url):
    items, query = [], {}
    with requests.Session() as session:
        while True:
            response = session.get(url, params=query, timeout=60)
            response.raise_for_status()
            page = response.json()
            items += page["items"]
            if page["next"] is None:
                return items
            query = {"after": page["next"]}


def next_page(response):
    cursor = response.json()["next"]
    return None if cursor is None else {"data": {"after": cursor}}


def build(url):
    home.isolate()
    from airflow.providers.http.operators.http import HttpOperator
    from airflow.sdk import task

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pages.yaml").write_text(CONFIG, encoding="utf-8")
        dag = load_dag("pages", config=folder)
    task(bare_loop, task_id="requests_session", dag=dag, show_return_value_in_logs=False)(url)
    HttpOperator(
        task_id="http_operator",
        dag=dag,
        http_conn_id="api",
        method="GET",
        pagination_function=next_page,
        response_filter=lambda pages: [item for page in pages for item in page.json()["items"]],
    )
    return dag


def measure(dag, url, expected, *, memory):
    """For each task, its seconds or its peak bytes, without storing its result."""
    from branchline.testing.runner import run_dag

    figures = {}

    def around(context, execute):
        if memory:
            tracemalloc.start()
        started = time.perf_counter()
        result = execute()
        seconds, peak = time.perf_counter() - started, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert len(result["items"] if isinstance(result, dict) else result) == expected
        figures[context["ti"].task_id] = peak if memory else seconds

    run = run_dag(dag, connections={"api": url}, around=around, timeout=None)
    assert run.state == "success", run.errors
    return figures


def rows_for(pages, size, rounds):
    seconds = defaultdict(list)
    with server(pages, size) as url:
        dag = build(url)
        peaks = measure(dag, url, pages * size, memory=True)
        for _ in range(rounds):
            for name, figure in measure(dag, url, pages * size, memory=False).items():
                seconds[name].append(figure)
    medians = {name: statistics.median(each) for name, each in sorted(seconds.items())}
    floor = medians["requests_session"]
    return [
        [f"{name}, {pages:,}", median * 1000, f"{median / floor:.2f}x", peaks[name] / 1e6]
        for name, median in medians.items()
    ]


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=int, default=[1, 1000])
    parser.add_argument("--items", type=int, default=100, help="items on each page")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args(argv)
    rows = [row for pages in args.pages for row in rows_for(pages, args.items, args.rounds)]
    print_table(["client, pages", "ms", "against requests", "peak MB"], rows)


if __name__ == "__main__":
    main()
