"""The joins that the rule refuses: those with two readings, and those that can never run."""

from itertools import permutations, product

from branchline.plan.graph import Graph, Node, Way
from branchline.plan.links import ResultRead
from branchline.plan.model import Decision
from branchline.plan.report import Report


def check_listed_needs(graph: Graph, node: Node, listed: list[Way], report: Report) -> None:
    alike: dict[int, list[Way]] = {}
    for way in listed:
        alike.setdefault(way.outcomes, []).append(way)
    for narrow_outcomes, wide_outcomes in permutations(alike, 2):
        if branch := graph.space.narrower_branch(narrow_outcomes, wide_outcomes):
            for narrow, wide in product(alike[narrow_outcomes], alike[wide_outcomes]):
                if not wide.source.ancestors & narrow.source.bit:
                    message = _two_readings(graph, node, branch, narrow, wide)
                    report.error(narrow.path, "ambiguous-join", message)
                    return


def _two_readings(graph: Graph, node: Node, branch: Decision, narrow: Way, wide: Way) -> str:
    few, many = name_of(narrow.source), name_of(wide.source)
    choice = _labels(graph, branch, wide.outcomes & ~narrow.outcomes)
    is_group = node.role == "helper" and node.id.endswith("__end")
    where = "End the group with one task that has" if is_group else "Write"
    return (
        f"when `{branch.task.id}` chooses {choice}, `{many}` runs and `{few}` does not: should "
        f"{'what needs the group' if is_group else f'`{name_of(node)}`'} run then? {where} "
        f"`needs: {{all: [{many}], after: [{few}]}}` if so, or `needs: {{all: [{many}, {few}]}}` "
        "if not"
    )


def check_read(graph: Graph, node: Node, read: ResultRead, report: Report) -> None:
    """Refuse a read that would become a need where the author may only mean to wait."""
    source = graph.nodes[read.source]
    name = name_of(source)
    if source.is_branch:
        reason = f"`{name}` is a branch"
    elif read.read.optional and read.read.first_ran is None and _can_be_skipped(graph, source):
        reason = f"`{name}` can be skipped, and this read allows for that"
    else:
        return
    message = (
        f"{reason}, so say how `{name_of(node)}` depends on it: `needs: {{all: [{name}]}}` to run "
        f"only if it succeeded, or `needs: {{after: [{name}]}}` to run either way"
    )
    report.error(read.path, "ambiguous-read", message)


def _can_be_skipped(graph: Graph, node: Node) -> bool:
    behind = graph.space.lies_behind(node.outcomes)
    return any(graph.space.restricting(node.outcomes)) or any(one.chooses_several for one in behind)


def report_never_runs(graph: Graph, node: Node, decision: Decision, report: Report) -> None:
    wants = [
        f"`{name_of(way.source)}` (on {_labels(graph, decision, way.outcomes)})"
        for way in node.ways()
        if decision in graph.space.lies_behind(way.outcomes)
    ]
    fix = "remove `trigger_rule`" if node.written_rule else "list alternatives under `any`"
    message = (
        f"no path can run `{name_of(node)}`: it needs {' and '.join(wants[:5])}, and "
        f"`{decision.task.id}` never chooses these together; {fix}"
    )
    report.error(node.task.path if node.task else (), "never-runs", message, key=True)


def name_of(node: Node) -> str:
    """What the config calls a node."""
    return node.task.id if node.task else node.section


def _labels(graph: Graph, decision: Decision, outcomes: int) -> str:
    arms = graph.space.arms_in(outcomes, decision.step_id)
    return " or ".join(f"`{decision.arms[arm].label}`" for arm in arms)
