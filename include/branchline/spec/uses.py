"""The `uses` kind."""

from branchline.spec.base import Kind
from branchline.spec.scalars import ImportPath


class Uses(Kind):
    """Run any Airflow operator. Its result is its XCom."""

    operator: ImportPath
    """The operator's import path."""

    takes = frozenset({"with", "targets"})
