"""A task reads the result of one that is skipped on some path, and would fail there."""

from functools import reduce
from operator import or_

from branchline.plan.links import ResultRead, by_call
from branchline.plan.model import Plan, PlannedTask
from branchline.plan.report import Report
from branchline.plan.witness import Witnesses


def check(plan: Plan, report: Report) -> None:
    nodes, witnesses = plan.graph.nodes, Witnesses(plan)
    for task_id, links in plan.graph.links.items():
        task = plan.tasks[task_id]
        for reads in by_call(_unguarded(task, links.reads + links.earlier_reads)):
            sources = list(dict.fromkeys(read.source for read in reads))
            reader = f"{task_id}__if" if _is_in_only_if(task, reads[0]) else task_id
            if not all(node_id in nodes for node_id in (reader, *sources)):
                continue  # A whole group is read.
            one_ran = reduce(or_, (nodes[source].outcomes for source in sources))
            for way, choices in witnesses.outside(nodes[reader].outcomes, one_ran):
                if reader in way.steps and way.steps.keys().isdisjoint(sources):
                    message = (
                        f"when {choices}, `{task_id}` runs without a result from "
                        f"`{'` or `'.join(sources)}`; add `| default(...)`, or use `first_ran`"
                    )
                    report.warn(reads[0].path, "skipped-read", message)
                    break


def _unguarded(task: PlannedTask, reads: list[ResultRead]) -> list[ResultRead]:
    """`tasks.a is defined` also covers the rest of its expression or, in `only_if`, of its task."""
    guards = [read for read in reads if read.read.optional]
    return [
        read
        for read in reads
        if not any(
            guard.source == read.source and (guard.path == read.path or _is_in_only_if(task, guard))
            for guard in guards
        )
    ]


def _is_in_only_if(task: PlannedTask, read: ResultRead) -> bool:
    return read.path == (*task.path, "only_if")
