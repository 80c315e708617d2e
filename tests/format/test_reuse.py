import datetime as dt

import pytest

from branchline.project import Project
from branchline.testing.runner import run_dag


def test_each_layer_wins_over_the_one_before(configs):
    configs.write("_defaults.yaml", "defaults: {owner: root, queue: root, pool: root, retries: 1}")
    configs.write("team/_defaults.yaml", "defaults: {queue: team}\ntemplates: {t: {retries: 4}}")
    configs.write(
        "team/layers.yaml",
        """
        defaults: {retries: 2}
        templates:
          wider: {extends: t, pool: null, priority_weight: 3}
          other: {extends: t, priority_weight: 4}
        tasks:
          plain:
          g:
            retries: 3
            pool: group
            group:
              tasks:
                inner: {group: {tasks: {deep: {}}}}
                templated: {extends: t}
                both: {extends: [wider, other]}
                own: {extends: t, retries: 5}
        """,
    )
    dags = configs.dags("tasks: {a: {}}")
    options = {task.task_id: (task.retries, task.pool) for task in dags["layers"].tasks}
    assert options == {
        "plain": (2, "root"),
        "g.inner.deep": (3, "group"),
        "g.templated": (4, "group"),
        "g.both": (4, "default_pool"),
        "g.own": (5, "group"),
    }
    both = dags["layers"].get_task("g.both")
    assert (both.owner, both.queue, both.priority_weight) == ("root", "team", 4)
    assert (dags["example"].get_task("a").queue, dags["example"].get_task("a").retries) == (
        "root",
        1,
    )


def test_kinds_merge_deeply_and_a_shorthand_keeps_what_it_inherits(configs, calls):
    configs.write("scripts/greet.sh", 'echo "$A $B" {{ vars.word }} ${#A}\r\n')
    run = configs.run("""
        vars: {word: "a;b"}
        defaults:
          bash: {env: {A: one}}
          on_success_callback: {uses: tests.format.parts.Notify, with: {text: default}}
        templates:
          greet: {bash: {env: {B: two}}}
        tasks:
          a: {extends: greet, bash: {$file: scripts/greet.sh}}
          b: {needs: a, bash: echo "$A$B", on_success_callback: {python: tests.format.parts.note}}
    """)
    assert run.results == {"a": "one two a;b 3", "b": "one"}
    assert calls == [("ops", "default"), ("called",)]


def test_a_template_can_hold_a_whole_group(configs):
    run = configs.run("""
        templates:
          stage:
            group:
              tasks:
                get: {python: tests.format.parts.echo, with: {value: 1}}
                use: {python: tests.format.parts.echo, with: {value: "{{ tasks.get + 1 }}"}}
        tasks:
          pick: {branch: {if: 1 > 2, then: eu, else: outer}}
          eu: {extends: stage}
          outer:
            task_display_name: The rest
            group:
              tasks:
                us: {extends: stage, group: {tasks: {get: {with: {value: 10}}}}}
          end:
            needs: [eu, outer]
            python: tests.format.parts.echo
            args: "{{ first_ran(tasks.eu.use, tasks.outer.us.use) }}"
    """)
    assert (run.skipped, run.results["end"]) == ({"eu.get", "eu.use"}, 11)


def test_a_matrix_makes_one_dag_for_each_row(configs, httpserver):
    httpserver.expect_request("/a b", query_string="bucket=data-us").respond_with_json({})
    dags = configs.dags("""
        matrix:
          - {region: eu, when: 0 6 * * *, tries: 1, path: x, tags: [a]}
          - {region: us, when: 2h, tries: 2, path: a b, tags: ["b: [c"]}
        dag_id: sales_{{ matrix.region }}
        description: Sales in {{ matrix.region | upper }}
        schedule: "{{ matrix.when }}"
        tags: "{{ matrix.tags }}"
        vars: {prefix: data, bucket: "{{ vars.prefix }}-{{ matrix.region }}"}
        params: {bucket: "{{ vars.bucket }}"}
        tasks:
          get:
            retries: "{{ matrix.tries }}"
            http:
              conn_id: api
              endpoint: /{{ matrix.path }}
              query: {bucket: "{{ params.bucket }}"}
              timeout: "{{ matrix.tries }}m"
    """)
    eu, us = dags["sales_eu"], dags["sales_us"]
    assert (eu.schedule, us.schedule) == ("0 6 * * *", dt.timedelta(hours=2))
    assert (us.description, set(us.tags), us.get_task("get").retries) == (
        "Sales in US",
        {"b: [c"},
        2,
    )
    assert run_dag(us, connections={"api": httpserver.url_for("/")}).state == "success"
    assert httpserver.log[0][0].environ["RAW_URI"] == "/a%20b?bucket=data-us"


ENVIRONMENTS = """
    schedule: 1h
    tags: base
    vars: {pool: small}
    environments:
      prod: {tags: prod, vars: {pool: large}, tasks: {debug: null}}
    tasks:
      a: {pool: "{{ vars.pool }}"}
      debug: {}
"""


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ("", (True, {"base"}, "small", 2)),
        ("dev", (False, {"base"}, "small", 2)),
        ("prod", (True, {"base", "prod"}, "large", 1)),
    ],
)
def test_the_environment_overrides_the_rest(configs, monkeypatch, environment, expected):
    monkeypatch.setenv("BRANCHLINE_ENV", environment)
    configs.write("_defaults.yaml", "environments: {dev: {schedule: null}, prod: {}}")
    configs.write("other.yaml", "tasks: {a: {}, debug: {}}")
    dags = configs.dags(ENVIRONMENTS)
    dag = dags["example"]
    assert (bool(dag.schedule), set(dag.tags), dag.get_task("a").pool, len(dag.tasks)) == expected
    assert (set(dags["other"].tags), len(dags["other"].tasks)) == (set(), 2)


def test_an_unknown_environment_is_an_error(configs, monkeypatch):
    monkeypatch.setenv("BRANCHLINE_ENV", "prd")
    assert "did you mean `prod`? [unknown-environment]" in configs.finding(ENVIRONMENTS)


def test_check_covers_environments_that_are_not_chosen(configs, capsys):
    from branchline.cli import main

    configs.write("example.yaml", "environments: {prod: {schedule: 61 * * * *}}\ntasks: {a: {}}")
    assert not Project([configs.folder], configs.repo).load().findings
    assert main(["check", "--config", str(configs.folder)]) == 1
    assert "bad-schedule" in capsys.readouterr().out


def doubling(levels):
    def level(n):
        return f"t{n}: {{group: {{tasks: {{a: {{extends: t{n + 1}}}, b: {{extends: t{n + 1}}}}}}}}}"

    return f"templates: {{{', '.join(map(level, range(levels)))}, t{levels}: {{}}}}"


def test_templates_that_multiply_are_stopped(configs):
    _, findings = configs.load(f"{doubling(40)}\ntasks: {{a: {{extends: t0}}}}")
    assert [each.code for each in findings] == ["limit"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("templates: {api: {}}\ntasks: {a: {extends: apy}}", "2: there is no template `apy`; did"),
        ("templates: {x: {extends: y}, y: {extends: x}}\ntasks: {a: {extends: x}}", "x -> y -> x"),
        ("templates: {x: {group: {tasks: {b: {extends: x}}}}}\ntasks: {a: {extends: x}}", "x -> x"),
        ("templates: {x: {retries: many}}\ntasks: {a: {extends: x}, b: {extends: x}}", "1: "),
        ("tasks: {a: {retry_delay: '{{ params.wait }}'}}", "but not `params` [early-template]"),
        ("params: {day: '{{ ds }}'}\ntasks: {a: {}}", "but not `ds` [early-template]"),
        ("vars: {day: '{{ run.date }}'}\ntasks: {a: {}}", "but not `run` [early-template]"),
        ("tasks: {a: {pool: '{{ vars.pool }}'}}", "there is no `pool`"),
        ("tasks: {a: {pool: '{{ vars. }}'}}", "does not parse"),
        ("vars: {d: {retries: 1}}\ndefaults: '{{ vars.d }}'\ntasks: {a: {}}", "takes a mapping"),
        ("doc_md: README.md\ntasks: {a: {}}", "write `{$file: README.md}`"),
        ("matrix: [{a: 1}, {a: 2}]\ntasks: {a: {}}", "needs its own id"),
        ("matrix: {region: [eu, us]}\ntasks: {a: {}}", "`matrix`"),
        ("tasks: {a: {bash: {$file: gone.sh}}}", "cannot read `gone.sh`"),
        ("on_failure_callback: {python: os.getcwd, with: {a: '{{ oops'}}\ntasks: {a: {}}", "parse"),
    ],
)
def test_mistakes(configs, text, message):
    assert message in configs.finding(text)
