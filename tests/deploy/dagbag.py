"""Parses a dags folder as Airflow does, in a process that has imported nothing before."""

import json
from dataclasses import dataclass

PROBE = """
import json, sys
from airflow.models.dagbag import DagBag

bag = DagBag(sys.argv[1])
tasks = {dag_id: sorted(dag.task_ids) for dag_id, dag in bag.dags.items()}
print(json.dumps([tasks, bag.import_errors, sys.modules["branchline"].__file__]))
"""


@dataclass
class Parsed:
    tasks: dict[str, list[str]]
    errors: dict[str, str]
    library: str


def parse(venv, dags_folder, airflow_home, probe=PROBE):
    output = venv.run(
        "python",
        *("-B", "-c", probe, dags_folder),
        cwd=venv.folder,
        AIRFLOW_HOME=airflow_home,
        AIRFLOW_CONFIG=venv.folder / "airflow.cfg",
        AIRFLOW__CORE__LOAD_EXAMPLES=False,
        AIRFLOW__LOGGING__BASE_LOG_FOLDER=venv.folder / "logs",
        AIRFLOW__DATABASE__SQL_ALCHEMY_CONN=f"sqlite:///{venv.folder}/unused.db",
    )
    return Parsed(*json.loads(output.splitlines()[-1]))
