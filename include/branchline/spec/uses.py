"""The `uses` kind."""

from branchline.spec.base import Kind
from branchline.spec.scalars import ForeignPath


class Uses(Kind):
    """Run any Airflow operator. Its result is its XCom."""

    operator: ForeignPath
    """The operator's import path."""

    takes = frozenset({"with", "targets"})
