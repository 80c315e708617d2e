"""An importer for Airflow 3.4 and newer, which makes each config a DAG file of its own."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from airflow.sdk import DAG, get_parsing_context
from airflow.sdk.importers import (
    AbstractDagImporter,
    DagDefinition,
    DagImportError,
    DagImportResult,
    DagImportWarning,
    DagSourceCode,
    FilesystemDagDefinition,
    get_file_suffix,
)

from branchline.build.credentials import without_credentials
from branchline.build.docs import decoded
from branchline.bundles import config_folder
from branchline.factory import try_build
from branchline.findings import Finding
from branchline.project import Project
from branchline.source.discovery import SUFFIXES, find_configs

if TYPE_CHECKING:
    from airflow.dag_processing.bundles.base import BaseDagBundle


class BranchlineImporter(AbstractDagImporter[FilesystemDagDefinition]):
    supported_extensions = SUFFIXES

    def can_handle(self, definition: DagDefinition | str | Path) -> bool:
        return get_file_suffix(definition) in SUFFIXES

    def list_dag_definitions(
        self, bundle: "BaseDagBundle", *, safe_mode: bool = True
    ) -> Iterator[FilesystemDagDefinition]:
        if bundle.path.is_dir():
            for file in find_configs(config_folder(bundle.path)):
                yield FilesystemDagDefinition(file.path)
        elif self.can_handle(bundle.path):  # To parse one file, Airflow passes it as the bundle.
            yield FilesystemDagDefinition(bundle.path)

    def import_definition(
        self, definition: FilesystemDagDefinition, bundle: "BaseDagBundle"
    ) -> DagImportResult:
        dags, findings = _load(definition.path, _project(bundle.path))
        result = DagImportResult(definition=definition)
        if errors := [finding for finding in findings if finding.severity == "error"]:
            # Airflow keeps one error for a file, and shows only its message.
            _, line, column = errors[0].position
            error = DagImportError(repr(definition), _listed(errors), "import", line, column)
            result.errors.append(error)
            return result
        result.dags += dags
        # It also keeps one warning of each type.
        for code in sorted({finding.code for finding in findings}):
            alike = [finding for finding in findings if finding.code == code]
            line = alike[0].position.line
            warning = DagImportWarning(repr(definition), _listed(alike), f"branchline:{code}", line)
            result.warnings.append(warning)
        return result

    def get_source_code(
        self, definition: DagDefinition, dag_id: str | None = None
    ) -> DagSourceCode:
        return DagSourceCode(without_credentials(decoded(definition.read_bytes())), "yaml")


def _project(bundle_path: Path) -> Project:
    folder = config_folder(bundle_path if bundle_path.is_dir() else bundle_path.parent)
    return Project([folder], folder.parents[1] if folder.parent.name == "dags" else folder.parent)


def _load(path: Path, project: Project) -> tuple[list[DAG], list[Finding]]:
    project.make_importable()
    file = next((file for file in project.files() if file.path == path.absolute()), None)
    if file is None:  # It was removed, or ignored, after Airflow listed it.
        return [], []
    wanted = get_parsing_context().dag_id
    loaded = project.load_file(file, advice=not wanted)
    dags, findings = [], list(loaded.findings)
    for plan in loaded.plans:
        if wanted in (None, plan.dag_id):
            built = try_build(plan, project)
            if isinstance(built, DAG):
                dags.append(built)
            else:
                findings += built
    return dags, sorted(set(findings))


def _listed(findings: list[Finding]) -> str:
    return "\n".join(map(str, findings))
