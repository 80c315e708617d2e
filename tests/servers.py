"""Real servers on loopback, for as long as a test needs them."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(what, probe, seconds=120):
    """Return the first true result of `probe`."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.5)
    return result


def succeeds(command, **options):
    return subprocess.run(command, capture_output=True, check=False, **options).returncode == 0


@contextmanager
def postgres():
    """Yield the port of a new PostgreSQL. Its user and database are `airflow`, with no password."""
    programs = postgres_programs()
    port = free_port()
    user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory(prefix="postgres-") as data:
        if user:
            shutil.chown(data, user)
        options = {"user": user, "cwd": data, "stdout": subprocess.DEVNULL}
        initdb = [programs / "initdb", data, "-U", "airflow", "-A", "trust", "-E", "UTF8", "-N"]
        subprocess.run(initdb, check=True, **options)
        serve = [programs / "postgres", "-D", data, "-h", "127.0.0.1", "-p", str(port), "-k", data]
        with subprocess.Popen([*serve, "-F"], stderr=subprocess.DEVNULL, **options) as server:
            try:
                createdb = [programs / "createdb", "-h", data, "-p", str(port), "-U", "airflow"]
                wait_for("PostgreSQL", lambda: succeeds([*createdb, "airflow"]), seconds=30)
                yield port
            finally:
                server.send_signal(signal.SIGINT)


def postgres_programs():
    """Find the folder of the server's programs, which Debian keeps off PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if initdb := next(reversed(debian), None) or shutil.which("initdb"):
        return Path(initdb).resolve().parent
    raise FileNotFoundError("this test needs PostgreSQL's server: apt-get install postgresql")
