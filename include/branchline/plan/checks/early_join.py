"""`trigger_rule: one_success` on a join where more than one way can open."""

from itertools import permutations

from branchline.plan.ambiguity import name_of
from branchline.plan.graph import Node
from branchline.plan.model import Plan
from branchline.plan.report import Report
from branchline.plan.witness import Witnesses


def check(plan: Plan, report: Report) -> None:
    witnesses = Witnesses(plan)
    for node in plan.graph.nodes.values():
        is_suspect = node.written_rule == "one_success"
        if is_suspect and node.task and (message := _early_start(plan, node, witnesses)):
            report.warn((*node.task.path, "trigger_rule"), "early-join", message)


def _early_start(plan: Plan, node: Node, witnesses: Witnesses) -> str | None:
    space = plan.graph.space
    for late, first in permutations((way.source for way in node.ways()), 2):
        is_arm = any(each.kind == "branch" for each in space.restricting(late.outcomes))
        if is_arm and space.are_compatible(first.outcomes, late.outcomes):
            way, choices = witnesses.within(first.outcomes, late.outcomes)
            if {name_of(first), name_of(late), name_of(node)} <= way.started:
                return (
                    f"when {choices}, `{name_of(node)}` can start after `{name_of(first)}` while "
                    f"`{name_of(late)}` is still running; without `trigger_rule` it waits for both"
                )
    return None
