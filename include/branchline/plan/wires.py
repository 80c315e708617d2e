"""Airflow tasks while they are being wired together."""

from dataclasses import dataclass, field

from branchline.plan.graph import Node
from branchline.plan.model import PlannedTask

Parents = dict[str, tuple[int, ...] | None]
"""Parent ids. A branch's id maps to the arms on which it follows the edge; `None` is always."""


@dataclass(slots=True, eq=False)
class Wire:
    id: str
    task: PlannedTask | None
    parents: Parents = field(default_factory=dict)
    rule: str = "all_success"
    node: Node | None = None
    """The node that it stands for. A helper that the wiring adds has none."""

    @property
    def skips_children(self) -> bool:
        return self.node is not None and self.node.decision is not None

    @property
    def has_own_rule(self) -> bool:
        return self.node is not None and bool(self.node.written_rule or self.node.fixed_wiring)


def children_of(wires: dict[str, Wire]) -> dict[str, dict[str, Wire]]:
    children: dict[str, dict[str, Wire]] = {wire_id: {} for wire_id in wires}
    for wire in wires.values():
        for parent in wire.parents:
            children[parent][wire.id] = wire
    return children
