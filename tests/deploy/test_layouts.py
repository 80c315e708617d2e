"""Where deployments put dags/, include/ and config/, with Branchline copied and not installed."""

import shutil

import pytest

from tests import examples
from tests.compose import REPO
from tests.deploy.dagbag import PROBE, parse

pytestmark = pytest.mark.slow

IMPORTING_A_FUNCTION = f"{PROBE}\nfrom include.items import handle"


def copy(destination, *folders):
    for name in folders:
        shutil.copytree(REPO / name, destination / name, ignore=shutil.ignore_patterns("*.pyc"))
    return destination


def test_a_read_only_repo_away_from_airflow_home(bare_venv, tmp_path):
    repo = copy(tmp_path / "repo", "dags", "include", "config")
    paths = sorted(repo.rglob("*"))
    for path in [repo, *paths]:
        path.chmod(path.stat().st_mode & ~0o222)

    parsed = parse(bare_venv, repo / "dags", tmp_path / "home", IMPORTING_A_FUNCTION)

    assert (parsed.tasks.keys() & examples.IDS, parsed.errors) == (examples.IDS, {})
    assert parsed.library == str(repo / "include/branchline/__init__.py")
    assert sorted(repo.rglob("*")) == paths  # root could have written all the same


def test_a_dag_only_deploy_reads_the_configs_in_the_image(bare_venv, tmp_path):
    image = copy(tmp_path / "image", "include", "config")
    shipped = copy(tmp_path / "shipped", "dags")

    parsed = parse(bare_venv, shipped / "dags", image, IMPORTING_A_FUNCTION)

    assert (parsed.tasks.keys() & examples.IDS, parsed.errors) == (examples.IDS, {})


def test_a_dag_only_deploy_ships_the_configs_inside_dags(bare_venv, tmp_path):
    image = copy(tmp_path / "image", "dags", "include")
    (copy(image / "dags", "config") / "config/http_branch.yaml").write_text("tasks: {old: {}}")
    shipped = copy(tmp_path / "shipped", "dags")
    (copy(shipped / "dags", "config") / "config/http_branch.yaml").write_text("tasks: {new: {}}")

    parsed = parse(bare_venv, shipped / "dags", image, IMPORTING_A_FUNCTION)

    assert (parsed.tasks.keys() & examples.IDS, parsed.errors) == (examples.IDS, {})
    assert parsed.tasks["http_branch"] == ["new"]


def test_a_bundle_version_uses_its_own_configs_and_library(bare_venv, tmp_path):
    home = copy(tmp_path / "home", "include", "config")
    version = copy(tmp_path / "versions/1a2b3c", "dags", "include")
    (version / "config").mkdir()
    (version / "config/report.yaml").write_text("tasks: {as_committed: {}}")

    parsed = parse(bare_venv, version / "dags", home)

    assert (parsed.tasks, parsed.errors) == ({"report": ["as_committed"]}, {})
    assert parsed.library == str(version / "include/branchline/__init__.py")
