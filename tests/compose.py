"""The compose files, as Docker Compose itself reads them."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

REPO = Path(__file__).parents[1]
WITH_CELERY = ("docker-compose.yaml", "docker-compose.celery.yaml")


def services(*files):
    """Return the merged services of `files`, or of what a plain `docker compose up` reads."""
    options = [f"--file={name}" for name in files]
    command = [*compose_command(), *options, "config", "--format=json"]
    return json.loads(subprocess.check_output(command, cwd=REPO))["services"]


def compose_command():
    for command in (["docker", "compose"], ["docker-compose"]):
        version = [*command, "version"]
        if shutil.which(command[0]) and not subprocess.run(version, capture_output=True).returncode:
            return command
    pytest.fail("this test needs Docker Compose 2 or newer (but no Docker engine)", pytrace=False)
