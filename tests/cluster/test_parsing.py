"""Configs that come, break and change while the cluster runs."""

import threading

import pytest
from werkzeug import Response

from tests.servers import wait_for

pytestmark = pytest.mark.cluster

GOOD = """\
tasks:
  pick: {branch: {switch: run.date | string | length, cases: {10: chosen}, default: other}}
  chosen: {python: include.items.route, args: [A]}
  other: {}
"""
BROKEN = GOOD.replace("default: other", "default: otter")
GOOD_RUN = ("success", {"pick": "success", "chosen": "success", "other": "skipped"})


def test_a_file_is_added_broken_and_mended(airflow, stack):
    file = stack.home / "config/newcomer.yaml"
    file.write_text(GOOD)
    assert airflow.run("newcomer") == GOOD_RUN
    assert airflow.import_errors() == {}

    file.write_text(BROKEN)
    errors = wait_for("the import error", airflow.import_errors)
    assert errors.keys() == {"config_errors.py"}
    assert "config/newcomer.yaml:2:85: " in errors["config_errors.py"]
    listed = stack.airflow_cli("dags", "list-import-errors", "--output", "json")
    assert "config/newcomer.yaml:2:85: " in listed
    airflow.parse_again("publish_gate")
    assert airflow.run("publish_gate")[0] == "success"

    file.write_text(GOOD)
    wait_for("the error to clear", lambda: not airflow.import_errors())
    airflow.parse_again("publish_gate")
    assert airflow.run("newcomer") == GOOD_RUN


def test_ten_parses_make_no_new_version(airflow):
    # Airflow overwrites a version that has never run, which would hide a change.
    airflow.run("item_switch")
    before = airflow.get("dags/~/dagVersions", limit=100)
    for _ in range(10):
        airflow.parse_again("item_switch")
    assert airflow.get("dags/~/dagVersions", limit=100) == before
    assert airflow.get("dags/item_switch/dagVersions")["total_entries"] == 1


def test_the_importer_gives_each_file_its_own_dag_error_source_and_warnings(airflow, stack):
    advised = f"{GOOD}  gate: {{short_circuit: 2 > 1}}\n"
    (stack.home / "imported/by_importer.yaml").write_text(advised)
    (stack.home / "imported/broken.yaml").write_text(BROKEN)

    assert airflow.run("by_importer") == ("success", GOOD_RUN[1] | {"gate": "success"})
    assert airflow.get("dagSources/by_importer")["content"] == advised
    (warning,) = airflow.get("dagWarnings")["dag_warnings"]
    assert warning["dag_id"] == "by_importer"
    assert warning["message"].startswith("imported/by_importer.yaml:5:")
    errors = wait_for("the import error", airflow.import_errors)
    assert errors.keys() == {"broken.yaml"}
    assert errors["broken.yaml"].startswith("imported/broken.yaml:2:85: ")

    (stack.home / "imported/broken.yaml").unlink()
    wait_for("the error to clear", lambda: not airflow.import_errors())


def test_a_run_in_flight_keeps_the_config_of_its_commit(airflow, mock, push):
    def deploy(version):
        push(f"""
description: {version}
tasks:
  hold: {{http: {{conn_id: mock, endpoint: /hold, timeout: 5m}}}}
  tell: {{needs: hold, http: {{conn_id: mock, endpoint: /tell/{version}}}}}
""")
        wait_for(
            f"the {version} config",
            lambda: airflow.active_dags().get("versioned", {}).get("description") == version,
        )

    released = threading.Event()
    mock.expect_request("/hold").respond_with_handler(lambda _: released.wait(200) and Response())
    for version in ("old", "new"):
        mock.expect_request(f"/tell/{version}").respond_with_json({})

    deploy("old")
    airflow.unpause("versioned")
    in_flight = airflow.trigger("versioned")
    deploy("new")
    released.set()

    assert airflow.outcome(in_flight)[0] == airflow.run("versioned")[0] == "success"
    paths = [request.path for request, _ in mock.log]
    assert paths == ["/hold", "/tell/old", "/hold", "/tell/new"]
