"""Removes the entry and exit helpers whose work their children can do themselves."""

from branchline.plan.wires import Wire, children_of

_MAX_EDGES_FOR_ONE_HELPER = 100


def remove_idle_helpers(wires: dict[str, Wire]) -> None:
    helpers = [
        wire
        for wire in wires.values()
        if wire.node and wire.node.role == "helper" and not wire.has_own_rule
    ]
    children = children_of(wires) if helpers else {}
    for helper in helpers:
        heirs = list(children[helper.id].values())
        edges = len(heirs) * len(helper.parents)
        is_small = edges <= max(_MAX_EDGES_FOR_ONE_HELPER, len(heirs), len(helper.parents))
        if heirs and is_small and all(_can_take_over(heir, helper, wires) for heir in heirs):
            for parent in helper.parents:
                del children[parent][helper.id]
                children[parent].update(children[helper.id])
            for heir in heirs:
                _take_over(heir, helper)
            del wires[helper.id]


def _can_take_over(heir: Wire, helper: Wire, wires: dict[str, Wire]) -> bool:
    skippers = [wires[parent] for parent in helper.parents if wires[parent].skips_children]
    is_only_parent = len(heir.parents) == 1
    if is_only_parent and not heir.has_own_rule and heir.rule == "all_success":
        return True
    if helper.rule != "all_success":
        return False
    if not helper.parents:
        return heir.rule == "all_success" or _is_after_allowed_failure(heir)
    if skippers:
        # A written rule on a group's first task still yields to the branch that names the group.
        is_written = heir.node is not None and heir.node.written_rule is not None
        return (
            is_written
            and is_only_parent
            and list(helper.parents.values()) != [None]
            and len(helper.parents) == 1
        )
    # `one_done` alone tells a parent that failed from one whose own parent did.
    return heir.rule == "all_success" or (len(helper.parents) == 1 and heir.rule != "one_done")


def _take_over(heir: Wire, helper: Wire) -> None:
    del heir.parents[helper.id]
    if not heir.parents and heir.rule == "all_success":
        heir.rule = helper.rule
    elif not helper.parents and _is_after_allowed_failure(heir):
        heir.rule = "one_done"
    heir.parents = helper.parents | heir.parents


def _is_after_allowed_failure(wire: Wire) -> bool:
    is_fixed = wire.node is not None and wire.node.fixed_wiring is not None
    return is_fixed and wire.rule == "all_done_min_one_success"
