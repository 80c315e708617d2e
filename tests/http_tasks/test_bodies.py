import json

import pytest
from werkzeug import Response

from branchline.testing.runner import run_dag
from tests.http_tasks.conftest import reply

TEXT = 'a "b" \\ \n <&> 한글 {{ 7*7 }}'


def test_json_is_rendered_and_then_serialised(call, api):
    call(
        """
        json:
          text: "{{ params.text }}"
          inside: "<{{ params.text }}>"
          data: "{{ params.data }}"
          written: [1, 1.5, true, null, "7", 007, {a: null}]
          nothing: null
        """,
        params={"text": TEXT, "data": {"n": [1, None, "1"]}},
    )
    (request,) = api.requests
    assert (request.method, request.content_type) == ("POST", "application/json")
    assert "한글".encode() in request.data
    assert json.loads(request.data) == {
        "text": TEXT,
        "inside": f"<{TEXT}>",
        "data": {"n": [1, None, "1"]},
        "written": [1, 1.5, True, None, "7", "007", {"a": None}],
        "nothing": None,
    }


@pytest.mark.parametrize("body", ["{}", "[]", "false"])
def test_an_empty_json_body_is_still_sent(call, api, body):
    call(f"json: {body}")
    assert (api.requests[0].method, api.requests[0].data) == ("POST", body.encode())


def test_query_values_stay_as_typed(call, api):
    call(
        """
        query: {v: 1.10, zip: 01234, a: True, b: "{{ 1 > 2 }}", id: [1, "{{ params.text }}"],
                ids: "{{ [3, 4] }}", gone: "{{ none }}"}
        """,
        params={"text": "a&b=c+ d"},
    )
    assert api.targets == ["/?v=1.10&zip=01234&a=true&b=false&id=1&id=a%26b%3Dc%2B%20d&ids=3&ids=4"]


def test_a_form_is_a_form_whatever_the_connection_says(call, api):
    extra = {"Content-Type": "application/json"}
    keys = "method: put\nform: {a: '{{ params.text }}', b: true}"
    call(keys, params={"text": TEXT}, connection={"extra": extra})
    assert api.requests[0].method == "PUT"
    assert api.requests[0].form.to_dict() == {"a": TEXT, "b": "true"}


@pytest.mark.parametrize(
    ("content_type", "body", "sent"),
    [
        ("null", "x {{ params.v }}", 'x "é<&'),
        ("text/xml", "<a>{{ params.v }}</a>", "<a>&#34;é&lt;&amp;</a>"),
        ("application/json", '["{{ params.v }}", {{ params.v }}]', r'["\"é<&", "\"é<&"]'),
        ("application/json", "{{ params.v }}", '"é<&'),
        ("application/x-www-form-urlencoded", "a={{ params.v }}", "a=%22%C3%A9%3C%26"),
    ],
)
def test_values_in_a_body_are_escaped_for_its_type(call, api, content_type, body, sent):
    call(f"headers: {{content-type: {content_type}}}\nbody: '{body}'", params={"v": '"é<&'})
    assert api.requests[0].data == sent.encode()


def test_headers_are_text(call, api):
    call("headers: {X-N: 1.10, X-On: '{{ 1 < 2 }}', X-Name: 한글}")
    headers = api.requests[0].headers
    assert (headers["X-N"], headers["X-On"]) == ("1.10", "true")
    assert headers["X-Name"].encode("latin-1").decode() == "한글"


@pytest.mark.parametrize("value", ["a\r\nX-Admin: 1", "a\n"])
def test_a_newline_in_a_header_is_an_error(call, api, value):
    run = call("headers: {X-Note: '{{ params.v }}'}", params={"v": value})
    assert "the header X-Note holds a newline" in run.errors["t"]
    assert api.requests == []


@pytest.mark.parametrize(
    ("data", "content_type", "stored"),
    [
        ("한글".encode(), "text/plain", {"text": "한글"}),
        ("한글".encode("euc-kr"), 'text/plain; charset="EUC-KR"', {"text": "한글"}),
        ('\ufeff{"a": "é"}'.encode(), "application/problem+json", {"json": {"a": "é"}}),
        (b'{"a": NaN}', "application/json", {"json": {"a": "NaN"}}),
        (b"[1]", "text/plain", {"json": [1], "text": "[1]"}),
        (b"007", "text/plain", {"text": "007"}),
        (b"<html>", "application/json", {"text": "<html>"}),
        (b"\x89PNG\0\0", "image/png", {}),
    ],
)
def test_the_stored_result(call, api, data, content_type, stored):
    api.replies(Response(data, headers={"Set-Cookie": "id=1"}, content_type=content_type))
    result = call().results["t"]
    headers = result.pop("headers")
    assert result == {"status": 200, **stored}
    assert headers["content-type"] == content_type
    assert "set-cookie" not in headers


@pytest.mark.parametrize(
    "value",
    ['{"__type": "datetime", "__var": 0}', '{"__id__": 1}', str(2**64), "1e999", '"\\u0000"'],
)
def test_a_reply_that_xcom_cannot_hold_as_data_is_named(call, api, value):
    api.replies(Response(f'{{"id": 7, "odd": [{value}]}}', content_type="application/json"))
    run = call("method: POST", retries=1)
    assert "cannot store its result: `result.json.odd[0]`" in run.errors["t"]
    assert len(api.requests) == 1
    assert call("select: response.json.id").results == {"t": 7}


def test_a_204_has_an_empty_result(call, api):
    api.replies(Response(status=204))
    result = call().results["t"]
    assert (result["status"], result["json"], result["text"]) == (204, None, "")


@pytest.mark.parametrize("key", ["select", "response_check", "until"])
def test_html_in_place_of_json_is_shown(call, api, key):
    api.replies(Response("<h1>Please\n  sign in</h1>", content_type="text/html"))
    error = call(f"{key}: response.json.ok").errors["t"]
    assert "returned 200 OK (text/html): <h1>Please sign in</h1>" in error


def test_a_later_task_is_told_what_came_in_place_of_json(load, api):
    api.replies(Response("<h1>Please sign in</h1>", content_type="text/html"))
    dag = load("tasks: {a: {http: {conn_id: api}}, b: {short_circuit: tasks.a.json.ok}}")
    assert "<h1>Please sign in</h1>" in run_dag(dag, connections={"api": api.url}).errors["b"]


def test_select_keeps_one_value_and_the_log_has_the_reply(call, api):
    api.replies(reply({"id": 7, "note": "hello"}))
    run = call("select: response.json.id\nlog_response: true")
    assert run.results == {"t": 7}
    assert '"note": "hello"' in run.logs["t"]
    assert "hello" not in call().log


def test_a_reply_reaches_the_next_request_unchanged(load, api):
    api.replies(reply({"v": "{{ 7*7 }}"}))
    dag = load("""
        tasks:
          first: {http: {conn_id: api, select: response.json.v}}
          second:
            http:
              conn_id: api
              endpoint: /{{ tasks.first }}
              query: {q: "{{ tasks.first }}"}
              headers: {X-V: "{{ tasks.first }}"}
              json: ["{{ tasks.first }}"]
    """)
    run_dag(dag, connections={"api": api.url})
    sent = api.requests[1]
    assert {sent.path[1:], sent.args["q"], sent.headers["X-V"], *sent.json} == {"{{ 7*7 }}"}
