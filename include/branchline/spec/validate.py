"""A tree to a model, with pydantic's errors turned into findings."""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

from pydantic import ValidationError

from branchline.findings import Finding
from branchline.source.tree import KeyPath, Map, Seq, locate
from branchline.spec.base import Mistake, Model
from branchline.spec.keys import diagnose, holders
from branchline.spec.wording import reword

M = TypeVar("M", bound=Model)


class Fault(NamedTuple):
    finding: Finding
    path: KeyPath
    """The entry of the tree that is at fault."""
    owner: KeyPath
    """The value that failed: for a rule about several keys, their mapping."""
    meant: KeyPath | None = None
    """For a key that is not known, where its value was probably meant to go."""


def validate(model: type[M], tree: Map, findings: list[Finding]) -> M | None:
    """The model, or `None` with the reasons added to `findings`."""
    valid, faults = attempt(model, tree)
    findings += [fault.finding for fault in faults]
    return valid


def attempt(model: type[M], tree: Map) -> tuple[M | None, list[Fault]]:
    try:
        return model.model_validate(tree), []
    except ValidationError as error:
        details = list(_without_echoes(error.errors(include_url=False)))
    # Each side of a union may fail on the one value.
    faults = {fault[1:]: fault for fault in (_fault(model, tree, each) for each in details[::-1])}
    return None, list(faults.values())


def _without_echoes(details: list[Any]) -> Iterator[Any]:
    """A misspelt key is also a missing one, and a list of bad items is also an empty one."""
    with_strays = {each["loc"][:-1] for each in details if each["type"] == "extra_forbidden"}
    with_faults = {each["loc"][:n] for each in details for n in range(len(each["loc"]))}
    for detail in details:
        if detail["type"] == "missing" and detail["loc"][:-1] in with_strays:
            continue
        if detail["type"] != "too_short" or detail["loc"] not in with_faults:
            yield detail


def _fault(model: type[Model], tree: Map, detail: Any) -> Fault:
    kind, steps = detail["type"], detail["loc"]
    path, value = _follow(tree, steps[:-1] if kind in ("missing", "extra_forbidden") else steps)
    cause = detail.get("ctx", {}).get("error")
    if isinstance(cause, Mistake):
        at = _follow(tree, (*path, cause.at))[0] if cause.at else path
        position = locate(tree, at, key=at != path or steps[-1:] == ("[key]",))
        return Fault(Finding(position, cause.code, str(cause)), at, path)
    if kind == "extra_forbidden" and isinstance(value, Map) and steps[-1] in value:
        code, message, meant = diagnose(steps[-1], value, list(holders(model, steps[:-1])))
        at = (*path, steps[-1])
        return Fault(Finding(locate(tree, at, key=True), code, message), at, at, meant)
    if kind == "missing":
        message = f"{_subject(path)} needs `{steps[-1]}`"
        return Fault(Finding(locate(tree, path, key=True), "missing-key", message), path, path)
    if kind == "dict_type" and isinstance(value, Seq) and holds_tasks(path):
        message = (
            f"`{path[-1]}` is a mapping here, not a list; write each task as `its_id: {{...}}`"
        )
        return Fault(Finding(locate(tree, path, key=True), "other-format", message), path, path)
    position = locate(tree, path, key=value is None)
    return Fault(Finding(position, "bad-value", reword(detail, _subject(path))), path, path)


def _follow(tree: Map, steps: KeyPath) -> tuple[KeyPath, Any]:
    """The steps that the file really has, without tags and shorthands, and the value there."""
    path: list[str | int] = []
    node: Any = tree
    for step in steps:
        in_list = isinstance(node, list) and isinstance(step, int) and step < len(node)
        if in_list or (isinstance(node, dict) and step in node):
            path.append(step)
            node = node[step]
    return tuple(path), node


def _subject(path: KeyPath) -> str:
    if not path:
        return "the file"
    if isinstance(path[-1], int):
        return f"item {path[-1] + 1} of {_subject(path[:-1])}"
    return f"the task `{path[-1]}`" if holds_tasks(path[:-1]) else f"`{path[-1]}`"


def holds_tasks(path: KeyPath) -> bool:
    return path in (("tasks",), ("on_failure",), ("finally",)) or path[-2:] == ("group", "tasks")
