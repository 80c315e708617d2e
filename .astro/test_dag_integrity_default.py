"""For `astro dev parse`, in place of Astro's own test, which does not run on Airflow 3.4."""

from tests.dags.test_dag_integrity import test_the_dags_folder_has_dags_and_no_import_errors

__all__ = ["test_the_dags_folder_has_dags_and_no_import_errors"]
