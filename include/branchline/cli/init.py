"""Add Branchline to an existing Airflow repo, overwriting nothing."""

import argparse
from pathlib import Path

from branchline.findings import UsageError

DAG_FACTORY = '''\
"""Registers an Airflow DAG for each of Branchline's YAML files."""

from pathlib import Path

from branchline.factory import load_dags

globals().update(load_dags(Path(__file__).parent.resolve()))
'''

CONFIG_ERRORS = '''\
"""Shows the mistakes in Branchline's YAML files as an Airflow import error.

It is a file of its own because an error in the factory's file would stop every DAG, not only the
broken ones.
"""

from pathlib import Path

from branchline.factory import raise_config_errors

raise_config_errors(Path(__file__).parent.resolve())
'''

NEXT_STEPS = """
Next, in {repo}:
  branchline new my_dag   writes a DAG and its scenarios
  branchline check        shows every mistake
  branchline test         runs the scenarios
Install Branchline wherever Airflow runs, too."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "repo",
        metavar="DIR",
        nargs="?",
        type=Path,
        default=Path(),
        help="the folder that holds dags/ (default: the current one)",
    )


def main(args: argparse.Namespace) -> int:
    repo: Path = args.repo
    try:
        add_module(repo / "dags/dag_factory.py", DAG_FACTORY)
        add_module(repo / "dags/config_errors.py", CONFIG_ERRORS)
        for folder in args.config or [config_folder(repo)]:
            add_folder(folder)
        add_folder(repo / "tests/scenarios")
    except OSError as error:
        raise UsageError(f"cannot write {error.filename}: {error.strerror}") from error
    print(NEXT_STEPS.format(repo=repo.resolve()))
    return 0


def config_folder(repo: Path) -> Path:
    """Astro neither mounts config/ nor ships it in a DAG-only deploy; it does both for dags/."""
    if (repo / ".astro").is_dir() and not (repo / "config").is_dir():
        return repo / "dags/config"
    return repo / "config"


def add_module(path: Path, source: str) -> None:
    """Write the module, under another name where the repo uses this one for something else."""
    for candidate in (path, path.with_name(f"branchline_{path.name}")):
        if not candidate.exists():
            create(candidate, source)
            return
        if b"branchline.factory" in candidate.read_bytes():
            print(f"kept     {candidate}")
            return
    raise UsageError(f"{path} and {candidate} both exist, and neither loads Branchline")


def add_folder(folder: Path) -> None:
    if folder.is_dir():
        print(f"kept     {folder}")
    else:
        create(folder / ".gitkeep", "")


def create(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as file:
        file.write(text)
    print(f"created  {path}")
