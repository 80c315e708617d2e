import json
import shutil
import subprocess
from pathlib import Path

import pytest
from pytest_httpserver import HTTPServer

from branchline.bundles import IMPORTER
from tests.cluster.rest import Airflow
from tests.cluster.stack import Stack

LOCAL_BUNDLE = "airflow.dag_processing.bundles.local.LocalDagBundle"
GIT_BUNDLE = "airflow.providers.git.bundles.git.GitDagBundle"


@pytest.fixture(scope="session")
def mock_server():
    with HTTPServer("127.0.0.1", threaded=True) as server:
        yield server


@pytest.fixture
def mock(mock_server):
    """The server behind the connection `mock`."""
    mock_server.clear()
    return mock_server


@pytest.fixture(scope="session")
def stack(tmp_path_factory, mock_server):
    """One cluster for all tests, with two more bundles: one for the importer, and one from Git."""
    stack = Stack(tmp_path_factory.mktemp("cluster"))
    shutil.copytree(Path(__file__).parent / "config", stack.home / "config/cluster")
    (stack.home / "imported").mkdir()
    shutil.copytree(stack.home / "dags", stack.home / "repository/dags")
    commit(stack, "tasks: {placeholder: {}}")
    git = {"repo_url": str(stack.home / "repository"), "tracking_ref": "main", "subdir": "dags"}
    bundles = [
        {"name": "dags-folder", "classpath": LOCAL_BUNDLE, "kwargs": {}},
        {
            "name": "imported",
            "classpath": LOCAL_BUNDLE,
            "kwargs": {"path": str(stack.home / "imported")},
            "importers": [IMPORTER],
        },
        {"name": "git", "classpath": GIT_BUNDLE, "kwargs": git},
    ]
    stack.settings = {
        "AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST": json.dumps(bundles),
        "AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_STORAGE_PATH": str(stack.home / "bundles"),
        "AIRFLOW_CONN_MOCK": json.dumps({"conn_type": "http", "host": mock_server.url_for("")}),
    }
    with stack.running():
        yield stack


@pytest.fixture(scope="session")
def airflow(stack):
    return Airflow(stack)


@pytest.fixture
def push(stack):
    """Commits a new config/versioned.yaml to the Git bundle's repository."""
    return lambda text: commit(stack, text)


def commit(stack, text):
    repository = stack.home / "repository"
    (repository / "config").mkdir(exist_ok=True)
    (repository / "config/versioned.yaml").write_text(text)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Change the config"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
