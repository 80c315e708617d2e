"""From a file's tree to the tree of each DAG that it stands for, with nothing left to inherit."""

from dataclasses import dataclass, field
from typing import Any

from branchline.findings import Finding
from branchline.source.merge import merge
from branchline.source.tree import Map
from branchline.spec.dag import SECTIONS
from branchline.spec.options import TaskOptions


@dataclass(frozen=True, slots=True)
class Variant:
    """One DAG of a file."""

    tree: Map
    matrix: dict[str, Any] = field(default_factory=dict)


def expand(tree: Map, findings: list[Finding]) -> list[Variant]:
    return [Variant(_with_defaults(tree))]


def _with_defaults(tree: Map) -> Map:
    written = tree.get("defaults")
    if not isinstance(written, Map):
        return tree
    # Any other key is reported once, under `defaults`, and not again on each task.
    defaults = Map(written.mark)
    for key in written.keys() & TaskOptions.model_fields.keys():
        defaults.take(key, written, written[key])
    tree = tree.copy()
    for section in SECTIONS:
        if isinstance(tree.get(section), Map):
            tree[section] = _inherit(tree[section], defaults)
    return tree


def _inherit(tasks: Map, defaults: Map) -> Map:
    tasks = tasks.copy()
    for name, task in tasks.items():
        if task is None:
            tasks[name] = defaults
        elif isinstance(task, Map):
            tasks[name] = merge(defaults, task)
    return tasks
