"""Mocks, and the ways in which a scenario cannot pass by accident."""

import sys

import pytest

from branchline.testing.fence import Fence, addresses_of
from branchline.testing.scenario_run import ScenarioError

GET = "tasks: {get: {http: {conn_id: api, endpoint: /x}}}"
POLL = """
    tasks:
      wait:
        http: {url: "https://jobs.test/1", until: response.json.done, poll_interval: 1h,
               poll_timeout: 90m}
"""
FUNCTIONS = "tests.testing.functions"


def fails(branchline, config, message, **options):
    with pytest.raises(ScenarioError, match=message) as failure:
        branchline.run_yaml(config, **options)
    return failure.value


@pytest.mark.parametrize(
    ("mocks", "message"),
    [
        ({}, "`get` sent GET https://api.test/x, and has no mock"),
        ({"get": [{"status": 503}]}, "its list of 1 is used up"),
        ({"get": [{"status": 404}, {}]}, "only 1 of the 2 mocks for `get` were used"),
    ],
)
def test_mocks_must_fit_the_requests_even_if_a_failure_is_expected(branchline, mocks, message):
    failure = fails(branchline, GET, message, mocks=mocks, expect={"state": "failed"})

    assert len(failure.findings) == 1


def test_the_mock_of_a_skipped_task_is_unused(branchline):
    config = "tasks: {gate: {short_circuit: 1 > 2}, say: {needs: gate, bash: echo}}"

    fails(branchline, config, "the mock for `say` was never used", mocks={"say": {"result": 1}})


def test_expecting_requests_of_a_task_that_sent_none_fails(branchline):
    options = {"mocks": {"get": {"result": 1}}, "expect": {"requests": {"get": {"method": "GET"}}}}

    fails(branchline, GET, "expected 1, got 0", **options)


def test_a_drop_is_repeated_and_a_timeout_uses_a_retry(branchline):
    config = f"{GET}\ndefaults: {{retries: 1, retry_delay: 1h}}"
    replies = [{"drop": True, "times": 2}, {"timeout": True}, {"text": "at last"}]

    run = branchline.run_yaml(config, mocks={"get": replies})

    assert run.results["get"]["text"] == "at last"
    assert (len(run.requests["get"]), run.instance("get").tries) == (4, 2)
    assert "timed out" in run.logs["get"]


@pytest.mark.parametrize(
    ("mock", "polls"),
    [([{"json": {"done": False}, "times": 3}], 3), ({"json": {"done": False}}, 2)],
    ids=["its skipped waits count", "a lone reply ends it early"],
)
def test_a_poll_times_out(branchline, mock, polls):
    run = branchline.run_yaml(POLL, mocks={"wait": mock})

    assert "poll_timeout" in run.errors["wait"]
    assert len(run.requests["wait"]) == polls


def test_mocks_go_by_item_or_in_the_items_order(branchline):
    config = """
        tasks:
          named:
            for_each: [eu, 2, {a: 1}]
            http: {url: "https://x.test/", select: response.text}
          none: {for_each: [], bash: "false"}
          listed: {for_each: [a, b], bash: "false"}
    """
    by_item = {"eu": [{"status": 503}, {"text": "E"}], 2: {"text": "two"}}
    mocks = {"named": {"by_item": by_item}, "listed": [{"result": "A"}, {"result": "B"}]}

    run = branchline.run_yaml(config, mocks=mocks, expect={"results": {"none": []}})

    assert run.results == {"named": ["E", "two", "two"], "listed": ["A", "B"]}


def test_an_item_with_no_mock_does_not_run(branchline, tmp_path):
    config = f"tasks: {{each: {{for_each: [a, b], bash: touch {tmp_path}/ran}}}}"

    fails(branchline, config, "has no mock", mocks={"each": {"by_item": {"a": {"result": 1}}}})

    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "pick",
    [
        f"{{branch: {{python: {FUNCTIONS}.never_called, targets: [a, b]}}}}",
        """{uses: airflow.providers.standard.operators.weekday.BranchDayOfWeekOperator,
            with: {week_day: monday, follow_task_ids_if_true: a, follow_task_ids_if_false: a},
            targets: [a, b]}""",
    ],
    ids=["function", "operator"],
)
def test_a_mocked_branch_still_branches(branchline, pick):
    config = f"tasks: {{pick: {pick}, a: {{}}, b: {{}}}}"

    run = branchline.run_yaml(config, mocks={"pick": {"result": "b"}})

    assert (run.ran, run.skipped) == ({"pick", "b"}, {"a"})
    assert run.decisions["pick"]["chose"] == ["b"]


@pytest.mark.parametrize(
    ("auth", "header"),
    [
        ("none", None),
        ("bearer", "Bearer test-password"),
        ("oauth2", "Bearer test-token"),
        ("basic", "Basic dGVzdC1sb2dpbjp0ZXN0LXBhc3N3b3Jk"),
    ],
)
def test_a_stand_in_replaces_the_users_connection(branchline, monkeypatch, auth, header):
    monkeypatch.setenv("AIRFLOW_CONN_API", "http://user:real@127.0.0.1")
    config = f"tasks: {{get: {{http: {{conn_id: \"{{{{ 'api' }}}}\", auth: {auth}}}}}}}"

    [request] = branchline.run_yaml(config, mocks={"get": {}}).requests["get"]

    assert (request.url, request.headers.get("authorization")) == ("https://api.test/", header)


@pytest.mark.parametrize(
    "task",
    [f"{{python: {FUNCTIONS}.host_of, args: [db]}}", "{sql: {conn_id: db, query: select 1}}"],
    ids=["python", "sql"],
)
def test_other_tasks_do_not_see_the_users_connection(branchline, monkeypatch, tmp_path, task):
    monkeypatch.setenv("AIRFLOW_CONN_DB", f"sqlite:///{tmp_path}/users.db")
    config = f"tasks: {{look: {task}}}"

    fails(branchline, config, "needs a connection", mocks={}, expect={"state": "failed"})


def test_a_function_reaches_only_the_servers_of_its_scenario(branchline, httpserver):
    httpserver.expect_request("/").respond_with_data("reached")
    url = httpserver.url_for("/")
    config = f"tasks: {{call: {{python: {FUNCTIONS}.fetch_quietly, args: ['{url}']}}}}"

    fails(branchline, config, f"tried to reach localhost:{httpserver.port}", mocks={})
    assert httpserver.log == []

    run = branchline.run_yaml(config, mocks={}, connections={"local": url})
    assert run.results == {"call": "reached"}


def test_a_commands_request_fails_the_scenario(branchline, httpserver):
    url = httpserver.url_for("/orders")
    script = f"import urllib.request as r; r.urlopen('{url}')"
    config = f'tasks:\n  call:\n    bash: {sys.executable} -S -c "{script}" || true'

    fails(branchline, config, f"tried to reach {url}", mocks={})

    assert httpserver.log == []


def test_which_addresses_are_allowed():
    connections = ["postgres://db.test:5432/x", {"host": "https://api.test"}, "sqlite:///x.db"]
    fence = Fence(addresses_of(connections), loopback=True)

    assert fence.allows("db.test", 5432)
    assert fence.allows("127.0.0.1", 80)
    assert not fence.allows("db.test", 80)
    assert not fence.allows("api.test", 443)


def test_without_mocks_a_test_drives_httpserver_itself(branchline, httpserver):
    httpserver.expect_oneshot_request("/x").respond_with_data("", 503, {"Retry-After": "50"})
    httpserver.expect_oneshot_request("/x").respond_with_json({"n": 1})

    run = branchline.run_yaml(GET, connections={"api": httpserver.url_for("/")}, timeout=20)

    assert run.results["get"]["json"] == {"n": 1}


def test_a_hung_command_is_ended(branchline):
    fails(branchline, "tasks: {nap: {bash: sleep 600}}", "after 2s, in task 'nap'", timeout=2)


def test_a_time_before_the_start_date_is_refused(branchline):
    fails(branchline, f"start_date: 2026-01-01\n{GET}", "not at 2025-01-01", at="2025-01-01")


def test_values_stay_as_typed_and_a_time_may_be_in_the_future(repo):
    repo.write(
        "config/example.yaml",
        """
        params: {version: "1.0", dry: true}
        tasks:
          say:
            bash: echo {{ params.version }} {{ params.dry }} {{ var.value.v }} {{ run.date }}
          key: {bash: "echo {{ conn.db.password | length }} {{ conn.db.port + 1 }}"}
        """,
    )

    run = repo.play(
        """
        params: {version: 1.10, dry: no}
        variables: {v: 2.50}
        connections: {db: {password: 12345.0, port: 80}}
        at: 2090-01-01
        """
    )

    assert run.results == {"say": "1.10 false 2.50 2090-01-01", "key": "7 81"}
