"""The few calls of Airflow's REST API that the cluster tests make."""

import json
import uuid

import requests

from tests.servers import wait_for


class Airflow:
    def __init__(self, stack):
        self.stack = stack
        passwords = stack.home / "simple_auth_manager_passwords.json.generated"
        login = {"username": "admin", "password": json.loads(passwords.read_text())["admin"]}
        token = requests.post(f"{stack.api_url}/auth/token", json=login, timeout=60).json()
        self.headers = {"Authorization": f"Bearer {token['access_token']}"}

    def call(self, method, path, **options):
        url = f"{self.stack.api_url}/api/v2/{path}"
        response = requests.request(method, url, headers=self.headers, timeout=60, **options)
        assert response.ok, response.text
        return response.json()

    def get(self, path, **query):
        return self.call("GET", path, params=query)

    def active_dags(self):
        return {dag["dag_id"]: dag for dag in self.get("dags", limit=100)["dags"]}

    def import_errors(self):
        errors = self.get("importErrors")["import_errors"]
        return {error["filename"]: error["stack_trace"] for error in errors}

    def parse_again(self, dag_id):
        """Have the DAG's file parsed now, and wait until it has been."""
        before = self.get(f"dags/{dag_id}")
        self.call("PUT", f"parseDagFile/{before['file_token']}")
        wait_for(
            f"another parse of {dag_id}",
            lambda: self.get(f"dags/{dag_id}")["last_parsed_time"] != before["last_parsed_time"],
        )

    def wait_for_dag(self, dag_id):
        wait_for(f"the DAG {dag_id}", lambda: dag_id in self.active_dags())

    def unpause(self, dag_id):
        self.wait_for_dag(dag_id)
        self.call("PATCH", f"dags/{dag_id}", json={"is_paused": False})

    def trigger(self, dag_id, conf=None, at=None):
        """Start a run, and return its path in the API."""
        run = {"dag_run_id": uuid.uuid4().hex, "conf": conf or {}, "logical_date": at}
        self.call("POST", f"dags/{dag_id}/dagRuns", json=run)
        return f"dags/{dag_id}/dagRuns/{run['dag_run_id']}"

    def outcome(self, run, seconds=300):
        """Wait for a run to end, and return its state and those of its tasks."""
        wait_for(run, lambda: self.get(run)["state"] in {"success", "failed"}, seconds)
        instances = self.get(f"{run}/taskInstances", limit=100)["task_instances"]
        return self.get(run)["state"], {ti["task_id"]: ti["state"] for ti in instances}

    def run(self, dag_id, conf=None):
        self.unpause(dag_id)
        return self.outcome(self.trigger(dag_id, conf))
