"""From a file's tree to the tree of each DAG that it stands for, with nothing left to inherit."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from branchline.findings import ConfigError, Finding, did_you_mean
from branchline.source.merge import merge_dag
from branchline.source.tree import Map, Seq, locate
from branchline.spec.constants import Filler
from branchline.spec.dag import MAX_MATRIX_ROWS, Dag
from branchline.spec.inherit import with_inheritance
from branchline.spec.scalars import as_data

ENVIRONMENT_VARIABLE = "BRANCHLINE_ENV"


@dataclass(frozen=True, slots=True)
class Variant:
    """One DAG of a file."""

    tree: Map
    matrix: dict[str, Any] = field(default_factory=dict)
    environment: str | None = None


def expand(
    tree: Map, findings: list[Finding], *, repo: Path = Path(), every_environment: bool = False
) -> list[Variant]:
    """The DAGs of the chosen environment or, with `every_environment`, of none and of each."""
    variants = []
    for environment, overridden in _environments(tree, findings, every_environment).items():
        try:
            inherited = with_inheritance(overridden, findings)
        except ConfigError as error:
            findings += error.findings
            continue
        for row in _take_matrix(inherited, findings):
            variants.append(Variant(_filled(inherited, row, repo, findings), row, environment))
    return variants


def _environments(tree: Map, findings: list[Finding], every: bool) -> dict[str | None, Map]:
    listed = tree.get("environments")
    if not isinstance(listed, Map) or not all(isinstance(e, Map | None) for e in listed.values()):
        return {None: tree}  # If it is malformed, validation says so.
    chosen = os.environ.get(ENVIRONMENT_VARIABLE, "").strip() or None
    if chosen and chosen not in listed:
        hint = did_you_mean(chosen, listed) or f"; if it overrides nothing, add `{chosen}: {{}}`"
        message = f"{ENVIRONMENT_VARIABLE} is `{chosen}`, which is not listed here{hint}"
        position = locate(tree, ("environments",), key=True)
        findings.append(Finding(position, "unknown-environment", message))
    base = tree.copy()
    del base["environments"]
    trees: dict[str | None, Map] = {}
    for name in [None, *listed] if every else [chosen]:
        overrides = listed.get(name) if name else None
        trees[name] = merge_dag(base, overrides) if overrides else base
        if overrides and "environments" in overrides:
            position = locate(overrides, ("environments",), key=True)
            findings.append(Finding(position, "misplaced-key", "environments do not nest"))
    return trees


def _take_matrix(tree: Map, findings: list[Finding]) -> list[dict[str, Any]]:
    """The rows of a sound matrix, which is taken out of `tree`. Validation reports any other."""
    rows = tree.get("matrix")
    is_sound = isinstance(rows, Seq) and all(isinstance(row, Map) for row in rows)
    if not rows or not is_sound or len(rows) > MAX_MATRIX_ROWS:
        return [{}]
    if len(rows) > 1 and "{" not in str(tree.get("dag_id")):
        message = (
            'each DAG of a matrix needs its own id, like `dag_id: "sales_{{ matrix.region }}"`'
        )
        findings.append(Finding(locate(tree, ("matrix",), key=True), "missing-key", message))
        rows = rows[:1]
    # A row can read no name, but its templates are not passed on unnoticed.
    checked = Filler({}, Path(), findings).fill(_alone(tree, "matrix"), Dag)
    del tree["matrix"]
    return as_data(checked.get("matrix", rows))[: len(rows)]  # type: ignore[no-any-return]


def _alone(tree: Map, key: str) -> Map:
    alone = Map(tree.mark)
    alone.take(key, tree, tree[key])
    return alone


def _filled(tree: Map, row: dict[str, Any], repo: Path, findings: list[Finding]) -> Map:
    written = tree.get("vars")
    known: dict[str, Any] = {}
    filler = Filler({"matrix": row, "vars": known}, repo, findings)
    if not isinstance(written, Map):
        return filler.fill(tree, Dag)
    # One at a time, so that each can read those above it.
    holder, values = _alone(tree, "vars"), written.copy()
    for name in written:
        holder["vars"] = _alone(written, name)
        values.update(filler.fill(holder, Dag).get("vars", {}))
        known[name] = as_data(values[name])
    rest = tree.copy()
    del rest["vars"]
    filled = filler.fill(rest, Dag)
    filled.take("vars", tree, values)
    return filled
