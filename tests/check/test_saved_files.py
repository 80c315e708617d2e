"""A file as people save or type it gives the same DAG as a clean one."""

import os
import unicodedata
from datetime import UTC, datetime, timedelta

import pytest

from branchline.project import Project

CLEAN = """\
description: 매일 매출 보고 / 毎日の売上レポート
schedule: 0 9 * * *
timezone: Asia/Seoul
start_date: 2024-03-01
catchup: false
params:
  size: {type: integer, default: 5}
  full: {type: boolean, default: true}
tasks:
  fetch:
    http: {conn_id: api, endpoint: /sales, method: GET}
    retries: 2
    retry_delay: 5m
  보고:
    needs: fetch
    retries: 2
    retry_delay: 5m
    bash: |
      echo 완료
      echo 完了
"""
SHARED = "    retries: 2\n    retry_delay: 5m\n"
TASK = "\ntasks: {a: {}}"

FORMS = {
    "bom": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": f"\ufeff{CLEAN}".encode("utf-16-be"),
    "markers": f"%YAML 1.2\n---\n{CLEAN}...\n".encode(),
    "empty documents": f"# notes\n---\n---\n{CLEAN}---\n".encode(),
    "anchors": ("x-retry: &r {retries: 2, retry_delay: 5m}\n" + CLEAN)
    .replace(SHARED, "    <<: *r\n")
    .encode(),
    "quotes": CLEAN.replace("2024-03-01", '"2024-03-01"')
    .replace("retries: 2", "retries: '2'")
    .replace("default: 5", 'default: "5"')
    .replace("catchup: false", 'catchup: "false"')
    .encode(),
    "yes and no": CLEAN.replace("false", "no").replace("true", "yes").encode(),
    "capitals": CLEAN.replace("false", "False").replace("true", "TRUE").encode(),
    "lower case": CLEAN.replace("GET", "get").replace("Asia/Seoul", "asia/seoul").encode(),
    "words": CLEAN.replace("5m", "5 minutes").replace("2024-03-01", "1 March 2024").encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_same_dag(repo, form):
    assert repo.spec(FORMS[form]) == repo.spec(CLEAN)
    assert repo.check(FORMS[form]) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_caret_is_under_the_mistake_in_any_encoding(repo, encoding):
    repo.write("config/a.yaml", "tasks: {보고: {retrys: 1}}\r\n".encode(encoding))
    heading, line, caret = repo.run("check")[1].splitlines()[:3]
    assert heading.startswith("config/a.yaml:1:14: ")
    assert line == "    1 | tasks: {보고: {retrys: 1}}"
    assert caret == "      |                ^"  # Each of the two letters is two columns wide.


@pytest.mark.parametrize(("text", "encoding"), [("보고", "cp949"), ("売上", "shift_jis")])
def test_a_legacy_encoding_is_refused_at_its_line(repo, text, encoding):
    (finding,) = repo.check(f"tasks: {{a: {{}}}}\ndescription: {text}".encode(encoding))
    assert (finding["line"], finding["code"]) == (2, "encoding")
    assert "save it as UTF-8" in finding["message"]


def test_scalars_stay_as_typed(repo):
    spec = repo.spec("""
        vars: {on: on, a: no, b: 10:30, c: 01234, d: 2024-03-01, e: 1_000, f: 0x1F, g: 7, h: true}
        tags: [1.10, NO, true]
        tasks: {01: {}, no: {needs: 01}}
    """)
    texts = {"on": "on", "a": "no", "b": "10:30", "c": "01234", "d": "2024-03-01", "e": "1_000"}
    assert spec.vars == texts | {"f": "0x1F", "g": 7, "h": True}
    assert spec.tags == ("1.10", "NO", "true")
    assert spec.tasks["no"].needs == ("01",)


@pytest.mark.parametrize(
    ("fields", "arguments"),
    [
        ("1.10", {"default": 1.1}),
        ("null", {"default": None}),
        ("{colour: red}", {"default": {"colour": "red"}}),
        ("{type: string}", {"type": "string"}),
        ("{type: string, default: 1.10}", {"type": "string", "default": "1.10"}),
        ("{type: string, default: true}", {"type": "string", "default": "true"}),
        ("{type: [string, null], default: null}", {"type": ["string", "null"], "default": None}),
        ("{type: [string, integer], default: 3}", {"type": ["string", "integer"], "default": 3}),
        ("{type: string, enum: [1, 2.0]}", {"type": "string", "enum": ["1", "2.0"]}),
        (
            "{type: array, items: {type: string}, default: [3.10], minItems: 1}",
            {"type": "array", "items": {"type": "string"}, "default": ["3.10"], "minItems": 1},
        ),
        (
            "{default: 2, minimum: 1, section: Sizes, schema: {not: {const: 3}}}",
            {"default": 2, "minimum": 1, "section": "Sizes", "not": {"const": 3}},
        ),
    ],
)
def test_a_param_is_read_by_its_type(repo, fields, arguments):
    found = repo.spec(f"params: {{p: {fields}}}" + TASK).params["p"].arguments()
    assert repr(sorted(found.items())) == repr(sorted(arguments.items()))


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-13", "20240313", "2024-3-13", "2024/03/13", "2024.03.13", "2024. 3. 13."),
        *("13/03/2024", "3/13/2024", "13.03.2024", "March 13, 2024", "13 Mar 2024"),
        *("2024년 3월 13일", "2024年3月13日", "２０２４-０３-１３", "2024-03-13 0:00"),
    ],
)
def test_a_date_with_one_reading(repo, text):
    assert repo.spec(f"start_date: {text}" + TASK).start_date.isoformat() == "2024-03-13T00:00:00"


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-01T09:00:00+09:00", "2024-03-01 09:00:00 +09:00", "2024-03-01T09:00+0900"),
        *("2024-03-01T00:00:00Z", "2024-03-01 00:00 UTC", "2024-03-01 09:00 UTC+9"),
        "2024-02-29 19:00:00 -5",
    ],
)
def test_a_date_with_an_offset_keeps_its_instant(repo, text):
    from branchline.build import build_dag

    repo.write("config/example.yaml", f"timezone: Europe/Paris\nstart_date: {text}" + TASK)
    dag = build_dag(Project.find().plan("example"), repo.path)
    assert dag.start_date == datetime(2024, 3, 1, tzinfo=UTC)


@pytest.mark.parametrize("text", ["5400", "90m", "1h30m", "1h 30m", "1.5 hours", "PT1H30M"])
def test_a_duration(repo, text):
    assert repo.spec(f"dagrun_timeout: {text}" + TASK).dagrun_timeout == timedelta(minutes=90)


def test_litter_is_left_alone(repo):
    repo.write("config/Sales.YML", TASK)
    repo.write(unicodedata.normalize("NFD", "config/team/ガス보고.yaml"), TASK)
    repo.write("config/_defaults.yaml", "# nothing yet")
    for name in (
        *(".DS_Store", "._Sales.YML", "Sales.YML~", ".Sales.YML.swp", "#a.yaml#", "a.yaml.orig"),
        *("~$a.yaml", "__MACOSX/a.yaml", ".ipynb_checkpoints/a.yaml", "_draft.yaml", "airflow.cfg"),
    ):
        repo.write(f"config/{name}", b"\0\5\x16\7")
    (repo.path / "config/.#Sales.YML").symlink_to("someone@host.123")
    assert repo.findings() == []
    assert repo.dag_ids() == ["Sales", "ガス보고"]


def test_airflowignore(repo):
    rules = "# not DAGs\r\nk8s/\r\n*.values.yaml  # Helm\r\n!keep.values.yaml\r\n/top.yaml\r\n!\r\n"
    repo.write("config/.airflowignore", rules.encode("utf-8-sig"))
    repo.write("config/team/.airflowignore", "old_*\n!own.values.yaml")
    ignored = ("k8s/pod", "team/k8s/pod", "a.values", "team/b.values", "top", "team/old_1")
    for name in ignored:
        repo.write(f"config/{name}.yaml", "kind: Pod")
    for name in ("keep.values", "team/top", "old_2", "team/own.values"):
        repo.write(f"config/{name}.yaml", TASK)
    assert repo.findings() == []
    assert repo.dag_ids() == ["keep.values", "old_2", "own.values", "top"]


def test_linked_and_mounted_folders(repo):
    """The second is how Kubernetes mounts a ConfigMap."""
    repo.write("elsewhere/linked.yaml", TASK)
    repo.write("mount/..2024_03_01/mounted.yaml", TASK)
    repo.write("mount/..2024_03_01/_defaults.yaml", "tags: shared")
    (repo.path / "mount/..data").symlink_to("..2024_03_01")
    for name in ("mounted.yaml", "_defaults.yaml"):
        (repo.path / "mount" / name).symlink_to(f"..data/{name}")
    (repo.path / "mount/team").symlink_to(repo.path / "elsewhere")
    (repo.path / "elsewhere/loop").symlink_to(repo.path / "mount")
    (repo.path / "config").symlink_to("mount")
    plans = Project.find().load().plans
    assert {plan.dag_id: plan.spec.tags for plan in plans} == {
        "mounted": ("shared",),
        "linked": ("shared",),
    }


def test_what_cannot_be_read_is_reported(repo):
    repo.write("config/good.yaml", TASK)
    (repo.path / "config/dangling.yaml").symlink_to("gone")
    (repo.path / "config/itself.yaml").symlink_to("itself.yaml")
    os.mkfifo(repo.path / "config/pipe.yaml")
    names = ("dangling", "itself", "pipe")
    assert repo.places() == [(f"config/{name}.yaml", 1, "unreadable-file") for name in names]
    assert repo.dag_ids() == ["good"]
