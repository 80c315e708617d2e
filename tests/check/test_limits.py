"""Input past a limit is refused, and no tag builds an object."""

import json
import resource
import subprocess
import sys

import pytest

TASK = "\ntasks: {a: {}}"


def laughs(levels, leaf="x"):
    rows = [f"x-0: &a0 [{leaf}]"]
    rows += [f"x-{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]" for n in range(levels)]
    return "\n".join(rows) + TASK


def tasks(count):
    return "tasks:\n" + "".join(f"  t{n}:\n" for n in range(count))


def nested_by_alias():
    return "x-0: &a0 []\n" + "".join(f"x-{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200)) + TASK


def groups_by_alias():
    rows = ["x-0: &g0 {}"]
    for n in range(5):
        members = ", ".join(f"t{m}: *g{n}" for m in range(8))
        rows.append(f"x-{n + 1}: &g{n + 1} {{group: {{tasks: {{{members}}}}}}}")
    return "\n".join(rows) + "\ntasks: {all: *g5}"


TOO_MUCH = {
    "size": (lambda: "# " + "x" * 10_000_000 + TASK, "10 MB"),
    "flow": (lambda: "vars: " + "[" * 4_000_000, "100 levels"),
    "keys": (lambda: "vars: " + "{" * 100_000 + "}" * 100_000, "100 levels"),
    "block": (lambda: "- " * 100_000 + "x", "100 levels"),
    "alias_depth": (nested_by_alias, "100 levels"),
    "laughs": (lambda: laughs(12), "million nodes"),
    "long_laughs": (lambda: laughs(4, "x" * 1_000_000), "100 MB"),
    "nodes": (lambda: "vars: [" + "a," * 4_000_000 + "]", "million nodes"),
    "tasks": (lambda: tasks(20_001), "20,000 tasks"),
    "groups": (groups_by_alias, "20,000 tasks"),
}


def test_past_each_limit_under_a_memory_cap(repo):
    for name, (make, _) in TOO_MUCH.items():
        repo.write(f"config/{name}.yaml", make().encode())
    cap = 500_000_000
    result = subprocess.run(
        [sys.executable, "-m", "branchline", "check", "--format", "json"],
        capture_output=True,
        text=True,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap, cap)),
    )
    found = {each["file"]: each for each in json.loads(result.stdout)}
    assert {each["code"] for each in found.values()} == {"limit"}
    for name, (_, words) in TOO_MUCH.items():
        assert words in found[f"config/{name}.yaml"]["message"]


@pytest.mark.parametrize(("levels", "codes"), [(100, []), (101, ["limit"])])
def test_the_depth_limit_is_exact(repo, levels, codes):
    config = "vars: {deep: " + "[" * (levels - 2) + "]" * (levels - 2) + "}" + TASK
    assert [each["code"] for each in repo.check(config)] == codes


def test_an_alias_cannot_hold_itself(repo):
    assert [each["line"] for each in repo.check("vars: &v\n  me: *v" + TASK)] == [2]


@pytest.mark.parametrize(
    "value",
    [
        "!!python/object/apply:os.mkdir [made]",
        "!!python/name:os.mkdir ''",
        "!!set {a: 1}",
        "!!binary bWFkZQ==",
        "!include other.yaml",
        "{!!python/name:os.mkdir key: 1}",
    ],
)
def test_no_tag_builds_an_object(repo, value):
    assert [each["code"] for each in repo.check(f"vars:\n  a: {value}" + TASK)] == ["yaml-tag"]
    assert not (repo.path / "made").exists()
