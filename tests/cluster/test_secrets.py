import json
import re

import pytest
from werkzeug import Response

pytestmark = pytest.mark.cluster

PASSWORD, TOKEN = "marker-7f3a/pass+word", "marker-91bc-token"


def echo(request):
    seen = {"headers": dict(request.headers), "url": request.url}
    return Response(json.dumps(seen), int(request.path[-3:]), content_type="application/json")


def test_a_secret_is_in_no_log_result_or_rendered_field(airflow, stack, mock):
    mock.expect_request(re.compile("/echo/")).respond_with_handler(echo)
    connection = {"conn_type": "http", "host": mock.url_for(""), "password": PASSWORD}
    airflow.call("POST", "connections", json={"connection_id": "secret_api", **connection})
    airflow.call("POST", "variables", json={"key": "shop_token", "value": TOKEN})
    airflow.unpause("secretive")

    run = airflow.trigger("secretive")

    states = {"succeeds": "success", "fails": "failed", "prints": "success"}
    assert airflow.outcome(run) == ("failed", states)
    assert {request.authorization.token for request, _ in mock.log} == {PASSWORD}
    logs = [file.read_text() for file in stack.home.glob("logs/dag_id=secretive/**/*.log")]
    assert len(logs) == 3
    assert all("***" in log for log in logs)
    stored = [
        airflow.get(f"{run}/taskInstances"),
        airflow.get(f"{run}/taskInstances/succeeds/xcomEntries/return_value"),
    ]
    for text in [*logs, stack.output("worker-1"), stack.output("worker-2"), json.dumps(stored)]:
        assert "marker-" not in text
