"""A run's connections and Variables, which Airflow reads from the environment."""

import json
import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote, urlsplit


def connection_variable(conn_id: str) -> str:
    return f"AIRFLOW_CONN_{conn_id.upper()}"


def set_secrets(
    connections: Mapping[str, Any], variables: Mapping[str, Any], *, keep_own: bool
) -> None:
    """Call it inside `patch.dict(os.environ)`."""
    for name in [] if keep_own else list(os.environ):
        if name.startswith(("AIRFLOW_CONN_", "AIRFLOW_VAR_")):
            del os.environ[name]
    for conn_id, connection in connections.items():
        os.environ[connection_variable(conn_id)] = _connection_text(connection)
    for key, value in variables.items():
        text = value if isinstance(value, str) else json.dumps(value)
        os.environ[f"AIRFLOW_VAR_{key.upper()}"] = text


def _connection_text(connection: str | Mapping[str, Any]) -> str:
    if not isinstance(connection, str):
        return json.dumps({"conn_type": "http", **connection})
    if not connection.lower().startswith(("http://", "https://")):
        return connection
    # As an Airflow URI, it would lose its https and take its path for the scheme.
    try:
        url = urlsplit(connection)
    except ValueError:
        return _connection_text({"host": connection})  # The task that uses it says what is wrong.
    fields = {
        "host": url._replace(netloc=url.netloc.rpartition("@")[2]).geturl(),
        "login": unquote(url.username or "") or None,
        "password": unquote(url.password or "") or None,
    }
    return _connection_text(fields)
