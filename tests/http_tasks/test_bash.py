import pytest

from branchline.findings import ConfigError
from branchline.testing.runner import run_dag
from tests.http_tasks.conftest import reply

TEXT = """a  '$(echo ran)' "`echo ran`"; {{ 7*7 }} 한글"""


def test_values_from_a_reply_a_param_and_the_conf_stay_text(load, api):
    api.replies(reply(TEXT))
    dag = load("""
        params: {p: ""}
        tasks:
          get: {http: {conn_id: api}}
          bare: {bash: "echo {{ tasks.get.json }}"}
          double: {bash: 'echo "{{ params.p }}"'}
          single: {bash: "echo '{{ dag_run.conf.other }}'"}
          env: {bash: {command: 'echo "$V"', env: {V: "{{ params.p }}"}}}
    """)
    run = run_dag(dag, params={"p": TEXT, "other": TEXT}, connections={"api": api.url})
    assert [run.results[name] for name in ("bare", "double", "single", "env")] == [TEXT] * 4


def test_blocks_shape_the_command_and_it_is_rendered_once(load):
    dag = load("""
        tasks:
          loop: {bash: "printf '[%s]'{% for x in ['a b', ''] %} {{ x }}{% endfor %}"}
          flag: {bash: "printf '[%s]' {{ '--a' if 1 > 2 }} {{ '--b' if 1 < 2 }} {{ [true] }}"}
          raw: {bash: "echo {% raw %}'{{.Id}}'{% endraw %} ${#HOME[@]} run.sh"}
    """)
    assert run_dag(dag).results == {
        "loop": "[a b][]",
        "flag": "[--b][[true]]",
        "raw": "{{.Id}} 1 run.sh",
    }


def test_options(load, tmp_path, monkeypatch):
    monkeypatch.setenv("OUTER", "kept")
    dag = load(f"""
        tasks:
          kept: {{bash: {{command: echo $OUTER $V, env: {{V: 1.10}}}}}}
          alone: {{bash: {{command: "echo $OUTER {{{{ 1 }}}}", append_env: false}}}}
          folder: {{bash: {{command: pwd, cwd: {tmp_path}}}}}
          korean: {{bash: {{command: printf '\\xc7\\xd1', output_encoding: euc-kr}}}}
          skips: {{bash: exit 99}}
          skips_too: {{bash: {{command: exit 3, skip_on_exit_code: [3, 4]}}}}
          fails: {{bash: {{command: exit 99, skip_on_exit_code: []}}}}
    """)
    run = run_dag(dag)
    assert run.results == {
        "kept": "kept 1.10",
        "alone": "1",
        "folder": str(tmp_path),
        "korean": "한",
    }
    assert (run.skipped, run.failed) == ({"skips", "skips_too"}, {"fails"})


@pytest.mark.parametrize(("size", "state"), [(130_000, "success"), (130_001, "failed")])
def test_the_size_of_a_value_is_limited(load, size, state):
    run = run_dag(load("tasks: {t: {bash: ': {{ params.v }}'}}"), params={"v": "x" * size})
    assert run.state == state
    assert ("at most 130,000 bytes" in run.log) == (state == "failed")


def test_no_value_is_in_a_rendered_field(load):
    def around(context, execute):
        result = execute()
        fields.extend(getattr(context["task"], name) for name in context["task"].template_fields)
        return result

    fields = []
    dag = load(
        "tasks: {t: {bash: {command: ': {{ var.value.a }}', env: {B: '{{ var.value.a }}'}}}}"
    )
    assert run_dag(dag, variables={"a": "MARKER"}, around=around).state == "success"
    assert "BRANCHLINE_VALUE_1" in str(fields)
    assert "MARKER" not in str(fields)


@pytest.mark.parametrize(
    "command",
    [
        "echo $(( {{ run.date }} ))",
        "{{ run.date }}",
        "{% if run.date %}echo{% else %}eval{% endif %} {{ run.date }}",
        "{% filter replace(1, 2) %}echo {{ run.date }}{% endfilter %}",
    ],
)
def test_an_unsafe_command_is_refused_with_the_env_form(load, command):
    with pytest.raises(ConfigError) as refused:
        load(f"tasks:\n  t:\n    bash: '{command}'")
    (finding,) = refused.value.findings
    assert (finding.code, finding.position.line) == ("unsafe-command", 3)
    assert 'env: {VALUE: "{{ run.date }}"}' in finding.message
