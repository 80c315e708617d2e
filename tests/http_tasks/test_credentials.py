import json
import re
import traceback
from base64 import b64encode

import pytest
from airflow.serialization.serialized_objects import LazyDeserializedDAG

from branchline.testing import internals
from branchline.testing.runner import run_dag
from tests.http_tasks.conftest import reply


@pytest.mark.parametrize(
    ("keys", "header"),
    [
        ("", "Basic " + b64encode("me:pässword".encode()).decode()),
        ("auth: none", None),
        ("headers: {authorization: Token mine}", "Token mine"),
    ],
)
def test_a_login_is_sent_unless_the_task_says_otherwise(call, api, keys, header):
    call(keys, connection={"login": "me", "password": "pässword"})
    assert api.requests[0].headers.get("Authorization") == header


def test_bearer_sends_the_password(call, api):
    call("auth: bearer", connection={"password": "abc123\n"})
    assert api.requests[0].headers["Authorization"] == "Bearer abc123"


def test_a_missing_credential_is_named(call, api):
    assert "has no password, which `auth: bearer` needs" in call("auth: bearer").errors["t"]
    assert api.requests == []


def oauth2(server, **extra):
    return {"login": "id", "password": "shh", "extra": {"token_url": server.url + "/t", **extra}}


@pytest.mark.parametrize(("lifetime", "tokens"), [(3600, ["t1", "t1"]), ("5", ["t1", "t2"])])
def test_oauth2_gets_a_token_and_renews_it(call, api, elsewhere, lifetime, tokens):
    elsewhere.replies(*(reply({"access_token": t, "expires_in": lifetime}) for t in ("t1", "t2")))
    api.replies(reply([1]), reply([]))
    keys = "auth: oauth2\npaginate: {items: response.json, page: p}"
    call(keys, connection=oauth2(elsewhere, scope=["read", "write"]))
    asked = elsewhere.requests[0]
    assert asked.form.to_dict() == {"grant_type": "client_credentials", "scope": "read write"}
    assert (asked.authorization.username, asked.authorization.password) == ("id", "shh")
    assert [request.authorization.token for request in api.requests] == tokens
    assert "scope" not in api.requests[0].headers


def test_oauth2_can_send_the_client_in_the_form(call, elsewhere):
    elsewhere.replies(reply({"access_token": "t1"}))
    assert call(connection=oauth2(elsewhere, client_auth="body")).state == "success"
    assert elsewhere.requests[0].form["client_secret"] == "shh"
    assert elsewhere.requests[0].authorization is None


@pytest.mark.parametrize(
    ("answer", "message"),
    [(reply({"error": "invalid_client"}, 401), "invalid_client"), (reply([]), "access_token")],
)
def test_a_refused_token_request_says_why(call, api, elsewhere, answer, message):
    elsewhere.replies(answer)
    assert message in call(connection=oauth2(elsewhere)).errors["t"]
    assert api.requests == []


@pytest.mark.parametrize("auth", ["basic", "bearer", "oauth2"])
@pytest.mark.parametrize("status", [200, 401])
def test_no_secret_is_kept_or_shown(load, api, elsewhere, monkeypatch, auth, status):
    """The server echoes the whole request, and the log is read before the runner masks it."""
    monkeypatch.setattr(internals, "redact", lambda text: text)
    elsewhere.replies(reply({"access_token": "MARKER-token"}))
    api.replies(
        lambda sent: reply([sent.environ["RAW_URI"], dict(sent.headers), sent.json], status)
    )
    dag = load(f"""
        tasks:
          t:
            http:
              conn_id: api
              auth: {auth}
              endpoint: /{{{{ var.value.path_secret }}}}
              query: {{q: "{{{{ conn.api.password }}}}"}}
              headers:
                X-Custom: "v1 {{{{ var.value.shop_token }}}}"
                X-Api-Key: "{{{{ var.value.shop }}}}"
              json: {{a: "{{{{ var.value.body_secret }}}}"}}
              log_response: true
    """)
    extra = {"token_url": elsewhere.url, "X-Signature": "MARKER-extra"}
    password = "MARKER/pass word"
    run = run_dag(
        dag,
        connections={"api": {"host": api.url, "login": "me", "password": password, "extra": extra}},
        variables={
            name: f'MARKER-"{name}"'
            for name in ("path_secret", "shop_token", "shop", "body_secret")
        },
    )
    task = run.instance("t")
    assert task.state == ("success" if status == 200 else "failed")
    assert api.requests[0].headers["X-Custom"] == 'v1 MARKER-"shop_token"'
    operator = dag.get_task("t")
    seen = json.dumps(
        [
            run.log,
            task.xcoms,
            traceback.format_exception(task.error),
            [getattr(operator, name) for name in operator.template_fields],
            LazyDeserializedDAG.from_dag(dag).data,
            dag.doc_md,
        ],
        default=str,
    )
    assert "***" in seen
    assert re.findall(".{0,40}MARKER.{0,30}", seen) == []
    assert b64encode(f"me:{password}".encode()).decode() not in seen


def test_a_connection_error_shows_no_secret(call, raw_server):
    url = raw_server(lambda handler: setattr(handler, "close_connection", True))
    run = call(f"url: {url.replace('//', '//me:MARKER1@')}/x?token=MARKER2")
    shown = "".join(traceback.format_exception(run.instance("t").error))
    assert f"GET {url}/x?token=*** failed" in shown
    assert "MARKER" not in shown + run.log


def test_data_that_only_looks_secret_is_kept(call, api):
    data = {"role": "postgres", "name": "postgres-main-1", "key": "order-123456", "token": "new-1"}
    api.replies(reply(data))
    keys = "query: {name: postgres-main-1, key: order-123456}"
    assert (
        call(keys, connection={"login": "a", "password": "postgres"}).results["t"]["json"] == data
    )
