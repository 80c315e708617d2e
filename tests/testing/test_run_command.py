"""`branchline run`, and how it reads `--param`."""

import signal
import subprocess
import sys

import pytest

from branchline.cli import main
from branchline.findings import UsageError
from branchline.testing.params import from_text
from tests.servers import wait_for

PARAMS = """
    params:
      text: abc
      flag: true
      size: 5
      count: {type: integer, default: 1}
      maybe: {type: [string, "null"], default: null}
      rows: []
      pick: {enum: [1, 2], default: 1}
    tasks: {only: {}}
"""


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        *[("text", text, text) for text in ("1.10", "false", "null", "", '"q"', "[1]", "a=b")],
        *[("flag", text, False) for text in ("false", "False", "no", "OFF")],
        ("size", "2.5", 2.5),
        ("count", "-3", -3),
        ("maybe", "null", None),
        ("maybe", "7", "7"),
        ("rows", '[1, "a"]', [1, "a"]),
        ("pick", "2", 2),
    ],
)
def test_a_param_is_read_by_its_type(repo, name, text, value):
    repo.write("config/example.yaml", PARAMS)

    assert repr(from_text(repo.harness.subject("example").plan, name, text)) == repr(value)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("flag", "maybe", "not of type boolean"),
        ("count", "1.5", "not of type integer"),
        ("size", "NaN", "not of type number"),
        ("pick", "3", "not one of"),
        ("flg", "true", "did you mean `flag`"),
    ],
)
def test_a_param_that_does_not_fit_is_refused(repo, name, text, message):
    repo.write("config/example.yaml", PARAMS)

    with pytest.raises(UsageError, match=message):
        from_text(repo.harness.subject("example").plan, name, text)


@pytest.fixture
def run(repo, capsys):
    def run(config, *arguments):
        repo.write("config/example.yaml", config)
        status = main(["run", "example", "--config", str(repo.path / "config"), *arguments])
        return status, "".join(capsys.readouterr())

    return run


def test_prints_the_path_taken(run):
    config = """
        timezone: Asia/Seoul
        params: {size: 1}
        tasks:
          route: {branch: {switch: params.size, cases: {1: small, 2: big}}}
          small: {}
          big: {bash: "echo {{ run.time }}"}
    """

    status, output = run(config, "--param", "size=2", "--at", "2026-03-02T08:00")

    assert status == 0
    assert {" ".join(line.split()) for line in output.splitlines()} == {
        "example: success",
        "ran route saw `params.size` is 2; chose 2 -> big",
        "skipped small",
        'ran big "2026-03-02 08:00:00+09:00"',
    }


def test_a_failed_run_exits_1_and_shows_no_secret(run, httpserver):
    httpserver.expect_request("/v1/me").respond_with_data("bad key opensesame", 401)
    config = """
        tasks:
          say: {bash: "echo {{ conn.api.password }}"}
          me: {http: {conn_id: api, endpoint: /me}}
          after: {needs: me}
    """
    url = httpserver.url_for("/v1").replace("//", "//user:opensesame@")

    status, output = run(config, "--conn", f"api={url}", "--log")

    assert status == 1
    assert httpserver.log[0][0].authorization.password == "opensesame"
    assert "blocked  after" in output
    assert "401" in output
    assert 'say    "***"' in output
    assert "opensesame" not in output


def test_a_param_with_no_default_must_be_given(run):
    status, output = run("params: {day: {type: string}}\ntasks: {only: {}}")

    assert status == 2
    assert "param `day`" in output


@pytest.mark.parametrize(("delay", "flags"), [("1h", []), ("1s", ["--wait"])])
def test_a_retry_waits_only_on_request(run, delay, flags):
    _, output = run(f"tasks: {{no: {{bash: 'false', retries: 1, retry_delay: {delay}}}}}", *flags)

    assert ("waiting for 'no' (up_for_retry)" in output) == bool(flags)
    assert "example: failed" in output


@pytest.mark.slow
def test_sigterm_ends_the_run_and_its_command(repo):
    repo.write(
        "config/example.yaml", "tasks: {nap: {bash: {cwd: ., command: 'echo $$ > pid; sleep 300'}}}"
    )
    pid_file = repo.path / "pid"
    command = [sys.executable, "-m", "branchline", "run", "example"]
    with subprocess.Popen(command, cwd=repo.path) as process:
        try:
            pid = wait_for(
                "the command", lambda: pid_file.exists() and pid_file.read_text().strip()
            )
            process.terminate()
            assert process.wait(timeout=60) == -signal.SIGTERM
        finally:
            process.kill()
    state = ["ps", "-o", "stat=", "-p", pid]
    wait_for("its end", lambda: subprocess.run(state, capture_output=True).stdout[:1] in b"Z", 30)
