"""The importer, through Airflow's own DagBag. tests/cluster runs its DAGs on a worker."""

import json
import re
import shutil
import sys
from importlib.metadata import version

import pytest

from branchline.bundles import IMPORTER
from branchline.factory import load_dags, raise_config_errors
from branchline.findings import ConfigError
from tests.compose import REPO

TOO_OLD = int(version("apache-airflow-core").split(".")[1]) < 4
needs_importers = pytest.mark.skipif(TOO_OLD, reason="importers came with Airflow 3.4")

LOCAL = "airflow.dag_processing.bundles.local.LocalDagBundle"
GIT = "airflow.providers.git.bundles.git.GitDagBundle"
GOOD = "tasks:\n  a: {bash: date}\n"
BROKEN = "schedul: 1h\ntasks:\n  a: {bash: date, retrys: 1}\n"


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setenv("AIRFLOW__CORE__DAGS_FOLDER", str(tmp_path / "dags"))
    shutil.copytree(REPO / "dags", tmp_path / "dags")
    return tmp_path


@pytest.fixture
def settings(monkeypatch):
    def change(**values):
        for key, value in values.items():
            monkeypatch.setenv(f"AIRFLOW__DAG_PROCESSOR__{key.upper()}", json.dumps(value))

    return change


@pytest.fixture
def parse(settings):
    from airflow.dag_processing.dagbag import DagBag
    from airflow.sdk.importers import reset_importer_registry

    settings(dag_importer_configs=[IMPORTER])
    reset_importer_registry()
    yield lambda bundle, file=None: DagBag(file or bundle, bundle_path=bundle)
    reset_importer_registry()


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@needs_importers
def test_each_file_has_its_own_dag_or_its_own_error(repo, parse):
    files = {"good.yaml": GOOD, "team/broken.YML": BROKEN, "_draft.yaml": BROKEN}
    write(repo / "dags/config", files)
    write(repo / "dags", {"dbt/project.yaml": "models: []"})

    bag = parse(repo / "dags")

    assert {dag.dag_id: dag.relative_fileloc for dag in bag.dags.values()} == {
        "good": "config/good.yaml"
    }
    ((file, error),) = bag.import_errors.items()
    assert file == "config/team/broken.YML"
    assert re.findall(r"^\S+(?=: )", error, re.MULTILINE) == [
        "dags/config/team/broken.YML:1:1",
        "dags/config/team/broken.YML:3:19",
    ]


@needs_importers
def test_one_file_is_parsed_alone_with_its_defaults(repo, parse):
    files = {"_defaults.yaml": "defaults: {retries: 7}", "a/good.yaml": GOOD, "bad.yaml": BROKEN}
    write(repo / "config", files)

    bag = parse(repo / "config", repo / "config/a/good.yaml")

    assert (bag.dag_ids, bag.import_errors) == (["good"], {})
    assert bag.dags["good"].get_task("a").retries == 7


@needs_importers
def test_neither_of_two_files_that_claim_one_id_loads(repo, parse):
    write(repo / "config", {"one.yaml": GOOD, "other.yaml": f"dag_id: one\n{GOOD}"})
    bag = parse(repo / "config")
    assert (bag.dags, bag.import_errors.keys()) == ({}, {"one.yaml", "other.yaml"})


@needs_importers
def test_the_code_tab_has_the_yaml_without_credentials(repo, parse):
    text = "tasks:\n  a: {bash: {command: date, env: {PASSWORD: %s}}}\n"
    write(repo / "config", {"good.yaml": text % "hunter2"})
    source = parse(repo / "config").dag_source_codes["good"]
    assert (source.source_code, source.language) == (text % "***", "yaml")


@needs_importers
@pytest.mark.filterwarnings("ignore:config/good.yaml")
def test_warnings_become_dag_warnings(repo, parse):
    text = "tasks:\n  a: {only_if: 1 > 2}\n  b: {only_if: 2 > 1}\n"
    write(repo / "config", {"good.yaml": text})
    (warning,) = parse(repo / "config").dag_warnings
    assert warning.dag_id == "good"
    assert [line.split(":")[1] for line in warning.message.splitlines()] == ["2", "3"]


def bundle(classpath, importers=(), **kwargs):
    return {"name": "b", "classpath": classpath, "kwargs": kwargs, "importers": list(importers)}


@needs_importers
@pytest.mark.parametrize(
    ("for_all", "bundles", "left_to_the_factory"),
    [
        ([], [bundle(LOCAL)], {"beside", "inside"}),
        ([IMPORTER], [bundle(LOCAL)], {"beside"}),
        ([], [bundle(LOCAL), bundle(LOCAL, [{"classpath": IMPORTER}], path="config")], {"inside"}),
        ([IMPORTER], [bundle(LOCAL), bundle(LOCAL, path="config")], set()),
        ([], [bundle(GIT, [IMPORTER], subdir="dags")], {"beside"}),
        ([], [bundle(LOCAL), bundle(GIT, [IMPORTER], subdir="config")], {"beside", "inside"}),
    ],
)
def test_the_factory_loads_only_what_the_importer_does_not(
    repo, settings, monkeypatch, for_all, bundles, left_to_the_factory
):
    monkeypatch.chdir(repo)
    write(repo, {"config/beside.yaml": GOOD, "dags/config/inside.yaml": GOOD})
    settings(dag_importer_configs=for_all, dag_bundle_config_list=bundles)
    assert load_dags(repo / "dags").keys() == left_to_the_factory
    raise_config_errors(repo / "dags")


@pytest.mark.skipif(not TOO_OLD, reason="this Airflow has importers")
def test_an_older_airflow_keeps_its_dags_and_says_that_it_has_no_importers(repo, settings):
    write(repo / "dags/config", {"good.yaml": GOOD})
    settings(dag_importer_configs=[IMPORTER])
    assert load_dags(repo / "dags").keys() == {"good"}
    with pytest.raises(ConfigError, match=r"needs Airflow 3\.4"):
        raise_config_errors(repo / "dags")
