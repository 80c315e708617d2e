import subprocess
import sys

import pytest

from branchline.findings import ConfigError


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("endpoint: /x", "needs a `conn_id`, or a whole `url`"),
        ("conn_id: a, url: 'https://h'", "`conn_id` does not go with `url`"),
        ("conn_id: a, endpoint: 'https://h/x'", "a whole URL goes in `url`"),
        ("url: example.com/x", "starts with http://"),
        ("url: 'https://h', auth: bearer", "needs `conn_id`"),
        ("conn_id: a, json: {}, body: x", "one body"),
        ("""conn_id: a, json: '{"a": 1}'""", "as one string"),
        ("conn_id: a, query: {a: {b: 1}}", "a mapping goes in `json`"),
        ('conn_id: a, headers: {X: "a\\nb"}', "holds a newline"),
        ("conn_id: a, headers: {'X Y': a}", "not a valid header name"),
        ("conn_id: a, ok_status: [200, ok]", "not an HTTP status"),
        ("conn_id: a, timeout: 0", "more than zero"),
        ("conn_id: a, max_response_size: big", "not a size"),
        ("conn_id: a, poll_interval: 5s", "without `until`"),
        ("conn_id: a, paginate: {items: response.json}", "exactly one of"),
        ("conn_id: a, paginate: {items: response.json, page: p, send_in: json}", "a `json` body"),
        (
            "conn_id: a, until: response.json.ok, paginate: {items: response.json, page: p}",
            "does not go with `until`",
        ),
    ],
)
def test_a_request_that_makes_no_sense_is_refused(load, keys, message):
    with pytest.raises(ConfigError) as refused:
        load(f"tasks:\n  t:\n    http: {{{keys}}}")
    (finding,) = refused.value.findings
    assert message in finding.message
    assert finding.position.line == 3


@pytest.mark.slow
def test_building_a_dag_does_not_import_the_hook():
    code = (
        "import sys, branchline; branchline.load_dag('batch_job');"
        "sys.exit('airflow.providers.http.hooks.http' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
