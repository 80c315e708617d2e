"""How a task's name is looked up: in its own group first, then in each group around it."""

from collections.abc import Container


def child_id(group: str, name: str) -> str:
    return f"{group}.{name}" if group else name


def group_of(task_id: str) -> str:
    return task_id.rpartition(".")[0]


def resolve(name: str, group: str, known: Container[str]) -> str | None:
    """The full id that `name` means when written inside `group`."""
    while (task_id := child_id(group, name)) not in known:
        if not group:
            return None
        group = group_of(group)
    return task_id
