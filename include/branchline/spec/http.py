"""The `http` kind."""

from branchline.spec.base import Kind
from branchline.spec.scalars import Templated


class Http(Kind):
    """Send an HTTP request."""

    conn_id: Templated | None = None
    """The connection that gives the host and the credentials."""
    endpoint: Templated | None = None
    """The path, below the connection's own."""

    @property
    def can_skip_itself(self) -> bool:
        return False
