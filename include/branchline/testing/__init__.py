"""Runs DAGs through a real `dag.test()`, on a private Airflow that is imported late."""
