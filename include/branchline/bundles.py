"""Which config folders Airflow reads through Branchline's importer, and not through the factory."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from airflow.configuration import conf

IMPORTER = "branchline.importer.BranchlineImporter"


def config_folder(bundle_path: Path) -> Path:
    """A bundle's configs are in its `config/`, or all over it where it has none."""
    inner = bundle_path / "config"
    return inner if bundle_path.name != "config" and inner.is_dir() else bundle_path


def is_imported(folder: Path, dags_folder: Path) -> bool:
    """Whether the importer reads `folder`, so that the factory must leave it alone."""
    roots = (config_folder(bundle).resolve() for bundle in _importing_bundles(dags_folder))
    return any(folder.resolve().is_relative_to(root) for root in roots) and _has_importers()


def importer_is_ignored(dags_folder: Path) -> bool:
    """Whether the settings name the importer to an Airflow that is too old to know the setting."""
    return any(_importing_bundles(dags_folder)) and not _has_importers()


def _has_importers() -> bool:
    major, minor, *_ = version("apache-airflow-core").split(".")
    return (int(major), int(minor)) >= (3, 4)


def _importing_bundles(dags_folder: Path) -> Iterator[Path]:
    """Works from the settings alone: building a Git bundle would look up its connection."""
    bundles = _setting("dag_bundle_config_list")
    local_paths = [_local_path(bundle) for bundle in bundles]
    # Outside every local bundle, the factory is in a checkout, as are the remote bundles' files.
    in_checkout = not any(path and dags_folder.is_relative_to(path) for path in local_paths)
    for bundle, path in zip(bundles, local_paths, strict=True):
        if IMPORTER not in str([_setting("dag_importer_configs"), bundle.get("importers")]):
            continue
        if path:
            yield path
        elif in_checkout:
            yield dags_folder.parent / (bundle.get("kwargs", {}).get("subdir") or "")


def _local_path(bundle: dict[str, Any]) -> Path | None:
    if not bundle["classpath"].endswith(".LocalDagBundle"):
        return None
    path = bundle.get("kwargs", {}).get("path") or conf.get_mandatory_value("core", "dags_folder")
    return Path(path).expanduser().resolve()


def _setting(key: str) -> Any:
    return conf.getjson("dag_processor", key, fallback=None) or []
