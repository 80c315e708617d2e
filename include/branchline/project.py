"""Config folders to plans: the one road that the factory and every command take."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from branchline.findings import (
    ConfigError,
    Finding,
    Position,
    UsageError,
    did_you_mean,
    has_errors,
)
from branchline.plan.checks import ADVICE, ON_LOAD
from branchline.plan.model import Origin, Plan
from branchline.plan.planner import make_plan
from branchline.plan.report import Report
from branchline.source.discovery import ConfigFile, config_folders, find_configs
from branchline.source.merge import merge_dag
from branchline.source.reader import read_file
from branchline.source.tree import Map
from branchline.spec.dag import Dag
from branchline.spec.expand import expand
from branchline.spec.validate import validate


@dataclass(slots=True)
class Loaded:
    """The DAGs that can be built, and what is wrong with the rest."""

    plans: list[Plan] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


class Project:
    def __init__(self, folders: Sequence[Path], repo: Path) -> None:
        self.folders = [folder.absolute() for folder in folders]
        self.repo = repo.absolute()
        """The folder that holds `include/`, and that a `cwd` is relative to."""
        self._defaults: dict[tuple[Path, ...], Map | None] = {}

    @classmethod
    def beside(cls, dags_folder: Path) -> Self:
        """The project of a deployment."""
        return cls(config_folders(dags_folder), dags_folder.parent)

    @classmethod
    def find(cls, config: Sequence[Path] | None = None) -> Self:
        """The project of a command: the folders given, or those of the current directory."""
        if config:
            return cls(config, config[0].absolute().parent)
        return cls.beside(Path.cwd() / "dags")

    def make_importable(self) -> None:
        """Let `include.module.function` be imported."""
        for folder in (str(self.repo), os.environ.get("AIRFLOW_HOME")):
            if folder and folder not in sys.path:
                sys.path.append(folder)

    def files(self) -> Iterator[ConfigFile]:
        folders = [folder for folder in self.folders if folder.is_dir()]
        if not folders:
            message = f"there is no config folder; looked for {', '.join(map(str, self.folders))}"
            raise ConfigError([Finding(Position(str(self.folders[0])), "no-config", message)])
        for folder in folders:
            yield from find_configs(folder)

    def load(self, *, advice: bool = False) -> Loaded:
        loaded = Loaded()
        for file in self.files():
            one = self.load_file(file, advice=advice)
            loaded.plans += one.plans
            loaded.findings += one.findings
        return loaded

    def plan(self, dag_id: str) -> Plan:
        """One DAG's plan. Raises `ConfigError` if its file is broken."""
        named = [file for file in self.files() if file.path.stem == dag_id]
        loaded = self.load_file(named[0]) if named else self.load()
        for plan in loaded.plans:
            if plan.dag_id == dag_id:
                return plan
        if named and has_errors(loaded.findings):
            raise ConfigError(loaded.findings)
        known = (plan.dag_id for plan in loaded.plans)
        raise UsageError(f"there is no DAG `{dag_id}`{did_you_mean(dag_id, known)}")

    def load_file(self, file: ConfigFile, *, advice: bool = False) -> Loaded:
        loaded = Loaded()
        try:
            tree = self._read(file.path, loaded.findings)
            if inherited := self._inherited(file.defaults):
                tree = merge_dag(inherited, tree)
        except ConfigError as error:
            loaded.findings += error.findings
            return loaded
        for variant in expand(tree, loaded.findings):
            if spec := validate(Dag, variant.tree, loaded.findings):
                report = Report(variant.tree, loaded.findings)
                origin = Origin(self.name_of(file.path), variant.tree, variant.matrix)
                plan = make_plan(spec.dag_id or file.path.stem, spec, origin, report)
                for check in ON_LOAD:
                    check(plan, report)
                for check in ADVICE if advice and not report.has_errors else ():
                    check(plan, report)
                loaded.plans.append(plan)
        return Loaded([], loaded.findings) if has_errors(loaded.findings) else loaded

    def name_of(self, path: Path) -> str:
        """A file's path as findings give it: from the repo, where it lies inside it."""
        return str(path).removeprefix(f"{self.repo}{os.sep}")

    def _read(self, path: Path, findings: list[Finding]) -> Map:
        tree = read_file(path, findings, self.name_of(path))
        if not isinstance(tree, Map):
            raise ConfigError([Finding(Position(self.name_of(path)), "not-a-dag", "not a DAG")])
        return tree

    def _inherited(self, paths: tuple[Path, ...]) -> Map | None:
        if paths and paths not in self._defaults:
            findings: list[Finding] = []
            tree, outer = self._read(paths[-1], findings), self._inherited(paths[:-1])
            if findings:
                raise ConfigError(findings)
            self._defaults[paths] = merge_dag(outer, tree) if outer else tree
        return self._defaults.get(paths)
