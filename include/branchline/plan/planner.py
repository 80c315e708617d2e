"""The stages of planning, in order."""

from branchline.plan.ending import wire_sections
from branchline.plan.failures import Failures
from branchline.plan.graph import Graph
from branchline.plan.joins import apply_join_rule
from branchline.plan.links import link_tasks
from branchline.plan.model import Origin, Plan, Route, Step
from branchline.plan.order import in_order
from branchline.plan.outcomes import OutcomeSpace
from branchline.plan.report import Report
from branchline.plan.simplify import remove_idle_helpers
from branchline.plan.tasks import list_tasks
from branchline.plan.unfold import unfold
from branchline.plan.wires import Wire, children_of
from branchline.plan.wiring import Wiring
from branchline.spec.dag import Dag


def make_plan(dag_id: str, spec: Dag, origin: Origin, report: Report) -> Plan:
    """Plan as far as the config allows. If `report` then has errors, the plan has no steps."""
    tasks = list_tasks(spec, report)
    ids_are_sound = not report.has_errors
    links = link_tasks(tasks, report)
    nodes = in_order(unfold(tasks, links), report) if ids_are_sound else {}
    space = OutcomeSpace(node.decision for node in nodes.values() if node.decision)
    graph = Graph(nodes, links, space)
    if not report.has_errors:
        apply_join_rule(graph, report)
    steps = () if report.has_errors else _steps(graph, report)
    return Plan(dag_id, spec, origin, tasks, graph, steps)


def _steps(graph: Graph, report: Report) -> tuple[Step, ...]:
    wiring = Wiring(graph, Failures(graph), report)
    wire_sections(wiring)
    if report.has_errors:
        return ()
    remove_idle_helpers(wiring.wires)
    children = children_of(wiring.wires)
    return tuple(_step(wire, children) for wire in wiring.wires.values())


def _step(wire: Wire, children: dict[str, dict[str, Wire]]) -> Step:
    node = wire.node
    step = Step(wire.id, node.role if node else "helper", wire.task, tuple(wire.parents), wire.rule)
    if node is None or node.decision is None:
        return step
    routes = tuple(Route(child.id, child.parents[wire.id]) for child in children[wire.id].values())
    sweeps = _descendants_in_section(wire, children) if node.sweeps else ()
    return step._replace(decision=node.decision, routes=routes, sweeps=sweeps)


def _descendants_in_section(gate: Wire, children: dict[str, dict[str, Wire]]) -> tuple[str, ...]:
    found: dict[str, None] = {}
    pending = [gate]
    while pending:
        for child in children[pending.pop().id].values():
            is_inside = child.task and gate.task and child.task.section == gate.task.section
            if is_inside and child.id not in found:
                found[child.id] = None
                pending.append(child)
    return tuple(found)
