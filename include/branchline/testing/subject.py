"""The DAG under test. Airflow is imported only when it is first built."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from branchline.project import Project
from branchline.testing import home
from branchline.testing.result import Run

if TYPE_CHECKING:
    from airflow.sdk import DAG


class Subject:
    def __init__(self, project: Project, dag_id: str) -> None:
        self.plan = project.plan(dag_id)
        self._project = project
        self._dag: DAG | None = None

    def build(self) -> DAG:
        """The DAG, as the factory builds it. Raises `ConfigError`."""
        if self._dag is None:
            self._project.make_importable()
            home.isolate()
            from branchline.factory import try_build

            built = try_build(self.plan, self._project)
            if isinstance(built, list):
                raise self._project.error(built)
            self._dag = built
        return self._dag

    def run(self, at: datetime | None, **options: Any) -> Run:
        """`run_dag`, with a time that has no offset taken to be in the DAG's timezone."""
        dag = self.build()
        from branchline.testing.runner import run_dag

        if at and not at.tzinfo:
            at = at.replace(tzinfo=ZoneInfo(self.plan.spec.timezone))
        run = run_dag(dag, at=at, **options)
        run.helpers = {step.id for step in self.plan.steps if step.role != "task"}
        return run
