import os
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest


class BareVenv:
    """A virtual environment with all of this one's packages except Branchline."""

    def __init__(self, folder: Path):
        self.folder = folder
        venv.create(folder, symlinks=True)
        (site_packages,) = folder.glob("lib/python*/site-packages")
        for package in Path(sysconfig.get_path("purelib")).iterdir():
            if "branchline" not in package.name:
                (site_packages / package.name).symlink_to(package)

    def run(self, program, *arguments, cwd, **environment):
        """Run one of its programs, which must succeed, and return what it printed."""
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("AIRFLOW", "BRANCHLINE", "PYTEST", "PYTHONPATH"))
        }
        done = subprocess.run(
            [self.folder / "bin" / program, *arguments],
            cwd=cwd,
            env=inherited | {name: str(value) for name, value in environment.items()},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@pytest.fixture
def bare_venv(tmp_path):
    return BareVenv(tmp_path / "venv")
