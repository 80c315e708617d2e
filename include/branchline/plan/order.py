"""Puts the nodes in an order in which they can run, or reports the cycle that prevents it."""

from graphlib import CycleError, TopologicalSorter
from itertools import groupby

from branchline.plan.graph import Node
from branchline.plan.report import Report


def in_order(nodes: list[Node], report: Report) -> dict[str, Node]:
    by_id: dict[str, Node] = {}
    for node in nodes:
        if (other := by_id.setdefault(node.id, node)) is not node:
            report_taken_id(node if node.role == "task" else other, report)
            return {}
    sources = {node.id: [link.source for link in node.links.every()] for node in nodes}
    try:
        order = list(TopologicalSorter(sources).static_order())
    except CycleError as error:
        _report_cycle([by_id[node_id] for node_id in error.args[1]], report)
        return {}
    needed: set[str] = set()
    for node_id in reversed(order):
        if node_id in needed or not by_id[node_id].only_if_needed:
            needed.add(node_id)
            needed.update(sources[node_id])
    return {node_id: by_id[node_id] for node_id in order if node_id in needed}


def report_taken_id(node: Node, report: Report) -> None:
    message = f"`{node.id}` is the id of a helper task in this DAG; rename the task"
    report.error(node.task.path if node.task else (node.section,), "bad-id", message, key=True)


def _report_cycle(cycle: list[Node], report: Report) -> None:
    names = [name for name, _ in groupby(node.task.id for node in cycle[1:] if node.task)]
    if len(names) > 1 and names[0] == names[-1]:
        names.pop()
    route = " -> ".join([names[-1], *names])
    link = next(link for link in cycle[1].links.every() if link.source == cycle[0].id)
    report.error(link.path, "cycle", f"these wait for each other: {route}")
