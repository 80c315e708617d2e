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

from branchline.build.docs import shown_source
from branchline.bundles import config_folder
from branchline.factory import try_build
from branchline.findings import Finding, tidy
from branchline.plan.loader import Depth
from branchline.project import Project
from branchline.source.discovery import SUFFIXES, ConfigFile, find_configs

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
        folder = config_folder(bundle.path if bundle.path.is_dir() else bundle.path.parent)
        project = Project.find([folder])
        dags, findings = _load(definition.path, project)
        result = DagImportResult(definition=definition)
        if errors := [finding for finding in findings if finding.severity == "error"]:
            # Airflow keeps one error for a file, and shows only its message.
            _, line, column = errors[0].position
            message = str(project.error(errors))
            result.errors.append(DagImportError(repr(definition), message, "import", line, column))
            return result
        result.dags += dags
        # It also keeps one warning of each type.
        for code in sorted({finding.code for finding in findings}):
            alike = [finding for finding in findings if finding.code == code]
            message, line = "\n".join(map(str, alike)), alike[0].position.line
            warning = DagImportWarning(repr(definition), message, f"branchline:{code}", line)
            result.warnings.append(warning)
        return result

    def get_source_code(
        self, definition: DagDefinition, dag_id: str | None = None
    ) -> DagSourceCode:
        return DagSourceCode(shown_source(definition.read_bytes()), "yaml")


def _load(path: Path, project: Project) -> tuple[list[DAG], list[Finding]]:
    project.make_importable()
    alike = project.files(stem=ConfigFile(path, path.parent, ()).stem)
    # There is none if the file was removed, or ignored, after Airflow listed it.
    files = [file for file in alike if file.path.resolve() == path.resolve()]
    wanted = get_parsing_context().dag_id
    # A starting task needs no warnings, and no look at the ids that other files claim.
    parts = map(project.load_file, files) if wanted else project.scan(Depth(advice=True), files)
    dags, findings = [], []
    for loaded in parts:
        findings += loaded.findings
        for plan in (plan for plan in loaded.plans if wanted in (None, plan.dag_id)):
            if isinstance(built := try_build(plan, project), DAG):
                dags.append(built)
            else:
                findings += built
    return dags, tidy(findings)
