"""Each mistake gives one finding, at the `»` that marks it, with the words that help."""

import re

import pytest

TASK = "\ntasks: {a: {}}"
SEND = "tests.check.objects.send"

MISTAKES = [
    # Keys
    ("»schedul: 1h" + TASK, "unknown-key", "did you mean `schedule`?"),
    ("»Schedule: 1h" + TASK, "unknown-key", "did you mean `schedule`?"),
    ("»task: {a: {}}", "unknown-key", "did you mean `tasks`?"),
    ("defaults: {»retrys: 2}\ntasks: {a: {}, b: {}}", "unknown-key", "did you mean `retries`?"),
    ("defaults: {»catchup: false}" + TASK, "misplaced-key", "did you mean to put it at the top"),
    ("defaults: {»needs: a}" + TASK, "misplaced-key", "put it on a task"),
    ("»retries: 2" + TASK, "misplaced-key", "put it under `defaults`?"),
    ("tasks: {a: {http: {url: 'http://h', »retries: 2}}}", "misplaced-key", "directly under `a`"),
    ("tasks: {a: {bash: date, »env: {A: b}}}", "misplaced-key", "put it under `bash`?"),
    ("tasks: {a: {needs: {»al: [b]}}, b: {}}", "unknown-key", "did you mean `all`?"),
    ("tasks: {g: {group: {tasks: {a: {»bsh: date}}}}, b: {needs: g.a}}", "unknown-key", "`bash`?"),
    ("tasks: {g: {»grup: {tasks: {a: {}}}}, b: {needs: g.a}}", "unknown-key", "`group`?"),
    ("tasks: {a: {needs: load}}\n»load: {bash: date}", "unknown-key", "line it up"),
    ("»shared: &x {colour: red}" + TASK, "unknown-key", "starts with `x-`"),
    ("»schedule: 1h", "missing-key", "needs `tasks`"),
    ("tasks: »{}", "bad-value", "`tasks` is empty"),
    ("»tasks:", "bad-value", "takes a mapping"),
    ("tasks: {a: »echo hi}", "bad-value", "the task `a` takes a mapping"),
    ("tasks:\n  a:\n    »http:", "no-value", "`http` has no value"),
    ("tasks: {a: {bash: date, »python: os.getcwd}}", "two-kinds", "`bash` and `python`"),
    ("tasks: {a: {}, »a: {}}", "repeated-key", "already on line 1"),
    # Other tools
    ("»schedule_interval: 1h" + TASK, "other-format", "write `schedule`"),
    ("»default_args: {retries: 1}" + TASK, "other-format", "write `defaults`"),
    ("tasks: {a: {}, b: {»dependencies: [a]}}", "other-format", "write `needs`"),
    ("tasks: {a: {}, b: {»depends_on: [a]}}", "other-format", "write `needs`"),
    ("tasks: {a: {»operator: x.Y}}", "other-format", "write `uses`"),
    ("tasks: {a: {»sla: 1h}}", "other-format", "`deadline`"),
    ("»tasks:\n  - task_id: a", "other-format", "a mapping here, not a list"),
    ("»sales:\n  tasks: {a: {}}", "other-format", "name the file `sales.yaml`"),
    ("»- a\n- b", "not-a-dag", "`.airflowignore`"),
    ("»", "empty-file", "start its name with `_`"),
    # Names
    ("tasks: {fetch: {}, b: {needs: [»fetsh]}}", "unknown-task", "did you mean `fetch`?"),
    ("tasks: {a: {branch: {if: run.failed, then: »z}}}", "unknown-task", "no task `z`"),
    ("tasks: {a: {only_if: »tasks.z.ok}}", "unknown-task", "no task `z`"),
    ("tasks: {get-user: {}, b: {only_if: »tasks.get-user.ok}}", "unknown-task", "['get-user']"),
    (
        "tasks: {get: {}, get-user: {}, b: {only_if: »tasks.get-user}}",
        "unknown-name",
        "`tasks['get-user']`",
    ),
    ("tasks: {a: {needs: c}, b: {needs: »a}, c: {needs: b}}", "cycle", "a -> b -> c -> a"),
    ("dag_id: »a..b" + TASK, "bad-id", "write `a_b`"),
    (f"dag_id: »{'a' * 251}" + TASK, "bad-id", "250"),
    ("tasks: {»a.b: {}}", "bad-id", "write `a_b`"),
    # Values
    ("schedule: »61 * * * *" + TASK, "bad-schedule", "61 * * * *"),
    ("timezone: »Seoul" + TASK, "bad-timezone", "did you mean `Asia/Seoul`?"),
    ("timezone: »+09:00" + TASK, "bad-timezone", "like Asia/Seoul"),
    ("start_date: »2024-02-30" + TASK, "bad-date", "is not a date"),
    ("start_date: »2024-03" + TASK, "bad-date", "is not a date"),
    ("start_date: »2024-03-01+09:00" + TASK, "bad-date", "is not a date"),
    ("start_date: »2024-03-01 09:00 CST" + TASK, "bad-date", "is not a date"),
    ("start_date: »03/04/2024" + TASK, "bad-date", "2024-03-04 (4 March) or 2024-04-03 (3 April)"),
    ("start_date: »03/04/05" + TASK, "bad-date", "which part is the year"),
    ("start_date: 2024-01-02\nend_date: »2024-01-01" + TASK, "bad-date", "before `start_date`"),
    (
        "timezone: Asia/Seoul\nstart_date: 2024-01-01T00:00Z\nend_date: »2024-01-01 08:00" + TASK,
        "bad-date",
        "before `start_date`",
    ),
    ("tasks: {a: {retry_delay: »P1M}}", "bad-duration", "no fixed length"),
    ("tasks: {a: {retry_delay: »999999999w}}", "bad-duration", "is not a duration"),
    ("tasks: {a: {trigger_rule: »ALL_DONE}}", "bad-value", "did you mean `all_done`?"),
    ("tasks: {a: {retries: »-1}}", "bad-value", "a number from 0 up"),
    ("tasks: {a: {retries: »three}}", "bad-value", "a whole number, not `three`"),
    ("catchup: »false," + TASK, "bad-value", "remove the comma"),
    ("tags: [a, »[b]]" + TASK, "bad-value", "item 2 of `tags` takes text"),
    ("params: {n: {type: integer, »default: x}}" + TASK, "bad-param", "not of type integer"),
    ("params: {n: {»default: true, enum: [0, 1]}}" + TASK, "bad-param", "not one of [0, 1]"),
    ("params: {n: {»default: 9, maximum: 5}}" + TASK, "bad-param", "maximum of 5"),
    ("params: {n: {»default: x, format: date}}" + TASK, "bad-param", "date"),
    ("params: {n: {default: x, »pattern: '('}}" + TASK, "bad-param", "regex"),
    ("params: {n: {»defualt: 1}}" + TASK, "unknown-key", "did you mean `default`?"),
    ("schedule: 1h\nparams: {»n: {type: string}}" + TASK, "bad-param", "needs a default"),
    ("schedule: 1h\nparams: {»n: {type: string, default: null}}" + TASK, "bad-param", "fits"),
    # Expressions
    ("tasks: {a: {only_if: »run.date = 1}}", "bad-expression", "compare with `==`"),
    ("tasks: {a: {only_if: »run.failed || true}}", "bad-expression", "write `or`"),
    ("tasks: {a: {bash: »'echo {{ run.date'}}", "bad-expression", "expected `}}`"),
    ("tasks: {a: {bash: »'docker ps -f {{.ID}}'}}", "bad-expression", "{% raw %}"),
    ("tasks: {a: {bash: »\"echo {% include 'x' %}\"}}", "bad-expression", "another file"),
    ("tasks: {a: {only_if: »parms.x}}", "unknown-name", "did you mean `params`?"),
    ("tasks: {b: {}, a: {only_if: »b.ok}}", "unknown-name", "write `tasks.b`"),
    ("tasks: {a: {only_if: »run.date | lenght}}", "unknown-name", "did you mean `length`?"),
    ("tasks: {a: {only_if: »response.ok}}", "unknown-name", "only in `until`"),
    ("tasks: {a: {bash: »'echo {{ item }}'}}", "unknown-name", "`for_each`"),
    ("tasks: {a: {bash: »'echo {{ execution_date }}'}}", "unknown-name", "Airflow 3 removed"),
    ("vars: {url: x}\ntasks: {a: {bash: »'echo {{ vars.ulr }}'}}", "unknown-name", "`url`?"),
    ("tasks: {a: {only_if: »params.x}}", "undeclared-param", "`params.x` is not declared"),
    ("tasks: {a: {bash: »'echo {{ ds }}'}}", "no-logical-date", "use `run.date`"),
    ("params: {x: a}\ntasks: {a: {only_if: »params.x}}", "text-condition", "params.x == 'a'"),
    ("params: {x: 'false'}\ntasks: {a: {only_if: »not params.x}}", "text-condition", "`false`"),
    (
        "tasks:\n  a:\n    bash: |\n      echo nope\n\n      echo {{ »nope }}",
        "unknown-name",
        "`nope`",
    ),
    ("tasks:\n  a:\n    bash: |\n      date\n      »echo {{ a b }}", "bad-expression", "got 'b'"),
    # Functions
    (f"tasks: {{a: {{python: »{SEND}t}}}}", "bad-import", "did you mean `send`?"),
    ("tasks: {a: {python: »nowhere.f}}", "bad-import", "no module `nowhere`"),
    ("tasks: {a: {python: »tests.check.objets.send}}", "bad-import", "did you mean `objects`?"),
    ("tasks: {a: {python: »tests.check.objects.NOT_A_FUNCTION}}", "bad-import", "not a function"),
    ("tasks: {a: {python: »'include/x.py:f'}}", "bad-import", "write `include.x.f`"),
    ("on_failure_callback: »nowhere.f" + TASK, "bad-import", "no module `nowhere`"),
    ("tasks: {a: {uses: »nowhere.Operator}}", "bad-import", "nowhere"),
    (f"tasks: {{a: {{python: »{SEND}}}}}", "bad-argument", "needs `to`"),
    (f"tasks: {{a: {{python: {SEND}, with: {{»too: x}}}}}}", "bad-argument", "did you mean `to`?"),
    (f"tasks: {{a: {{python: {SEND}, args: »[1, 2, 3]}}}}", "bad-argument", "3 by position"),
    (f"tasks: {{a: {{python: {SEND}, args: x, with: {{»to: y}}}}}}", "bad-argument", "in `args`"),
    ("tasks: {a: {python: »tests.check.objects.decorated}}", "bad-argument", "needs `size`"),
    # YAML
    ("schedule: »@daily" + TASK, "needs-quotes", 'write "@daily"'),
    ("schedule: »*/5 * * * *  # often" + TASK, "needs-quotes", 'write "*/5 * * * *"'),
    ("schedule: »* * * * *" + TASK, "needs-quotes", 'write "* * * * *"'),
    ("tasks:\n  a:\n    bash: »{{ vars.x }}", "needs-quotes", 'write "{{ vars.x }}"'),
    ('tasks:\n  a:\n    bash: »{{ x }} "y"', "needs-quotes", """write '{{ x }} "y"'"""),
    (
        "tasks: {a: {bash: »echo {{ run.date }}, retries: 1}}",
        "needs-quotes",
        '"echo {{ run.date }}"',
    ),
    ("tasks: {a: {only_if: »run.date in [1, 2]}}", "needs-quotes", '"run.date in [1, 2]"'),
    ("tasks:\n  a:\n    bash: »echo a: b", "needs-quotes", 'write "echo a: b"'),
    ("tasks:\n  a:\n    only_if: »'a' in run.date", "needs-quotes", "after its closing quote"),
    ("vars: {msg: hello, »world}" + TASK, "needs-quotes", "text with a comma needs quotes"),
    ("vars: {»a:1}" + TASK, "needs-quotes", "`a: 1`"),
    ("vars: »*shared" + TASK, "needs-quotes", "names no anchor"),
    ("tasks:\n  a:\n    only_if: »! run.failed", "yaml-tag", "write `not`"),
    ("tasks:\n  a:\n    only_if: »!run.failed", "yaml-tag", "write `not`"),
    ("tasks:\n  a:\n  »\tbash: date", "tab", "spaces"),
    ('tasks:\n  a:\n    bash: »"date\n  b: {}', "yaml-syntax", "never closed"),
    ("tasks:\n  a: »{bash: date\n  b: {}", "yaml-syntax", "never closed"),
    ('tasks:\n  a:\n    bash: "grep »\\d"', "yaml-syntax", "single quotes"),
    ("schedule: 1h\n»catchup:false" + TASK, "yaml-syntax", "space after the colon"),
    ("schedule: 1h\ncatchup»：false" + TASK, "yaml-syntax", "U+FF1A"),
    ("tasks:\n  a: {}\n»\u3000b: {}", "yaml-syntax", "U+3000"),
    ("tasks:\n»<<<<<<< HEAD\n  a: {}\n=======\n  b: {}\n>>>>>>> x", "yaml-syntax", "conflict"),
    ("»```yaml" + TASK + "\n```", "yaml-syntax", "Markdown"),
    ("tasks: {a: {}}\n»---\ntasks: {b: {}}", "yaml-syntax", "one YAML document"),
    ("description: a»\x07b" + TASK, "encoding", "U+0007"),
]


@pytest.mark.parametrize(("config", "code", "words"), MISTAKES, ids=lambda text: text[:40])
def test_mistake(repo, config, code, words):
    above = config.partition("»")[0].split("\n")
    (finding,) = repo.check(config.replace("»", "").encode())
    assert (finding["code"], finding["line"], finding["column"]) == (
        code,
        len(above),
        len(above[-1]) + 1,
    )
    assert words in finding["message"]
    assert not re.search("Input should|pydantic|Traceback|Value error", finding["message"])


SOUND = [
    "tasks: {a: {bash: \"echo {{ params.x | default('') }} {{ params.get('y') }}\"}}",
    "tasks: {a: {bash: 'echo {% for n in range(3) %}{{ loop.index }} {{ n }}{% endfor %}'}}",
    "tasks: {a: {bash: 'echo {{ run.time | ds }} {{ macros.uuid.uuid4() }} {{ var.value.x }}'}}",
    "tasks: {a: {bash: 'docker ps -f {% raw %}{{.ID}}{% endraw %}'}}",
    "schedule: 1h\ntasks: {a: {bash: 'echo {{ ds }}'}}",
    "params: {name: ''}\ntasks: {a: {only_if: not params.name}}",
    "params: {a: 2, b: 1}\ntasks: {a: {only_if: params.a-params.b > 0}}",
    "params: {n: {type: string, default: null}}" + TASK,
    "tasks: {a: {params: {own: 1}, bash: 'echo {{ params.own }}'}}",
    "tasks: {a: {for_each: [1], python: tests.check.objects.each, with: {more: '{{ item }}'}}}",
    f"tasks: {{a: {{python: {SEND}, args: ops, with: {{urgent: true}}}}}}",
    "vars: {a: , b: null, c: !!str 1}\ntasks: {a: }",
]


@pytest.mark.parametrize("config", SOUND)
def test_no_finding(repo, config):
    assert repo.check(config) == []


def test_all_of_a_files_mistakes_come_at_once_and_no_others(repo):
    config = """\
schedule: @daily  # needs-quotes
start_date: 03/04/2024  # bad-date
catchup: true
parms: {size: 1}  # unknown-key
tasks:
  fetch:
    http:
      conn_id: api
      endpont: /x  # unknown-key
      query: {q: "{{ nope }}"}  # unknown-name
  pick:
    branch:
      switch: tasks.fetch.json.kind
      csaes: {a: each}  # unknown-key
  each:
    needs: pick
    foreach: [1, 2]  # other-format
    bash: echo {{ item }} {{ params.size }} {{ ds }}
  load:
    needs: [fetsh]  # unknown-task
    only_if: a &&  # bad-expression
    retries: many  # bad-value
    python: nowhere.load  # bad-import
  both:
    retries: -1  # bad-value
    bash: date
    python: os.getcwd  # two-kinds
  my task: {}  # bad-id
  ping: {needs: pong}
  pong: {needs: ping}  # cycle
"""
    lines = enumerate(config.splitlines(), start=1)
    marked = [(number, line.partition("# ")[2]) for number, line in lines if "# " in line]
    assert [(each["line"], each["code"]) for each in repo.check(config)] == marked


def test_an_inherited_value_is_reported_once_where_it_was_written(repo):
    repo.write("config/_defaults.yaml", "tags: [a]\ndefaults: {retries: lots}")
    repo.write("config/team/_defaults.yaml", "templates:\n  api:\n    only_if: nope")
    for name in ("one", "two"):
        repo.write(f"config/team/{name}.yaml", "tasks: {a: {extends: api}, b: {extends: api}}")
    assert repo.places() == [
        ("config/_defaults.yaml", 2, "bad-value"),
        ("config/team/_defaults.yaml", 3, "unknown-name"),
    ]


def test_unreadable_defaults_stop_only_the_files_below_them(repo):
    repo.write("config/team/_defaults.yaml", "defaults: {retries: 1")
    repo.write("config/team/inner/below.yaml", "tasks: {a: {}}")
    repo.write("config/beside.yaml", "tasks: {a: {}}")
    assert repo.places() == [("config/team/_defaults.yaml", 1, "yaml-syntax")]
    assert repo.dag_ids() == ["beside"]


def test_every_environment_is_checked(repo):
    first, second = repo.check("""
        timezone: Mars
        environments:
          dev: {}
          prod: {tasks: {a: {needs: gone}}}
        tasks: {a: {}}
    """)
    assert "environment" not in first["message"]
    assert (second["line"], second["code"]) == (4, "unknown-task")
    assert second["message"].endswith("(in the environment `prod`)")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("raise RuntimeError('boom')", "RuntimeError: boom"),
        ("import gone", "'gone'"),
        ("exit(2)", ""),
    ],
)
@pytest.mark.parametrize("key", ["python", "uses"])
def test_a_module_that_fails_to_import(repo, key, source, words):
    repo.write(
        "failing_module.py", f"print('noise')\n{source}".replace("exit(", "raise SystemExit(")
    )
    (finding,) = repo.check(f"tasks:\n  a:\n    {key}: failing_module.name")
    assert (finding["line"], finding["code"]) == (3, "bad-import")
    assert words in finding["message"]


def test_a_quoting_mistake_hides_nothing_else_on_its_line(repo):
    findings = repo.check("tasks: {a: {needs: z, http: {conn_id: c, json: {msg: hello, world}}}}")
    assert [each["code"] for each in findings] == ["unknown-task", "needs-quotes"]


def test_the_arguments_of_a_callable_object_are_checked(repo):
    source = "class Job:\n    __hash__ = None\n    def __call__(self, day): ...\njob = Job()"
    repo.write("callable_object.py", source)
    (finding,) = repo.check("tasks: {a: {python: callable_object.job, with: {dya: 1}}}")
    assert finding["code"] == "bad-argument"
