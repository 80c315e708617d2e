"""Every file in dags/ imports."""

from pathlib import Path

from airflow.models.dagbag import DagBag


def test_the_dags_folder_has_dags_and_no_import_errors():
    bag = DagBag(Path(__file__).parents[2] / "dags")
    assert bag.import_errors == {}
    assert bag.dags
