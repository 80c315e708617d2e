import pytest
from airflow.sdk import Connection

from branchline.runtime.http.address import base_url, join, same_origin, shown
from branchline.testing.runner import Live, run_dag
from tests.http_tasks.conftest import reply


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"conn_type": "https", "host": "h"}, "https://h"),
        ({"conn_type": "https", "host": "h", "schema": "v1/x", "port": 8}, "https://h:8/v1/x"),
        ({"conn_type": "https", "host": "h", "schema": "http"}, "https://h"),
        ({"host": "h", "schema": "https", "port": 443}, "https://h:443"),
        ({"host": "h", "port": 443}, "https://h:443"),
        ({"host": "h", "schema": "api/v1", "port": 8}, "http://h:8/api/v1"),
        ({"host": "https://h/api", "port": 8}, "https://h:8/api"),
        ({"host": " HTTPS://h:9/api ", "port": 9}, "https://h:9/api"),
        ({"host": "h/api", "schema": "HTTPS", "port": 8}, "https://h:8/api"),
        ({"host": "h:8/api"}, "http://h:8/api"),
        ({"host": "::1", "port": 8}, "http://[::1]:8"),
    ],
)
def test_a_connection_gives_its_base_url(fields, expected):
    assert base_url(Connection(**{"conn_id": "api", "conn_type": "http", **fields})) == expected


@pytest.mark.parametrize("base", ["http://h/v1", "http://h/v1/", "http://h/v1//"])
@pytest.mark.parametrize("endpoint", ["x/", "/x/", "//x/"])
def test_any_mix_of_slashes_joins_to_one(base, endpoint):
    assert join(base, endpoint) == "http://h/v1/x/"


@pytest.mark.parametrize(
    ("home", "url", "same"),
    [
        ("https://h", "https://H:443/x", True),
        ("http://h", "https://h/x", True),
        ("https://h", "http://h/x", False),
        ("https://h", "https://h:8/x", False),
        ("https://h", "https://h@other/x", False),
        ("https://h", "https://other\\@h/x", False),
    ],
)
def test_origins(home, url, same):
    assert same_origin(home, url) is same


def test_a_shown_url_has_no_login_and_no_secret_parameter():
    assert shown("https://u:p@h/x?a=1&api_key=k&sig=s#f") == "https://h/x?a=1&api_key=***&sig=***"


def test_a_base_path_a_port_and_queries_work_together(call, api):
    connection = {"host": "http://127.0.0.1/v1/?tenant=a", "port": api.port}
    call("endpoint: /orders?b=1\nquery: {c: 2}", connection=connection)
    assert api.targets == ["/v1/orders?tenant=a&b=1&c=2"]


@pytest.fixture
def call_uri(load, monkeypatch):
    """Runs a request on a connection that Airflow itself reads from a URI."""

    def run(uri):
        monkeypatch.setenv("AIRFLOW_CONN_API", uri)
        return run_dag(load("tasks: {t: {http: {conn_id: api, endpoint: x}}}"), live=Live(print))

    return run


def test_a_connection_written_as_an_https_uri_is_not_called_over_http(call_uri, api):
    run = call_uri(f"https://127.0.0.1:{api.port}")
    assert "GET https://127.0.0.1" in run.errors["t"]
    assert "SSL" in run.errors["t"]
    assert api.requests == []


def test_a_uri_connection_keeps_its_path_and_reads_its_options(call_uri, api):
    assert call_uri(f"{api.url}/api/v1?timeout=5&verify=false&X-Team=data").state == "success"
    assert api.targets == ["/api/v1/x"]
    assert api.requests[0].headers["X-Team"] == "data"
    assert "timeout" not in api.requests[0].headers


def test_extras_that_are_not_text_become_headers(call, api):
    call(connection={"extra": {"X-Version": 2, "X-Dry": True, "X-Tags": ["a"], "X-None": None}})
    sent = {name: value for name, value in api.requests[0].headers if name.startswith("X-")}
    assert sent == {"X-Version": "2", "X-Dry": "true", "X-Tags": '["a"]'}


@pytest.mark.parametrize("key", ["endpoint: ", "url: API"])
def test_a_value_in_an_address_is_percent_encoded(call, api, key):
    address = key.replace("API", api.url) + "/a/{{ params.v }}/b?q={{ params.v }}"
    call(address, params={"v": "../é ?#&%2e"})
    assert api.targets == ["/a/..%2F%C3%A9%20%3F%23%26%252e/b?q=..%2F%C3%A9%20%3F%23%26%252e"]


@pytest.mark.parametrize(
    ("endpoint", "value", "message"),
    [
        ("/users/{{ params.v }}", "", "an empty segment"),
        ("/users/{{ params.v }}/x", ".", "the segment `.`"),
        ("/users/{{ params.v }}?x=1", "..", "the segment `..`"),
        ("/users/.{{ params.v }}", ".", "the segment `..`"),
        ("/users/{{ params.v | safe }}", "a/%2E./b", "the segment"),
        ("/users/{{ params.v }}", None, "is null"),
    ],
)
def test_a_value_cannot_name_another_resource(call, api, endpoint, value, message):
    run = call(f"method: DELETE\nendpoint: {endpoint}", params={"v": value}, retries=1)
    assert message in run.errors["t"]
    assert run.instance("t").tries == 1
    assert api.requests == []


def test_a_stray_percent_sign_does_not_spoil_the_values(call, api):
    call("endpoint: /x?off=5%&q={{ 'a b' }}")
    assert api.targets == ["/x?off=5%25&q=a%20b"]


def test_a_value_in_the_host_cannot_leave_it(call, api):
    url = "url: http://{{ params.host }}/x"
    assert call(url, params={"host": f"127.0.0.1:{api.port}"}).state == "success"
    assert "no host name" in call(url, params={"host": f"127.0.0.1:{api.port}/y?"}).errors["t"]
    assert api.targets == ["/x"]


def test_a_url_may_start_with_a_value(call, api):
    call("url: '{{ params.base }}/x/{{ params.v }}'", params={"base": api.url + "/v1/", "v": "a b"})
    assert api.targets == ["/v1/x/a%20b"]


@pytest.mark.parametrize("whole", [True, False])
def test_a_safe_value_is_an_address(load, api, whole):
    api.replies(reply(status=202, Location=api.url * whole + "/jobs/7?full=1"), reply())
    dag = load("""
        tasks:
          submit: {http: {conn_id: api, json: {}}}
          job: {http: {conn_id: api, endpoint: "{{ tasks.submit.headers.Location | safe }}"}}
    """)
    run_dag(dag, connections={"api": {"host": api.url, "login": "me"}})
    assert api.targets == ["/", "/jobs/7?full=1"]
    assert api.requests[1].authorization.username == "me"


def test_an_unknown_connection_is_named(load):
    run = run_dag(load("tasks: {t: {http: {conn_id: shop}}}"))
    assert "Connection 'shop' is not defined" in run.errors["t"]


def test_a_proxy_in_the_connection_is_used(call, api, elsewhere):
    call("endpoint: /x", connection={"extra": {"proxies": {"http": elsewhere.url}}})
    assert (api.targets, elsewhere.targets) == ([], [f"{api.url}/x"])
