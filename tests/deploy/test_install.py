"""Adding Branchline to someone else's repo, outside this checkout."""

import shutil
import subprocess

import pytest

from tests.compose import REPO
from tests.deploy.dagbag import parse

pytestmark = pytest.mark.slow

THEIR_DAG = "from airflow.sdk import DAG\n\ndag = DAG('theirs')\n"
NO_CACHES = shutil.ignore_patterns("__pycache__")


@pytest.fixture
def repo(tmp_path):
    (tmp_path / "repo/dags").mkdir(parents=True)
    (tmp_path / "repo/dags/theirs.py").write_text(THEIR_DAG)
    return tmp_path / "repo"


def wheel(venv, folder):
    venv.run("python", "-m", "pip", "wheel", "--no-deps", REPO, cwd=folder)
    (built,) = folder.glob("branchline-*.whl")
    return built


def git_url(venv, folder):
    """A repository of the files as they are now, committed here or not."""
    clone = folder / "clone"
    shutil.copytree(REPO / "include", clone / "include", ignore=NO_CACHES)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(REPO / name, clone)
    git = ["git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init"], ["add", "."], ["commit", "-m", "All"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    return f"git+{clone.as_uri()}"


def assert_a_first_dag_works(venv, repo, *branchline, **environment):
    for command in (["init"], ["new", "first"], ["check"]):
        venv.run(*branchline, *command, cwd=repo, **environment)
    report = venv.run(*branchline, "test", "--min-coverage", "100", cwd=repo, **environment)
    assert " passed" in report

    parsed = parse(venv, repo / "dags", repo.parent / "home")
    assert (parsed.tasks.keys(), parsed.errors) == ({"theirs", "first"}, {})
    assert not parsed.library.startswith(str(REPO))
    assert (repo / "dags/theirs.py").read_text() == THEIR_DAG


@pytest.mark.parametrize("package", [wheel, git_url])
def test_installing_the_package(bare_venv, repo, tmp_path, package):
    requirement = package(bare_venv, tmp_path)
    bare_venv.run("python", "-m", "pip", "install", "--no-deps", requirement, cwd=tmp_path)
    assert_a_first_dag_works(bare_venv, repo, "branchline")


def test_copying_the_folders(bare_venv, repo):
    shutil.copytree(REPO / "include/branchline", repo / "include/branchline", ignore=NO_CACHES)
    shutil.copytree(REPO / "dags", repo / "dags", ignore=NO_CACHES, dirs_exist_ok=True)
    assert_a_first_dag_works(bare_venv, repo, "python", "-m", "branchline", PYTHONPATH="include")
