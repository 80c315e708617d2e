"""What a running task knows about its config."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

ResultKind = Literal["value", "decision", "mapped", "group"]


@dataclass(frozen=True, slots=True)
class Setting:
    """Shared by the tasks of one DAG. It is small, so that a DAG does not keep its plan alive."""

    timezone: str
    repo: Path
    constants: Mapping[str, Any]
    """`vars` and `matrix`."""
    results: Mapping[str, ResultKind]
    """How to read `tasks.ID`, for each id."""
    counted: Mapping[str, str]
    """The Airflow tasks whose failure counts, each with its id in the config."""
    labels: Mapping[str, str | None] = field(default_factory=dict)
    """The tasks that have `for_each`, each with its `map_index_template`."""
