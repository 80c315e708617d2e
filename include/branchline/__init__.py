"""Branching Airflow DAGs from YAML. Importing this package does not import Airflow."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from airflow.sdk import DAG

__all__ = ["load_dag"]


def load_dag(dag_id: str, config: str | Path | None = None) -> "DAG":
    """The DAG of one config, ready for `dag.test()`. `config` is the folder to look in."""
    from branchline.project import Project
    from branchline.testing.plain import testable

    project = Project.find([Path(config)] if config else None)
    project.make_importable()
    plan = project.plan(dag_id)

    def build() -> "DAG":
        from branchline.build import build_dag  # Airflow reads its settings when first imported.

        return build_dag(plan, project.repo)

    return testable(build)
