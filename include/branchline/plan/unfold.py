"""Spells each task out as nodes.

| the config has | nodes, in order |
|---|---|
| a group | `g__start`, its tasks, `g__end` |
| `for_each` | `t__items`, `t`, `t__done` (open after an empty list too) |
| `allow_failure` | `t__ready`, `t`, `t__tried` (open after a failure too) |
| `only_if` | `t__if`, the above, `t__next` (open when the condition is false too) |

A task's links lead into its first node, and links to it leave from its last. Helpers that turn
out to change nothing are removed after wiring.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

from branchline.plan.graph import Node
from branchline.plan.links import Link, Links, Naming, ResultRead, is_branch
from branchline.plan.model import Decision, PlannedTask, Role
from branchline.spec.branch import Arm
from branchline.spec.dag import Section
from branchline.spec.names import group_of


def unfold(tasks: Mapping[str, PlannedTask], links: Mapping[str, Links]) -> list[Node]:
    chains = {task.id: _chain(task) for task in tasks.values()}
    last = {task_id: chain[-1].id for task_id, chain in chains.items()}
    has_helpers = any(len(chain) > 1 for chain in chains.values())
    for task_id, chain in chains.items():
        chain[0].links = _from_last_nodes(links[task_id], last) if has_helpers else links[task_id]
        chain[0].written_rule = tasks[task_id].spec.trigger_rule
    nodes = [node for chain in chains.values() for node in chain]

    members: dict[tuple[Section, str], list[str]] = {}
    for task in tasks.values():
        members.setdefault((task.section, group_of(task.id)), []).append(task.id)
    for (section, group), task_ids in members.items():
        if not group and section == "tasks":
            continue
        start = f"{group or section}__start"
        for task_id in task_ids:
            if not _follows_a_sibling(links[task_id], group):
                first, link = chains[task_id][0], Link(start, tasks[task_id].path)
                first.links = replace(first.links, all=[*first.links.all, link])
        if group:
            end = next(node for node in chains[group] if node.id == f"{group}__end")
            _link_last_tasks(end, tasks[group], tasks, links, last)
        else:
            nodes.append(Node(start, "helper", None, section, can_skip_itself=section != "finally"))
    return nodes


def _from_last_nodes(links: Links, last: Mapping[str, str]) -> Links:
    def moved(needs: list[Link]) -> list[Link]:
        return [Link(last[link.source], link.path) for link in needs]

    reads = [read._replace(source=last[read.source]) for read in links.reads]
    listed, each, one_of, after = map(moved, (links.listed, links.all, links.any, links.after))
    return Links(listed, each, one_of, after, links.named_by, reads)


def _follows_a_sibling(links: Links, group: str) -> bool:
    """Whether the task can only run after another in its group, and so is not one of its roots."""
    prefix = f"{group}." if group else ""
    either: list[Link | Naming] = [*links.listed, *links.any, *links.named_by.values()]
    each: list[Link | ResultRead] = [*links.all, *([] if links.after else links.reads)]
    if either and all(link.source.startswith(prefix) for link in either):
        return True
    return any(link.source.startswith(prefix) for link in each)


def _link_last_tasks(
    end: Node,
    group: PlannedTask,
    tasks: Mapping[str, PlannedTask],
    links: Mapping[str, Links],
    last: Mapping[str, str],
) -> None:
    inside = _inside(group, tasks)
    waited_for = {link.source for task in inside for link in links[task.id].every()}
    for task in inside:
        if group_of(task.id) == group.id and task.id not in waited_for:
            needs = end.links.all if is_branch(task) else end.links.listed
            needs.append(Link(last[task.id], task.path))


def _inside(group: PlannedTask, tasks: Mapping[str, PlannedTask]) -> list[PlannedTask]:
    names = group.spec.group.tasks if group.spec.group else ()
    members = [tasks[f"{group.id}.{name}"] for name in names]
    return members + [task for member in members for task in _inside(member, tasks)]


def _chain(task: PlannedTask) -> list[Node]:
    spec = task.spec
    if spec.group:
        chain = [_helper(task, "start"), _helper(task, "end", only_if_needed=True)]
    elif spec.for_each is not None:
        chain = _mapped(task)
    elif spec.allow_failure:
        chain = _tolerated(task)
    else:
        chain = [_own_node(task)]
    return chain if spec.only_if is None else _optional(task, chain)


def _own_node(task: PlannedTask) -> Node:
    node = Node(task.id, "task", task, task.section, decision=_decision(task))
    runs_hooks = task.spec.runs_hooks
    node.can_fail = (runs_hooks or task.kind is not None) and not task.spec.allow_failure
    node.can_skip_itself = runs_hooks or (task.kind is not None and task.kind.can_skip_itself)
    return node


def _decision(task: PlannedTask) -> Decision | None:
    if task.spec.short_circuit:
        return Decision("gate", task, task.id, _true_or_false("short_circuit"))
    if is_branch(task):
        several = task.spec.branch is None or task.spec.branch.chooses_several
        return Decision("branch", task, task.id, tuple(task.spec.arms()), several)
    return None


def _true_or_false(key: str) -> tuple[Arm, Arm]:
    return Arm("true", (), (key,)), Arm("false", (), (key,))


def _helper(
    task: PlannedTask, suffix: str, role: Role = "helper", *, only_if_needed: bool = False
) -> Node:
    node = Node(f"{task.id}__{suffix}", role, task, task.section, only_if_needed=only_if_needed)
    node.can_fail = role != "helper"
    return node


def _in_a_row(task: PlannedTask, *nodes: Node) -> list[Node]:
    for before, after in pairwise(nodes):
        after.links.any.append(Link(before.id, task.path))
    return list(nodes)


def _mapped(task: PlannedTask) -> list[Node]:
    items, own = _helper(task, "items", "items"), _own_node(task)
    own.can_skip_itself = True  # Airflow skips a task that is mapped over nothing.
    done = _helper(task, "done", only_if_needed=True)
    done.links.any.append(Link(items.id, task.path))
    if not task.spec.allow_failure:
        return _in_a_row(task, items, own, done)
    tried = _helper(task, "tried")
    tried.fixed_wiring = ("all_done", (own.id,))
    done.fixed_wiring, done.only_if_needed = ("all_success", (items.id, tried.id)), False
    return _in_a_row(task, items, own, tried, done)


def _tolerated(task: PlannedTask) -> list[Node]:
    ready, own, tried = _helper(task, "ready"), _own_node(task), _helper(task, "tried")
    # `ready` is the one success that this rule asks for, so only an earlier failure gets through.
    tried.fixed_wiring = ("all_done_min_one_success", (ready.id, own.id))
    return _in_a_row(task, ready, own, tried)


def _optional(task: PlannedTask, chain: list[Node]) -> list[Node]:
    condition, onward = _helper(task, "if", "condition"), _helper(task, "next", only_if_needed=True)
    condition.decision = Decision("only_if", task, condition.id, _true_or_false("only_if"))
    path = (*task.path, "only_if")
    chain[0].links.named_by[condition.id] = Naming(condition.id, path, (0,))
    onward.links.named_by[condition.id] = Naming(condition.id, path, (1,))
    onward.links.any = [Link(chain[-1].id, path), Link(condition.id, path)]
    return [condition, *chain, onward]
