"""A tree to a model, with pydantic's errors turned into findings."""

from typing import Any, TypeVar

from pydantic import ValidationError

from branchline.findings import Finding
from branchline.source.tree import Map, locate
from branchline.spec.base import Mistake, Model

M = TypeVar("M", bound=Model)


def validate(model: type[M], tree: Map, findings: list[Finding]) -> M | None:
    """The model, or `None` with the reasons added to `findings`."""
    try:
        return model.model_validate(tree)
    except ValidationError as error:
        findings.extend(_finding(tree, detail) for detail in error.errors())
        return None


def _finding(tree: Map, detail: Any) -> Finding:
    path = detail["loc"]
    cause = detail.get("ctx", {}).get("error")
    if isinstance(cause, Mistake):
        position = locate(tree, (*path, cause.at), key=True) if cause.at else locate(tree, path)
        return Finding(position, cause.code, str(cause))
    if detail["type"] == "extra_forbidden":
        return Finding(locate(tree, path, key=True), "unknown-key", f"unknown key `{path[-1]}`")
    return Finding(locate(tree, path), "bad-value", f"`{path[-1]}`: {detail['msg']}")
