"""`branchline test --scaffold`."""

import pytest

from branchline.testing.files import Suite
from branchline.testing.scaffold import scaffold

GATE = "params: {go: true}\ntasks: {gate: {short_circuit: params.go}}"
OWN = "scenarios:\n    # Mine.\n    open: {}"

SOLVABLE = {
    "nested, with a check and a select": """
        params: {mode: fast, limit: {type: integer}}
        vars: {floor: 0.5}
        tasks:
          score:
            http: {conn_id: api, response_check: response.json.ok, select: response.json.data}
          mode: {branch: {switch: params.mode, cases: {1.10: band}, default: []}}
          band: {branch: {if: vars.floor < tasks.score.p < 0.8, then: post}}
          post: {http: {conn_id: api, endpoint: "/{{ tasks.score.id }}/{{ params.limit }}"}}
    """,
    "a status, a Variable and a command": """
        tasks:
          get: {http: {conn_id: api, ok_status: [200, 404]}}
          say: {bash: "false"}
          route:
            branch:
              rules:
                - {if: tasks.get.status == 404 or tasks.get.json.id is none, then: []}
                - {if: var.value.env == 'prod' and tasks.say | int >= 10, then: []}
              default: []
    """,
    "a time window, in a group": """
        timezone: Asia/Seoul
        tasks:
          night:
            group:
              tasks:
                load: {only_if: "run.between('22:00', '06:00') and run.weekday != 'monday'"}
    """,
    "pages and items": """
        tasks:
          pages: {http: {conn_id: api, paginate: {items: response.json.rows, page: p}}}
          list: {http: {conn_id: api}}
          any: {short_circuit: tasks.pages.items | length > 1}
          each:
            needs: any
            for_each: tasks.list.json.users
            http: {conn_id: api, endpoint: "/{{ item.id }}"}
    """,
    "the items of pages": """
        tasks:
          pages: {http: {conn_id: api, paginate: {items: response.json.rows, page: p}}}
          each: {for_each: tasks.pages.items, http: {conn_id: api, endpoint: "/{{ item.id }}"}}
          none: {for_each: [], bash: "false"}
    """,
    "no decision": "tasks: {say: {bash: 'false'}}",
}


def run(repo):
    return scaffold(repo.harness.project, "example", [repo.path / "tests/scenarios"])


def scenarios(repo, name="example.yaml"):
    return Suite.read(repo.path / "tests/scenarios" / name, name).scenarios


@pytest.mark.parametrize("config", SOLVABLE.values(), ids=SOLVABLE)
def test_works_out_every_outcome(repo, config):
    repo.write("config/example.yaml", config)

    run(repo)

    # A scenario that did not pass when it was tried has a `todo`.
    plan = repo.harness.subject("example").plan
    outcomes = sum(len(decision.arms) for decision in plan.decisions)
    assert [each.todo for each in scenarios(repo).values()] == [None] * max(outcomes, 1)


def test_leaves_a_marked_blank_for_a_function_and_writes_it_once(repo):
    repo.write(
        "config/example.yaml",
        """
        params: {go: true}
        tasks:
          pick: {branch: {python: builtins.str, targets: [gate]}}
          gate: {short_circuit: params.go}
        """,
    )

    run(repo)
    written = scenarios(repo)

    assert "make `pick` choose `gate`" in written["pick chooses gate"].todo
    assert written["gate is false"].todo is None
    assert written["gate is false"].mocks["pick"].result == "gate"
    run(repo)
    assert scenarios(repo) == written


@pytest.mark.parametrize("own", [OWN, f"\ufeff{OWN}\n".replace("\n", "\r\n")], ids=["LF", "CRLF"])
def test_appends_only_what_is_missing(repo, own):
    repo.write("config/example.yaml", GATE)
    file = repo.write("tests/scenarios/example.yaml", "")
    file.write_bytes(own.encode())

    run(repo)

    assert file.read_bytes().startswith(own.encode())
    assert list(scenarios(repo)) == ["open", "gate is false"]
    assert scenarios(repo)["gate is false"].params == {"go": "false"}


def test_writes_beside_a_file_that_cannot_be_appended_to(repo):
    repo.write("config/example.yaml", GATE)
    file = repo.write("tests/scenarios/example.yaml", "scenarios: {open: {}}")

    run(repo)

    assert file.read_text() == "scenarios: {open: {}}"
    assert list(scenarios(repo, "example_2.yaml")) == ["gate is false"]
    assert "already take every outcome" in run(repo)
