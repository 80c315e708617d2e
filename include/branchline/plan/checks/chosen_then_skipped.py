"""A branch chooses a task that its other needs then skip."""

from branchline.plan.model import Plan
from branchline.plan.report import Report
from branchline.plan.witness import Witnesses


def check(plan: Plan, report: Report) -> None:
    graph, witnesses = plan.graph, Witnesses(plan)
    for node in graph.nodes.values():
        for branch_id, path, arms in node.links.named_by.values():
            branch = graph.nodes[branch_id]
            if not (branch.is_branch and node.task):
                continue
            chosen = graph.way_from(branch, path, arms).outcomes
            for way, choices in witnesses.outside(chosen, node.outcomes):
                if branch_id in way.steps and node.task.id not in way.started:
                    message = f"when {choices}, `{node.task.id}` is chosen but its needs skip it"
                    report.warn(path, "chosen-then-skipped", message)
                    break
