"""Any input gives a plan or findings, never an exception; and what passes, Airflow takes."""

import json
import os
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jinja2 import TemplateSyntaxError

from branchline.expressions import reads
from branchline.expressions.syntax import Expression, Template, parse, plain_chains
from branchline.factory import _serialize, try_build
from branchline.findings import ConfigError, has_errors
from branchline.project import Project
from branchline.source.excerpt import show
from branchline.source.reader import read
from branchline.source.tree import Map
from branchline.spec.dag import Dag
from branchline.spec.http import Http
from branchline.spec.keys import keys_of
from branchline.spec.params import Param
from branchline.spec.task import Task
from tests import examples

EFFORT = int(os.environ.get("BRANCHLINE_FUZZ", "1"))
quick = settings(max_examples=200 * EFFORT, derandomize=True, deadline=None, database=None)

YAML_PIECES = [
    *("a", "tasks", ": ", ":", "\n", "\n  ", "\n    ", "\t", "- ", "? ", ", ", "#", " #", "\r\n"),
    *(
        "{",
        "}",
        "[",
        "]",
        "{{",
        "}}",
        "'",
        '"',
        "\\",
        "&a ",
        "*a",
        "<<: ",
        "! ",
        "!!str ",
        "|",
        ">",
    ),
    *("---\n", "...\n", "%", "@", "`", "~", "null", "1", "1e99", "한", "\u3000", "\ufeff", "\x85"),
]
CODE_PIECES = [
    *("tasks", "params", "run", "item", "a", "b", "first_ran", "default", "is", "not", "in", "if"),
    *(".", ".", " ", " ", "(", ")", "[", "]", "|", ",", "-", "==", " > ", "'a'", "1", "0", "1e999"),
    *("{{", "}}", "{{ ", " }}", "{%", "%}", "for", "set", "raw", "true", "None", "é", "\n", "\\"),
]
VALUES = [
    *(None, True, 0, 1, -1, 2.5, 10**30, "", " ", "a", "b", "a.b", "1h", "@daily", "* * * * *"),
    *("2024-01-01", "9999-12-31", "UTC", "{{ x }}", "{{ run.date }}", "{{", "tasks.a", "os.getcwd"),
    *("x" * 300, "all_done", "string", [], {}, ["a"], ["a", "a"], [[]], [None], [{}], {"a": None}),
    *({"a": "b"}, {"a": {"b": []}}, {"tasks": {"a": {}}}, {"if": "x", "then": "b"}, {"": ""}),
]


def joined(pieces):
    return st.lists(st.sampled_from(pieces), max_size=20).map("".join)


@quick
@given(st.one_of(st.binary(max_size=60), joined(YAML_PIECES).map(str.encode)))
def test_the_reader_gives_a_tree_or_findings(content):
    try:
        read(content, "a.yaml", findings := [])
    except ConfigError as error:
        findings = error.findings or pytest.fail("an error with no findings")
    assert all(each.position.line >= 1 and each.position.column >= 1 for each in findings)


TEXTS = st.text(st.characters(max_codepoint=0xFFFF, exclude_categories=["Cs", "Cc"]), max_size=8)
DATA = st.recursive(
    st.none() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=8,
)


@quick
@given(DATA)
def test_the_reader_gives_back_what_was_written(data):
    assert read(json.dumps({"data": data}).encode(), "a.yaml", findings := []) == {"data": data}
    assert findings == []


@quick
@given(joined(CODE_PIECES) | joined(["{{ a.b }}", "{{a}}", "a.b", " > 1", "{", "}", "not", " "]))
def test_the_shortcut_for_simple_code_agrees_with_jinja(text):
    for code in (Expression(text), Template(text)):
        finder = reads._Finder()
        try:
            finder.visit(parse(code), optional=False)
        except TemplateSyntaxError:
            assert plain_chains(code) is None
        else:
            assert plain_chains(code) is None or reads.reads_of(code) == tuple(finder.reads)


def assert_plan_or_findings(repo, content):
    """Returns whether it gave a plan."""
    repo.write("config/example.yaml", content)
    project = Project.find()
    loaded = project.load(advice=True)
    assert "internal" not in {each.code for each in loaded.findings}, (content, loaded.findings)
    assert bool(loaded.plans) != has_errors(loaded.findings), content
    assert "Input should" not in show(loaded.findings, repo.path)
    for plan in loaded.plans:
        built = try_build(plan, project)
        if isinstance(built, list):
            from branchline.project import needs_airflow

            assert needs_airflow(plan), (content, built)
        else:
            _serialize(built)
    return bool(loaded.plans)


def test_any_expression(repo):
    choose = random.Random(1)
    for _ in range(250 * EFFORT):
        code = "".join(choose.choices(CODE_PIECES, k=choose.randint(1, 7)))
        task = choose.choice(
            [{"only_if": code}, {"bash": f"echo {{{{ {code} }}}}"}, {"bash": code}]
        )
        config = {"params": {"a": "x"}, "tasks": {"a": {"bash": "date"}, "b": task}}
        assert_plan_or_findings(repo, json.dumps(config).encode())


@pytest.mark.parametrize("code", ["(" * 5000 + "1" + ")" * 5000, "a" + "|e" * 5000, "9" * 5000])
def test_an_expression_too_large_for_python(repo, code):
    config = {"tasks": {"a": {"only_if": code}, "b": {"bash": f"echo {{{{ {code} }}}}"}}}
    assert {each["code"] for each in repo.check(json.dumps(config))} == {"bad-expression"}


def test_any_value_for_any_key(repo):
    choose = random.Random(2)
    passed = 0
    for _ in range(500 * EFFORT):
        task, http, param = {"bash": "date"}, {"conn_id": "api"}, {"default": "a"}
        config = {"params": {"p": param}, "tasks": {"a": task, "b": {"http": http}}}
        holders = [
            (config, Dag),
            (config, Dag),
            (task, Task),
            (task, Task),
            (http, Http),
            (param, Param),
        ]
        for holder, model in choose.choices(holders, k=choose.choice([1, 1, 2, 4])):
            holder[choose.choice(list(keys_of(model)))] = choose.choice(VALUES)
        passed += assert_plan_or_findings(repo, json.dumps(config).encode())
    assert passed > 20


def test_any_slip_in_an_example(repo):
    choose = random.Random(3)
    texts = [path.read_text() for path in examples.files()]
    assert all(isinstance(read(text.encode(), "", []), Map) for text in texts)
    for _ in range(300 * EFFORT):
        text = choose.choice(texts)
        for _ in range(choose.randint(1, 3)):
            start = choose.randrange(len(text))
            slip = choose.choice(["", "", *YAML_PIECES])
            text = text[:start] + slip + text[start + choose.choice([0, 1, 1, 8]) :]
        assert_plan_or_findings(repo, text.encode())
