"""Shows the mistakes in config/ as an Airflow import error.

It is a file of its own because an error in dag_factory.py would stop every DAG, not only the
broken ones.
"""

import sys
from pathlib import Path

from airflow.configuration import AIRFLOW_HOME

DAGS_FOLDER = Path(__file__).parent.resolve()

# Where Branchline is when it was copied rather than installed.
sys.path += [str(DAGS_FOLDER.parent / "include"), str(Path(AIRFLOW_HOME, "include"))]

from branchline.factory import raise_config_errors

raise_config_errors(DAGS_FOLDER)
