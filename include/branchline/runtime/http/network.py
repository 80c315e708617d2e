"""The one place where HTTP tasks reach the network or wait, so that a test can stand in."""

from __future__ import annotations

from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from collections.abc import Iterator

    from requests import PreparedRequest, Response
    from requests.adapters import BaseAdapter

Purpose = Literal["request", "token"]


class Network:
    """The real network. Subclass it and pass an instance to `replaced_by`."""

    def send(
        self, adapter: BaseAdapter, request: PreparedRequest, *, purpose: Purpose, **settings: Any
    ) -> Response:
        """Send one request: a first one, a repeat, a redirect, a page or a call for a token."""
        return adapter.send(request, **settings)

    def delay(self, seconds: float) -> float:
        """Return how long to really wait for a back-off or a poll interval of `seconds`."""
        return seconds


_networks = [Network()]


def current() -> Network:
    return _networks[-1]


@contextmanager
def replaced_by(network: Network) -> Iterator[None]:
    """Send everything in this process through `network`."""
    _networks.append(network)
    try:
        yield
    finally:
        _networks.pop()
