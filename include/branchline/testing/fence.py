"""Keeps tasks that are not mocked, such as a function that calls an API, off the network."""

from __future__ import annotations

import ipaddress
import os
import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

Address = tuple[str, int | None]
"""A host and a port; `None` is any port."""


class Fence:
    """Refuses, in this process, every address but the allowed ones, and notes what it refused."""

    def __init__(self, allowed: Iterable[Address], *, loopback: bool = False) -> None:
        self._allowed = set(allowed)
        self._loopback = loopback
        self.refused: list[str] = []

    def allows(self, host: str, port: int | None) -> bool:
        listed = not self._allowed.isdisjoint({(host, port), (host, None)})
        return listed or (self._loopback and _is_loopback(host))

    @contextmanager
    def raised(self) -> Iterator[None]:
        resolve = socket.getaddrinfo

        def getaddrinfo(host: Any, port: Any, *args: Any, **options: Any) -> Any:
            if not host or not port:  # Not a step towards a connection, as in `getfqdn`.
                return resolve(host, port, *args, **options)
            self._check(host.decode() if isinstance(host, bytes) else host, port)
            found = resolve(host, port, *args, **options)
            self._allowed.update((str(each[4][0]), int(each[4][1])) for each in found)
            return found

        with (
            patch.object(socket, "getaddrinfo", getaddrinfo),
            patch.object(socket.socket, "connect", self._checking(socket.socket.connect)),
            patch.object(socket.socket, "connect_ex", self._checking(socket.socket.connect_ex)),
        ):
            yield

    def _checking(self, connect: Any) -> Any:
        def checked(sock: socket.socket, address: Any) -> Any:
            if sock.family in (socket.AF_INET, socket.AF_INET6):
                self._check(*address[:2])
            return connect(sock, address)

        return checked

    def _check(self, host: str, port: int | str) -> None:
        if not self.allows(host, int(port) if str(port).isdigit() else None):
            self.refused.append(f"{host}:{port}")
            raise ConnectionRefusedError(f"a test may not connect to {host}:{port}")


@contextmanager
def proxied(proxy: str, direct: Iterable[Address]) -> Iterator[None]:
    """Send to `proxy` the requests of programs that tasks start, such as curl."""
    values = dict.fromkeys(("http_proxy", "https_proxy", "all_proxy"), proxy)
    values["no_proxy"] = ",".join(host for host, _ in direct)
    with patch.dict(os.environ, values | {name.upper(): value for name, value in values.items()}):
        yield


def addresses_of(connections: Iterable[Any]) -> Iterator[Address]:
    """Where a scenario's own connections lead. Any but a local HTTP service is for mocks only."""
    for connection in connections:
        fields = connection if isinstance(connection, dict) else {"host": connection}
        host = str(fields.get("host") or "")
        with suppress(ValueError):  # Airflow reports a bad one when it is used.
            url = urlsplit(host if "://" in host else f"//{host}")
            kind = fields.get("conn_type") or url.scheme or "http"
            if url.hostname and (not kind.startswith("http") or _is_loopback(url.hostname)):
                yield url.hostname, int(fields.get("port") or url.port or 0) or None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
