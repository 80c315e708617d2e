"""A DAG as its author wrote it, without helper tasks, in Mermaid or in Graphviz's DOT."""

from collections.abc import Iterator
from typing import NamedTuple

from branchline.plan.links import is_branch
from branchline.plan.model import Plan, PlannedTask
from branchline.spec.dag import SECTIONS
from branchline.spec.names import group_of


class Edge(NamedTuple):
    source: str
    target: str
    label: str = ""
    only_waits: bool = False


class Box(NamedTuple):
    """A task, or a group or section with boxes inside."""

    id: str
    lines: list[str]
    decides: bool = False
    members: tuple["Box", ...] = ()


def edges(plan: Plan) -> Iterator[Edge]:
    nodes = plan.graph.nodes
    for target, links in plan.graph.links.items():
        for source, _, arms in links.named_by.values():
            if decision := nodes[source].decision:
                yield Edge(source, target, decision.label(arms))
        needs = [link.source for link in (*links.listed, *links.all, *links.any)]
        for source in dict.fromkeys(needs + plan.graph.implied_needs.get(target, [])):
            if source not in links.named_by:
                yield Edge(source, target, "true" if plan.tasks[source].spec.short_circuit else "")
        for source, _ in links.after:
            yield Edge(source, target, "after", only_waits=True)


def boxes(plan: Plan) -> list[Box]:
    members: dict[str, list[PlannedTask]] = {}
    for task in plan.tasks.values():
        members.setdefault(group_of(task.id) or f"{task.section}:", []).append(task)

    def inside(container: str) -> tuple[Box, ...]:
        return tuple(
            Box(
                task.id,
                _lines(task),
                is_branch(task) or bool(task.spec.short_circuit),
                inside(task.id),
            )
            for task in members.get(container, ())
        )

    later = [Box(f"{name}:", [name], members=inside(f"{name}:")) for name in SECTIONS[1:]]
    return [*inside("tasks:"), *(box for box in later if box.members)]


def _lines(task: PlannedTask) -> list[str]:
    spec = task.spec
    decider = spec.branch or spec.short_circuit
    notes = [
        spec.branch and spec.branch.switch,
        decider and (decider.if_ or decider.python),
        spec.only_if and f"only if {spec.only_if}",
        spec.for_each is not None and "for each item",
        spec.allow_failure and "may fail",
        spec.trigger_rule,
    ]
    return [task.id.rpartition(".")[2], *(str(note) for note in notes if note)]


def mermaid(plan: Plan) -> str:
    # Numbered, because an id such as `end` or `a--b` is Mermaid syntax.
    names: dict[str, str] = {}

    def draw(box: Box, indent: str) -> Iterator[str]:
        name = names[box.id] = f"n{len(names)}"
        text = "<br>".join(map(_mermaid_text, box.lines))
        if not box.members:
            yield f'{indent}{name}{{{{"{text}"}}}}' if box.decides else f'{indent}{name}["{text}"]'
            return
        yield f'{indent}subgraph {name}["{text}"]'
        for member in box.members:
            yield from draw(member, f"{indent}  ")
        yield f"{indent}end"

    lines = [line for box in boxes(plan) for line in draw(box, "  ")]
    for edge in edges(plan):
        arrow = "-.->" if edge.only_waits else "-->"
        label = f'|"{_mermaid_text(edge.label)}"|' if edge.label else ""
        lines.append(f"  {names[edge.source]} {arrow}{label} {names[edge.target]}")
    return "\n".join(["flowchart LR", *lines])


def _mermaid_text(text: str) -> str:
    return "".join(f"#{ord(c)};" if c in '"#&<>`|%\\' else c for c in " ".join(text.split()))


def dot(plan: Plan) -> str:
    # An edge of a group is drawn to one of its tasks, and cut off at the group's frame.
    anchors: dict[str, str] = {}

    def draw(box: Box) -> Iterator[str]:
        label = _dot_text("\n".join(box.lines))
        if not box.members:
            anchors[box.id] = box.id
            shape = "hexagon" if box.decides else "box"
            yield f"{_dot_text(box.id)} [label={label}, shape={shape}]"
            return
        yield f"subgraph {_dot_text(f'cluster {box.id}')} {{ label={label}"
        for member in box.members:
            yield from draw(member)
        anchors[box.id] = anchors[box.members[0].id]
        yield "}"

    lines = [line for box in boxes(plan) for line in draw(box)]
    for source, target, label, only_waits in edges(plan):
        options = [f"label={_dot_text(label)}", f"style={'dashed' if only_waits else 'solid'}"]
        for end, box_id in (("ltail", source), ("lhead", target)):
            if anchors[box_id] != box_id:
                options.append(f"{end}={_dot_text(f'cluster {box_id}')}")
        route = f"{_dot_text(anchors[source])} -> {_dot_text(anchors[target])}"
        lines.append(f"{route} [{', '.join(options)}]")
    fonts = [f'{part} [fontname="sans-serif"]' for part in ("graph", "node", "edge")]
    return "\n".join(["digraph {", "rankdir=LR; compound=true", *fonts, *lines, "}"])


def _dot_text(text: str) -> str:
    for special, escaped in (("\\", "\\\\"), ('"', '\\"'), ("&", "&amp;"), ("\n", "\\n")):
        text = text.replace(special, escaped)
    return f'"{text}"'
