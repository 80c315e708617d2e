import pytest

from branchline.cli import main


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def test_lays_out_a_new_repo(tmp_path):
    assert main(["init", str(tmp_path / "repo")]) == 0
    assert files(tmp_path / "repo").keys() == {
        "dags/dag_factory.py",
        "dags/config_errors.py",
        "config/.gitkeep",
        "tests/scenarios/.gitkeep",
    }


def test_a_second_run_keeps_every_edit(tmp_path):
    main(["init", str(tmp_path)])
    with (tmp_path / "dags/dag_factory.py").open("a") as factory:
        factory.write("# ours\n")
    before = files(tmp_path)
    assert main(["init", str(tmp_path)]) == 0
    assert files(tmp_path) == before


def test_another_factory_keeps_its_name(tmp_path):
    (tmp_path / "dags").mkdir()
    (tmp_path / "dags/dag_factory.py").write_text("import dagfactory\n")
    assert main(["init", str(tmp_path)]) == 0
    assert (tmp_path / "dags/dag_factory.py").read_text() == "import dagfactory\n"
    assert "load_dags" in (tmp_path / "dags/branchline_dag_factory.py").read_text()


@pytest.mark.parametrize(
    ("existing", "config"), [([".astro"], "dags/config"), ([".astro", "config"], "config")]
)
def test_an_astro_project_gets_a_config_folder_that_astro_ships(tmp_path, existing, config):
    for name in existing:
        (tmp_path / name).mkdir()
    main(["init", str(tmp_path)])
    assert list(tmp_path.rglob("config")) == [tmp_path / config]


def test_a_file_in_the_way_is_named(tmp_path, capsys):
    (tmp_path / "dags").write_text("not a folder")
    assert main(["init", str(tmp_path)]) == 2
    assert f"cannot write {tmp_path / 'dags'}" in capsys.readouterr().err
