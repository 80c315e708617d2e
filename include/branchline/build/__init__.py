"""A plan to an Airflow DAG, with TaskFlow."""

from branchline.build.dag import build_dag

__all__ = ["build_dag"]
