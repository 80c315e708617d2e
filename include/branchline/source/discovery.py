"""Which files are configs."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SUFFIXES = (".yaml", ".yml")
DEFAULTS_NAMES = tuple(f"_defaults{suffix}" for suffix in SUFFIXES)


@dataclass(frozen=True, slots=True)
class ConfigFile:
    path: Path
    root: Path
    """The config folder that it was found in."""
    defaults: tuple[Path, ...]
    """The `_defaults.yaml` files that apply to it, outermost first."""


def config_folders(dags_folder: Path) -> list[Path]:
    """Where configs are looked for. The folders need not exist."""
    if listed := os.environ.get("BRANCHLINE_CONFIG_PATH"):
        return [Path(entry).expanduser() for entry in listed.split(os.pathsep) if entry]
    beside = dags_folder.parent / "config"
    if not beside.is_dir() and "AIRFLOW_HOME" in os.environ:
        beside = Path(os.environ["AIRFLOW_HOME"]).expanduser() / "config"
    return [beside, dags_folder / "config"]


def find_configs(root: Path) -> Iterator[ConfigFile]:
    return _walk(root, root, (), set())


def _walk(
    folder: Path, root: Path, defaults: tuple[Path, ...], seen: set[Path]
) -> Iterator[ConfigFile]:
    if (real := folder.resolve()) in seen:
        return
    seen.add(real)
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    defaults += tuple(Path(entry) for entry in entries if entry.name.lower() in DEFAULTS_NAMES)
    for entry in entries:
        if entry.name.startswith(("_", ".")):
            continue
        if entry.is_dir():
            yield from _walk(Path(entry), root, defaults, seen)
        elif entry.name.lower().endswith(SUFFIXES):
            yield ConfigFile(Path(entry), root, defaults)
