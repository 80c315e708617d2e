from branchline.runtime.http import network
from branchline.testing.runner import run_dag
from tests.http_tasks.conftest import reply

UNTIL = "until: response.json.state == 'done'\n"
RUNNING, DONE = reply({"state": "running"}), reply({"state": "done", "rows": 3})


def test_it_polls_through_passing_failures_and_keeps_the_last_reply(call, api, waits):
    busy = reply(status=429, Retry_After="90")
    api.replies(reply(status=404), RUNNING, reply(status=500), busy, DONE)
    run = call(UNTIL + "poll_interval: 10s\nretry_status: 404")
    assert run.results["t"]["json"] == {"state": "done", "rows": 3}
    assert waits == [10, 10, 10, 90]
    assert run.instance("t").tries == 1


def test_it_gives_up_its_slot_between_polls(load):
    task = load(f"tasks: {{t: {{http: {{conn_id: api, {UNTIL}}}}}}}").get_task("t")
    assert (task.mode, task.poke_interval, task.timeout) == ("reschedule", 30, 3600)


def test_a_status_that_will_not_pass_fails_at_once(call, api):
    api.replies(RUNNING, reply(status=403))
    assert "returned 403" in call(UNTIL).errors["t"]
    assert len(api.requests) == 2


def test_a_timeout_says_what_it_last_saw(call, api):
    api.replies(reply({"state": "queued"}), RUNNING)
    with network.replaced_by(network.Network()):  # The runner counts the waits that it skips.
        run = call(UNTIL + "poll_interval: 40m\npoll_timeout: 1h", retries=2)
    assert "still false after poll_timeout (1:00:00)" in run.errors["t"]
    assert '{"state": "running"}' in run.errors["t"]
    assert (run.instance("t").tries, len(api.requests)) == (1, 3)


def test_the_check_and_select_see_only_the_last_reply(call, api):
    api.replies(RUNNING, DONE)
    run = call(UNTIL + "response_check: response.json.rows > 0\nselect: response.json.rows")
    assert run.results == {"t": 3}


def test_each_item_polls_and_runs_bash_on_its_own(load, api, waits):
    api.replies(lambda sent: reply(sent.path) if api.targets.count(sent.path) > 1 else reply(None))
    dag = load("""
        tasks:
          wait:
            for_each: [a, b]
            http:
              conn_id: api
              endpoint: /{{ item }}
              until: response.json is not none
              select: response.json
          say: {for_each: tasks.wait, bash: "echo {{ item }} '{{ '{{ 7*7 }}' }}'"}
    """)
    run = run_dag(dag, connections={"api": api.url})
    assert run.results["say"] == ["/a {{ 7*7 }}", "/b {{ 7*7 }}"]
    assert sorted(api.targets) == ["/a", "/a", "/b", "/b"]
