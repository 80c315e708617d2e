"""Registers an Airflow DAG for each YAML file in config/."""

import sys
from pathlib import Path

from airflow.configuration import AIRFLOW_HOME

DAGS_FOLDER = Path(__file__).parent.resolve()

# Where Branchline is when it was copied rather than installed.
sys.path += [str(DAGS_FOLDER.parent / "include"), str(Path(AIRFLOW_HOME, "include"))]

from branchline.factory import load_dags

globals().update(load_dags(DAGS_FOLDER))
