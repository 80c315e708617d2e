import gzip
import time
from email.utils import formatdate

import pytest
from werkzeug import Response

from tests.http_tasks.conftest import reply

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"


def is_fresh(response, ti):
    ti.xcom_push("age", response.json()["age"])
    return response.json()["age"] < 5


def test_a_failure_gives_the_request_the_status_and_the_start_of_the_body(call, api):
    api.replies(reply({"error": "no such shop", "trace": "x" * 5000}, 404))
    error = call("endpoint: /orders\nquery: {day: 1, api_key: abc}").errors["t"]
    assert f"GET {api.url}/orders?day=1&api_key=*** returned 404 NOT FOUND" in error
    assert '{"error": "no such shop"' in error
    assert len(error) < 500


@pytest.mark.parametrize(
    ("method", "status", "tries", "requests"),
    [
        ("GET", 404, 1, 1),
        ("GET", 408, 2, 2),
        ("GET", 409, 2, 2),
        ("GET", 500, 2, 2),
        ("GET", 429, 2, 8),
        ("PUT", 502, 2, 8),
        ("DELETE", 504, 2, 8),
        ("POST", 503, 2, 2),
        ("PATCH", 429, 2, 2),
    ],
)
def test_which_statuses_are_repeated_and_retried(call, api, method, status, tries, requests):
    api.replies(reply(status=status))
    run = call(f"method: {method}\nretry_status: 409", retries=1)
    assert (run.state, run.instance("t").tries, len(api.requests)) == ("failed", tries, requests)


def test_a_repeat_honours_a_capped_retry_after(call, api, waits):
    tomorrow = formatdate(time.time() + 86400, usegmt=True)
    api.replies(*(reply(status=503, Retry_After=w) for w in ("7", tomorrow, "soon")), reply("ok"))
    assert call().results["t"]["json"] == "ok"
    assert waits[:2] == [7, 60]
    assert 2 <= waits[2] <= 2.25


def test_ok_status_makes_a_status_an_answer(call, api):
    api.replies(reply(status=503), reply(status=201), reply(status=404))
    statuses = [call("ok_status: [2xx, 503]").results.get("t", {}).get("status") for _ in range(3)]
    assert statuses == [503, 201, None]


def test_a_failed_check_uses_the_retries(call, api):
    api.replies(reply({"status": "busy"}), reply({"status": "success"}))
    run = call("method: POST\nresponse_check: response.json.status == 'success'", retries=1)
    assert (run.state, run.instance("t").tries) == ("success", 2)
    assert "response_check" in run.logs["t"]
    assert '"busy"' in run.logs["t"]


@pytest.mark.parametrize(("age", "state"), [(1, "success"), (9, "failed")])
def test_a_check_function_gets_the_response_and_the_context(call, api, age, state):
    api.replies(reply({"age": age}))
    run = call(f"response_check: {{python: {__name__}.is_fresh}}")
    assert (run.state, run.instance("t").xcoms["age"]) == (state, age)


@pytest.mark.parametrize(
    ("method", "state", "sent"), [("GET", "success", 3), ("POST", "failed", 1)]
)
def test_a_dropped_connection_is_repeated_if_that_is_safe(call, raw_server, method, state, sent):
    answers = [b"", OK[:-1], OK]

    def respond(handler):
        handler.wfile.write(answers.pop(0))
        handler.close_connection = True

    run = call(f"url: {raw_server(respond)}\nmethod: {method}")
    assert (run.state, 3 - len(answers)) == (state, sent)


@pytest.mark.parametrize(
    "start",
    [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n"],
    ids=["headers", "body"],
)
def test_the_timeout_ends_a_slow_drip(call, raw_server, start):
    def drip(handler):
        handler.wfile.write(start)
        while True:
            handler.wfile.write(b"x")
            time.sleep(0.02)

    run = call(f"url: {raw_server(drip)}\ntimeout: 200ms", retries=1)
    assert "timed out: no whole reply in 0.2s" in run.errors["t"]
    assert run.instance("t").tries == 2


def test_redirects_share_one_timeout(call, api):
    api.replies(lambda _: time.sleep(0.15) or reply(status=302, Location="/again"))
    assert "timed out" in call("timeout: 200ms").errors["t"]


@pytest.mark.parametrize("status", [b"200 OK", b"302 Found\r\nLocation: /"])
def test_an_endless_reply_is_refused_as_it_streams_in(call, raw_server, status):
    def flood(handler):
        handler.wfile.write(b"HTTP/1.1 %s\r\n\r\n" % status)
        while True:
            handler.wfile.write(b"x" * 100_000)

    run = call(f"url: {raw_server(flood)}", retries=1)
    assert "larger than max_response_size (20,000,000 bytes)" in run.errors["t"]
    assert run.instance("t").tries == 1


@pytest.mark.parametrize(("size", "state"), [(10_000, "success"), (10_001, "failed")])
def test_the_size_is_counted_after_decompression(call, api, size, state):
    api.replies(Response(gzip.compress(b"x" * size), headers={"Content-Encoding": "gzip"}))
    assert call("max_response_size: 10KB").state == state
