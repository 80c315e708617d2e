"""What is left of a config once its faulty keys are taken out, so that checking can go on."""

from collections import defaultdict
from typing import Any, NamedTuple

from branchline.findings import Finding
from branchline.source.tree import KeyPath, Map, Seq
from branchline.spec.dag import Dag
from branchline.spec.validate import attempt, holds_tasks

_ROUNDS = 8


class Salvaged(NamedTuple):
    spec: Dag | None
    tree: Map
    lost: frozenset[KeyPath]
    """What was taken out, and where it was meant to go. Empty for a sound config."""


def salvage(tree: Map, findings: list[Finding]) -> Salvaged:
    lost: set[KeyPath] = set()
    for _ in range(_ROUNDS):
        spec, faults = attempt(Dag, tree)
        # Taking a key out can make its mapping wrong in turn, which is no news.
        touched = {path[:-1] for path in lost}
        findings += [
            fault.finding
            for fault in faults
            if not lost
            or fault.finding.code == "two-kinds"
            or (fault.owner not in touched and fault.path != fault.owner)
        ]
        paths = [fault.path for fault in faults]
        if spec or () in paths:
            return Salvaged(spec, tree, frozenset(lost))
        lost.update(paths, (fault.meant for fault in faults if fault.meant))
        tree = _without(tree, paths, ())
    return Salvaged(None, tree, frozenset(lost))


def _without(node: Any, paths: list[KeyPath], at: KeyPath) -> Any:
    """A copy: the tree's parts are shared with other DAGs. A task stays, empty, for its id."""
    below: dict[Any, list[KeyPath]] = defaultdict(list)
    for path in paths:
        below[path[0]].append(path[1:])
    if isinstance(node, Map):
        twin: Any = node.copy()
    else:
        twin = Seq(node.mark)
        twin.extend(node)
        twin.marks.extend(node.marks)
    for step in sorted(below, reverse=True):
        if () not in below[step] and isinstance(node[step], Map | Seq):
            twin[step] = _without(node[step], below[step], (*at, step))
        elif holds_tasks(at):
            twin[step] = None
        else:
            del twin[step], twin.marks[step]
    return twin
