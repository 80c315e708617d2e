"""What Airflow's UI shows as a DAG's docs, read back through a Markdown parser."""

import pytest
from markdown_it import MarkdownIt

from branchline.build.credentials import without_credentials
from branchline.factory import load_dags

MARKDOWN = MarkdownIt("commonmark").enable("table")
SECRET = "hunter2-xyz"


@pytest.fixture
def docs_of(tmp_path):
    def load(text, encoding="utf-8", defaults=None):
        (tmp_path / "config/team").mkdir(parents=True, exist_ok=True)
        (tmp_path / "config/team/report.yaml").write_bytes(text.encode(encoding))
        if defaults:
            (tmp_path / "config/_defaults.yaml").write_text(defaults)
        return load_dags(tmp_path / "dags")["report"].doc_md

    return load


def code_blocks(docs):
    return [token.content for token in MARKDOWN.parse(docs) if token.type == "fence"]


def table(docs):
    tokens = MARKDOWN.parse(docs)
    cells = [tokens[n + 1] for n, token in enumerate(tokens) if token.type == "td_open"]
    texts = ["".join(child.content for child in cell.children) for cell in cells]
    return [tuple(texts[n : n + 3]) for n in range(0, len(texts), 3)]


def test_shows_own_docs_then_the_path_and_the_yaml(docs_of, tmp_path):
    text = "doc_md: '# Daily report'\n# 주석\ntasks:\n  a: {bash: date}\n"
    docs = docs_of(text)
    assert docs.startswith("# Daily report\n\nBuilt from `config/team/report.yaml`")
    assert code_blocks(docs) == [text]
    assert str(tmp_path) not in docs


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(docs_of, encoding):
    text = "# 주석\ntasks:\n  a: {bash: date}\n"
    assert docs_of(text.replace("\n", "\r\n"), encoding) == docs_of(text)


def test_the_table_has_each_outcome(docs_of):
    docs = docs_of("""
params: {kind: a, size: 1}
tasks:
  pick: {branch: {switch: params.kind, cases: {a: big, b: [x, y]}, default: []}}
  big: {branch: {if: params.size > 9, then: z}}
  x: {branch: {rules: [{if: params.size == 1, then: one}], default: []}}
  y: {short_circuit: params.size > 0}
  z: {branch: {python: include.items.route, targets: two}}
  one: {only_if: params.size < 5}
  two: {}
""")
    assert table(docs) == [
        ("pick", "params.kind is a", "big"),
        ("", "it is b", "x, y"),
        ("", "otherwise", "nothing"),
        ("big", "params.size > 9 is true", "z"),
        ("", "it is false", "nothing"),
        ("x", "params.size == 1", "one"),
        ("", "otherwise", "nothing"),
        ("y", "params.size > 0 is true", "what follows runs"),
        ("", "it is false", "what follows is skipped"),
        ("z", "include.items.route picks two", "two"),
        ("one", "params.size < 5 is true", "this task runs"),
        ("", "it is false", "this task is skipped"),
    ]


def test_markup_in_the_config_stays_text(docs_of):
    text = """\
description: |
  ````
  <img src=x> [link](http://localhost)
params: {kind: a}
tasks:
  pick:
    branch:
      switch: params.kind | lower
      cases: {"`<b>|**x**": a}
  a: {}
"""
    docs = docs_of(text)
    assert code_blocks(docs) == [text]
    assert table(docs) == [("pick", "params.kind | lower is `<b>|**x**", "a")]


def test_an_inherited_edit_changes_the_docs_and_so_the_dag_version(docs_of):
    text = "tasks: {a: {bash: 'echo {{ vars.n }}'}}"
    written = ["vars: {n: 1}", "vars: {n: 2}", "vars: {n: '2'}"]
    assert len({docs_of(text, defaults=defaults) for defaults in written}) == 3


def test_a_starting_task_builds_no_docs(docs_of, monkeypatch):
    monkeypatch.setenv("_AIRFLOW_PARSING_CONTEXT_DAG_ID", "report")
    assert docs_of("tasks: {a: {}}") is None


def test_a_var_that_an_inherited_value_sends_as_a_credential_is_hidden(docs_of):
    text = f"vars: {{shop: {SECRET}}}\ntasks: {{a: {{}}}}"
    defaults = "tasks: {call: {bash: {command: date, env: {API_TOKEN: '{{ vars.shop }}'}}}}"
    assert SECRET not in docs_of(text, defaults=defaults)


def test_a_credential_in_a_condition_is_hidden_in_the_table_too(docs_of):
    text = f"params: {{token: ''}}\ntasks: {{a: {{short_circuit: params.token == '{SECRET}'}}}}"
    assert SECRET not in docs_of(text)


@pytest.mark.parametrize(
    "written",
    [
        "headers: {Authorization: @, Accept: text/plain}",
        "headers:\n  X-Api-Key: @ # 한글\n  X-Other: 1",
        "# 😀 first\nenv: {DB_PASSWORD: @}",
        "params: {client_secret: {default: @}}",
        "tokens: [@, @]",
        "url: https://me:@@host/path",
        "url: https://host/path?day=1&api_key=@&page=2",
        "url: https://hooks.slack.com/services/@",
        "bash: curl -H 'Authorization:Bearer @' localhost",
        "bash: curl -u me:@ localhost",
        "bash: load --password @ --fast",
        "bash: PGPASSWORD='@' psql",
        'body: \'{"password": "@", "user": "me"}\'',
        "# was password: @\ntasks: {}",
        "vars: {shop: @}\nheaders: {Authorization: 'Bearer {{ vars.shop }}'}",
        "environments: {prod: {vars: {token: @}}}",
    ],
)
def test_a_literal_credential_is_starred_and_the_rest_stays(written):
    def with_value(value):
        return written.replace("@@", "@\0").replace("@", value).replace("\0", "@")

    assert without_credentials(with_value(SECRET)) == with_value("***")


@pytest.mark.parametrize(
    "written",
    [
        f"a: &shared {SECRET}\nheaders: {{X-Token: *shared}}",
        f"private_key: |\n  first line\n  {SECRET}\nnext: 1",
        f"token: \"{{{{ var.value.get('t', '{SECRET}') }}}}\"",
        f"token: '{SECRET}{{{{ params.suffix }}}}'",
        f'body: "{{\\"secret\\": \\"{SECRET}\\"}}"',
    ],
)
def test_a_credential_written_indirectly_is_hidden(written):
    assert SECRET not in without_credentials(written)


@pytest.mark.parametrize(
    "written",
    [
        "headers: {Authorization: 'Bearer {{ var.value.token }}'}",
        "http: {conn_id: api, auth: bearer}",
        "tasks:\n  get_token: {bash: date}\n  use: {needs: get_token}",
        "branch: {switch: tasks.a.json.state, cases: {token_expired: refresh}}",
        "headers: {Idempotency-Key: '{{ run.key }}'}",
        "bash: curl -H \"X-Token:$TOKEN\" 'http://localhost:8000/?api_key={{ conn.a.password }}'",
        "if: tasks.login.json.token == none",
    ],
)
def test_what_is_no_literal_credential_stays(written):
    assert without_credentials(written) == written
