"""How a run ends: `on_failure`, then `finally`, and a verdict that no failure can hide from."""

from branchline.plan.graph import Node
from branchline.plan.wires import Parents
from branchline.plan.wiring import Wiring
from branchline.spec.dag import SECTIONS

VERDICT = "run__verdict"
_ENDED = "run__ended"


def wire_sections(wiring: Wiring) -> None:
    sections = {
        section: nodes
        for section in SECTIONS
        if (nodes := [node for node in wiring.graph.nodes.values() if node.section == section])
    }
    main = sections["tasks"]
    for section, nodes in sections.items():
        if section == "tasks":
            start = None
        elif section == "finally":
            start = "all_done", _loose_ends(wiring)
        else:
            start = "all_success", _ended_with_a_failure(wiring, main)
        for node in nodes:
            wiring.add_node(node)
        if start:
            wire = wiring.wires[f"{section}__start"]
            wire.rule, wire.parents = start
    # A failure under `on_failure` needs no watching: the run has failed already.
    _add_verdict(wiring, main + sections.get("finally", []))


def _ended_with_a_failure(wiring: Wiring, nodes: list[Node]) -> Parents:
    witnesses = _plain_parents(wiring, wiring.failures.witnesses(nodes))
    ends = _loose_ends(wiring)
    # With nothing that can fail there is no witness, and a task with no parent would always run.
    watched = witnesses or _plain_parents(wiring, [node for node in nodes if not node.ancestors])
    return {
        wiring.add_helper("run__failed", None, "one_failed", watched): None,
        wiring.add_helper(_ENDED, None, "all_done", ends): None,
    }


def _loose_ends(wiring: Wiring) -> Parents:
    """The tasks to wait for. Leaves are too few: one can settle while a parent is still running."""
    awaited = {
        parent
        for wire in wiring.wires.values()
        if wire.id == _ENDED or (len(wire.parents) == 1 and wire.rule != "always")
        for parent in wire.parents
    }
    ends = [wire for wire in wiring.wires.values() if wire.id not in awaited]
    return dict.fromkeys(wiring.plain_parent(wire.node) if wire.node else wire.id for wire in ends)


def _add_verdict(wiring: Wiring, nodes: list[Node]) -> None:
    has_children = {parent for wire in wiring.wires.values() for parent in wire.parents}
    leaves = [node for node in nodes if node.id not in has_children]
    if witnesses := wiring.failures.witnesses(nodes, seen_through=leaves):
        wiring.add_helper(VERDICT, None, "none_failed", _plain_parents(wiring, witnesses))


def _plain_parents(wiring: Wiring, nodes: list[Node]) -> Parents:
    return dict.fromkeys(map(wiring.plain_parent, nodes))
