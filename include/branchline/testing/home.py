"""A private Airflow for this process: its own home, settings and SQLite database."""

import atexit
import functools
import json
import logging
import os
import secrets
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path

BUNDLE = "branchline"


@functools.cache
def isolate() -> Path:
    """Replace the user's Airflow settings with private ones, for the rest of the process.

    It is cheap, and best called before Airflow is imported. Returns the private `AIRFLOW_HOME`.
    """
    home = Path(tempfile.mkdtemp(prefix="branchline-"))
    atexit.register(_remove, home, os.getpid())
    (home / "empty").mkdir()
    settings = _code_folders() | _private_settings(home)
    for name in [name for name in os.environ if name.startswith("AIRFLOW__")]:
        del os.environ[name]
    os.environ.update(settings)
    logging.getLogger("alembic").setLevel(logging.WARNING)  # It chatters as it is imported.
    return home


def database() -> Path:
    return isolate() / "airflow.db"


def _remove(home: Path, owner: int) -> None:
    if os.getpid() == owner:  # A task's forked child runs exit handlers too.
        shutil.rmtree(home, ignore_errors=True)


def _code_folders() -> dict[str, str]:
    """The user's code stays in reach: DAGs for their other tests, and plugins."""
    own_home = Path(os.environ.get("AIRFLOW_HOME", "."))
    names = {"AIRFLOW__CORE__DAGS_FOLDER": "dags", "AIRFLOW__CORE__PLUGINS_FOLDER": "plugins"}
    return {
        name: os.environ.get(name, str((own_home / leaf).absolute()))
        for name, leaf in names.items()
    }


@functools.cache
def _private_settings(home: Path) -> dict[str, str]:
    # The blank and false values override an airflow.cfg that was read before this call.
    return {
        "AIRFLOW_HOME": str(home),
        "AIRFLOW_CONFIG": str(home / "airflow.cfg"),
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{home}/airflow.db",
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN_ASYNC": f"sqlite+aiosqlite:///{home}/airflow.db",
        "AIRFLOW__SECRETS__BACKEND": "",
        "AIRFLOW__WORKERS__SECRETS_BACKEND": "",
        "AIRFLOW__LOGGING__REMOTE_LOGGING": "False",
        "AIRFLOW__CORE__XCOM_BACKEND": "airflow.sdk.execution_time.xcom.BaseXCom",
        "AIRFLOW__OPENLINEAGE__DISABLED": "True",
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "AIRFLOW__CORE__MIN_SERIALIZED_DAG_UPDATE_INTERVAL": "0",
        "AIRFLOW__API_AUTH__JWT_SECRET": secrets.token_hex(32),
    }


def run_settings() -> dict[str, str]:
    """The private settings again, in case a test has changed them, and an empty bundle.

    `dag.test()` re-parses its bundle on every call, and this one leaves it nothing to parse.
    """
    bundle = {
        "name": BUNDLE,
        "classpath": "airflow.dag_processing.bundles.local.LocalDagBundle",
        "kwargs": {"path": str(isolate() / "empty")},
    }
    bundles = {"AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST": json.dumps([bundle])}
    return _private_settings(isolate()) | bundles


def snapshot() -> sqlite3.Connection:
    """A copy of the private database, in memory."""
    copy = sqlite3.connect(":memory:", check_same_thread=False)
    with closing(sqlite3.connect(database())) as live:
        live.backup(copy)
    return copy


def restore(copy: sqlite3.Connection) -> None:
    with closing(sqlite3.connect(database())) as live:
        live.execute("PRAGMA synchronous=OFF")
        copy.backup(live)


def _cached_database() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "branchline" / f"airflow-{version('apache-airflow-core')}.db"


def restore_migrated() -> bool:
    """Fill the private database from the cache. False if that holds none for this Airflow."""
    try:
        with closing(
            sqlite3.connect(f"{_cached_database().as_uri()}?immutable=1", uri=True)
        ) as cached:
            cached.execute("SELECT 1 FROM dag_run")
            restore(cached)
    except sqlite3.DatabaseError:
        return False
    return True


def cache_migrated() -> None:
    """Keep the newly migrated database for later processes, if the cache can be written."""
    cached = _cached_database()
    draft = cached.with_suffix(f".{os.getpid()}.tmp")
    with suppress(OSError, sqlite3.OperationalError), closing(sqlite3.connect(database())) as live:
        cached.parent.mkdir(parents=True, exist_ok=True)
        live.execute("VACUUM INTO ?", [str(draft)])
        draft.replace(cached)
