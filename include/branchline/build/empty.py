"""Empty tasks and helpers. The scheduler settles them itself, without a worker."""

from typing import Any

from airflow.providers.standard.operators.empty import EmptyOperator

from branchline.build.step import StepBuilder


def build(builder: StepBuilder) -> Any:
    return EmptyOperator(**builder.arguments())
