"""One config file to its plans and findings."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from branchline.findings import ConfigError, Finding, Position, cause_of, has_errors, tidy
from branchline.plan.checks import ADVICE, IMPORTING, ON_LOAD, run_checks
from branchline.plan.model import Origin, Plan
from branchline.plan.outline import Claim, bad_id, claim_of, not_a_dag, too_many_tasks
from branchline.plan.planner import make_plan
from branchline.plan.report import Report
from branchline.source.discovery import ConfigFile
from branchline.source.excerpt import pinpoint
from branchline.source.merge import merge_dag
from branchline.source.reader import read_bytes, read_file
from branchline.source.tree import Map
from branchline.spec.expand import Variant, expand
from branchline.spec.salvage import salvage


@dataclass(slots=True)
class Loaded:
    """The DAGs that can be built, and what is wrong with the rest."""

    plans: list[Plan] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    withdrawn: set[str] = field(default_factory=set)
    """Ids that turned out to be claimed twice, so that plans given earlier must not be used."""


@dataclass(frozen=True, slots=True)
class Depth:
    """How far loading goes beyond what Airflow needs."""

    advice: bool = False
    """Look for warnings too."""
    thorough: bool = False
    """Also import functions and plan every environment."""


class Loader:
    def __init__(self, repo: Path) -> None:
        self.repo = repo
        self._defaults: dict[tuple[Path, ...], tuple[Map | None, list[Finding]]] = {}

    def name_of(self, path: Path) -> str:
        """A file's path as findings give it: from the repo, where it lies inside it."""
        return str(path).removeprefix(f"{self.repo}{os.sep}")

    def load(self, file: ConfigFile, depth: Depth, only_id: str | None = None) -> Loaded:
        """With `only_id`, the file's other DAGs are claimed but not planned."""
        loaded = Loaded()
        try:
            self._load(file, depth, only_id, loaded)
        except ConfigError as error:
            loaded.findings += error.findings
        except Exception as error:  # Whatever one file holds, it must not stop the others.
            message = f"Branchline failed on this file; please report it: {cause_of(error)}"
            loaded.findings.append(Finding(Position(self.name_of(file.path)), "internal", message))
        if loaded.findings:
            loaded.findings = pinpoint(tidy(loaded.findings), self.repo)
        if has_errors(loaded.findings):
            loaded.plans = []
        return loaded

    def may_choose_its_id(self, file: ConfigFile) -> bool:
        """False only if the file's DAG is sure to be named after it. Much faster than parsing."""
        try:
            if file.defaults and _names_ids(self._inherited(file.defaults)[0]):
                return True
            content = read_bytes(file.path, "").replace(b"\0", b"")  # UTF-16 has these between.
        except ConfigError:
            return False
        return b"dag_id" in content or b"matrix" in content

    def _load(self, file: ConfigFile, depth: Depth, only_id: str | None, loaded: Loaded) -> None:
        name, findings = self.name_of(file.path), loaded.findings
        tree = self._read(file, name, findings)
        found: list[Finding] = []
        variants = expand(tree, found, repo=self.repo, every_environment=depth.thorough)
        findings += found
        seen: set[Finding] = set()
        for variant in variants:
            environment = variant.environment
            claim = claim_of(variant.tree, file.stem, name, environment)
            loaded.claims.append(claim)
            if only_id not in (None, claim.dag_id):
                continue
            own: list[Finding] = []
            if plan := _plan(claim, variant, name, depth, own, is_whole=not has_errors(found)):
                loaded.plans.append(plan)
            note = f" (in the environment `{environment}`)" if environment else ""
            findings += [replace(f, message=f.message + note) for f in own if f not in seen]
            seen.update(own)

    def _read(self, file: ConfigFile, name: str, findings: list[Finding]) -> Map:
        tree = _without_anchor_keys(read_file(file.path, findings, name))
        inherited, inherited_findings = self._inherited(file.defaults)
        findings += inherited_findings
        inherits_tasks = isinstance(tree, Map) and inherited and "tasks" in inherited
        if not inherits_tasks and (finding := not_a_dag(tree, name)):
            findings.clear()  # Another tool's file may use YAML in ways that a config cannot.
            raise ConfigError([finding])
        if file.defaults and inherited is None and inherited_findings:
            raise ConfigError(findings)
        assert isinstance(tree, Map)
        return merge_dag(inherited, tree) if inherited else tree

    def _inherited(self, paths: tuple[Path, ...]) -> tuple[Map | None, list[Finding]]:
        """The merged defaults and their findings. Findings alone mean that one is unreadable."""
        if not paths:
            return None, []
        if paths not in self._defaults:
            self._defaults[paths] = self._read_defaults(paths)
        return self._defaults[paths]

    def _read_defaults(self, paths: tuple[Path, ...]) -> tuple[Map | None, list[Finding]]:
        outer, outer_findings = self._inherited(paths[:-1])
        name, findings = self.name_of(paths[-1]), list(outer_findings)
        try:
            tree = _without_anchor_keys(read_file(paths[-1], findings, name))
        except ConfigError as error:
            return None, findings + error.findings
        if tree is None or (outer is None and outer_findings):
            return outer, findings
        if not isinstance(tree, Map):
            message = "this file holds a mapping of DAG keys, such as `defaults` and `tags`"
            return None, [*findings, Finding(Position(name), "bad-value", message)]
        return merge_dag(outer, tree) if outer else tree, findings


def _plan(
    claim: Claim, variant: Variant, name: str, depth: Depth, findings: list[Finding], is_whole: bool
) -> Plan | None:
    if finding := bad_id(claim, is_written="dag_id" in variant.tree):
        findings.append(finding)
    if finding := too_many_tasks(variant.tree):
        findings.append(finding)
        return None
    spec, tree, lost = salvage(variant.tree, findings)
    if spec is None:
        return None
    report = Report(tree, findings, lost if is_whole else lost | {("templates",)})
    plan = make_plan(claim.dag_id, spec, Origin(name, tree, variant.matrix), report)
    run_checks(ON_LOAD, plan, report)
    if depth.advice and not has_errors(findings) and not report.has_errors:
        run_checks(ADVICE, plan, report)
    if depth.thorough:
        run_checks(IMPORTING, plan, report)
    return plan


def _names_ids(defaults: Map | None) -> bool:
    return bool(defaults) and not {"dag_id", "matrix", "environments"}.isdisjoint(defaults or ())


def _without_anchor_keys(tree: Any) -> Any:
    """A top-level key that starts with `x-` is only a place to put anchors."""
    if isinstance(tree, Map):
        for key in [key for key in tree if key.startswith("x-")]:
            del tree[key]
    return tree
