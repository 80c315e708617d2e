"""Each kind of wrong expectation fails, at its line. One real run is judged many times."""

import pytest

from branchline.findings import ConfigError
from branchline.testing.expectations import unmet
from branchline.testing.files import Suite
from branchline.testing.scenario_run import ScenarioError
from tests.testing.conftest import Repo

CONFIG = """
    tasks:
      post:
        http:
          url: https://shop.test/a b
          query: {v: 1.10, tag: [x, y]}
          headers: {X-Team: ops}
          json: {n: 1, ok: true}
      form:
        http: {conn_id: api, endpoint: /form, method: PUT, form: {a: 1}, select: response.json}
      route: {branch: {if: tasks.post.json.go, then: count, else: idle}}
      count: {bash: echo 3}
      idle: {group: {tasks: {one: {}, two: {}}}}
      broken: {bash: "false", retries: 1, allow_failure: true}
"""
MOCKS = """
    mocks:
      post: {json: {go: true, rows: [1, 2]}}
      form: [{status: 503}, {json: {id: 7, more: 8}}]
      broken: {fail: out of paper}
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("shop"))
    repo.write("config/example.yaml", CONFIG)
    yield repo, repo.play(MOCKS)
    repo.harness.close()


def judge(shop, expect):
    repo, run = shop
    suite = Suite.parse(f"scenarios: {{it: {{expect: {{{expect}}}}}}}".encode(), "example.yaml")
    problems = unmet(suite.scenarios["it"].expect, repo.harness.subject("example").plan, run)
    return [problem.message for problem in problems]


@pytest.mark.parametrize(
    "expect",
    [
        "state: success, ran: count, skipped: [idle], failed: [broken], upstream_failed: []",
        "results: {count: 3, route: 'true', form: {id: 7, more: 8}, post: {status: 200}}",
        "errors: {broken: of paper}, tries: {broken: 2, idle.one: 0}",
        "requests: {post: {method: post, path: /a b, url: 'https://shop.test/a%20b'}}",
        "requests: {post: {query: {v: 1.10, tag: [x, y], no: null}, headers: {x-team: ops}}}",
        "requests: {post: {json: {ok: true, n: 1}}, form: {form: {a: 1}, body: a=1, count: 2}}",
        "requests: {form: [{method: PUT}, {path: /form}]}",
    ],
)
def test_what_is_true_passes(shop, expect):
    assert judge(shop, expect) == []


@pytest.mark.parametrize(
    ("expect", "message"),
    [
        ("state: failed", "the run's state: expected failed, got success"),
        ("ran: [idle.one]", "`idle.one`: expected success, got skipped"),
        ("ran: [broken]", "`broken`: expected success, got failed"),
        ("skipped: [count]", "`count`: expected skipped, got success"),
        ("failed: [count]", "`count`: expected failed, got success"),
        ("upstream_failed: [broken]", "`broken`: expected upstream_failed, got failed"),
        ("failed: []", "`failed`: expected no task, got broken"),
        ("results: {count: 3.0}", 'expected "3.0", got "3"'),
        ("results: {idle.one: null}", "expected null, got no result (skipped)"),
        ("results: {form: {id: 7}}", 'expected {"id": 7}, got {"id": 7, "more": 8}'),
        ("results: {post: {json: {go: true, rows: [1, 3]}}}", "`json.rows[1]`: expected 3, got 2"),
        ("results: {post: {json: {go: 1, rows: [1, 2]}}}", "`json.go`: expected 1, got true"),
        ("results: {post: {status: 200, text: x}}", 'got {"status": 200}'),
        ("errors: {broken: ink}", 'expected "ink", got MockedError: out of paper'),
        ("errors: {count: ink}", "got no error (success)"),
        ("tries: {broken: 1}", "expected 1, got 2"),
        ("requests: {post: {count: 0}}", "requests from `post`: expected 0, got 1"),
        ("requests: {form: [{method: PUT}]}", "requests from `form`: expected 1, got 2"),
        ("requests: {form: [{}, {path: /x}]}", 'request 2 of `form`, path: expected "/x"'),
        ("requests: {post: {method: GET}}", 'expected "GET", got "POST"'),
        ("requests: {post: {url: 'https://other.test/a b'}}", 'got "https://shop.test/a%20b"'),
        ("requests: {post: {query: {v: 1.1}}}", 'query v: expected "1.1", got "1.10"'),
        ("requests: {post: {query: {tag: x}}}", 'expected "x", got ["x", "y"]'),
        ("requests: {post: {headers: {X-Team: null}}}", 'expected null, got "ops"'),
        ("requests: {post: {json: {n: '1', ok: true}}}", 'at `n`: expected "1", got 1'),
        ("requests: {post: {json: {n: 1}}}", 'got {"n": 1, "ok": true}'),
        ("requests: {form: {json: null}}", "not JSON: a=1"),
        ("requests: {form: {form: {a: 2}}}", 'expected "2", got "1"'),
        ("requests: {form: {body: a=2}}", 'expected "a=2", got "a=1"'),
    ],
)
def test_what_is_false_fails(shop, expect, message):
    [found] = judge(shop, expect)
    assert message in found


def test_a_failure_gives_its_line_each_choice_and_each_error(shop):
    with pytest.raises(ScenarioError) as failure:
        shop[0].play(f"{MOCKS}    expect:\n      ran: [count, idle.one]\n")

    assert str(failure.value).splitlines()[:3] == [
        "example.yaml:8:20: the state of `idle.one`: expected success, got skipped [expectation]",
        "",
        "What happened:",
    ]
    assert "  broken failed: MockedError: out of paper" in str(failure.value)
    assert "  route: saw `tasks.post.json.go` is true" in str(failure.value)
    assert "chose true -> count" in str(failure.value)


@pytest.mark.parametrize(
    ("scenario", "finding"),
    [
        ("expect: {ran: [cont]}", "3:20: `example` has no task `cont`; did you mean `count`?"),
        ("mocks: {pst: {}}", "3:13: `example` has no task `pst`"),
        ("expect: {results: {idle: 1}}", "`idle` is a group"),
        ("expect: {requests: {count: {}}}", "`count` is not an `http` task"),
        ("mocks: {count: {json: {}}}", "its mock is `result` or `fail`"),
        ("mocks: {idle.one: {fail: x}}", "an empty task"),
        ("mocks: {route: {result: count}}", "mock what it reads instead"),
        ("mocks: {post: {by_item: {a: {}}}}", "has no `for_each`"),
        ("mocks: {post: {times: 2}}", "`times` belongs in a list"),
        ("params: {day: 1}", "3:14: `example` has no param `day`"),
        ("todo: pick a day", "remove `todo`: pick a day"),
    ],
)
def test_a_mistake_is_found_without_a_run(shop, scenario, finding):
    with pytest.raises(ScenarioError) as failure:
        shop[0].play(scenario)

    assert finding in str(failure.value)
    assert failure.value.run is None


@pytest.mark.parametrize(
    ("scenario", "finding"),
    [
        ("expcet: {}", "3:5: unknown key `expcet`"),
        ("mocks: {post: [{jsno: 1}]}", "3:21: unknown key `jsno`"),
        ("mocks: {post: {json: 1, text: x}}", "`json` or `text`, not both"),
        ("mocks: {post: {drop: true, status: 500}}", "`status` does not go with `drop`"),
        ("connections: {api: {pasword: x}}", "did you mean `password`?"),
        ("at: Monday", "3:9: `Monday` is not a date"),
    ],
)
def test_a_file_has_the_findings_of_a_config(shop, scenario, finding):
    with pytest.raises(ConfigError) as failure:
        shop[0].play(scenario)

    assert finding in str(failure.value)
