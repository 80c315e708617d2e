"""Collects the findings about one DAG."""

import re
from functools import cached_property

from branchline.findings import Finding, Severity
from branchline.source.tree import KeyPath, Map, locate
from branchline.spec.validate import holds_tasks

# After keys were taken out of a config, only these findings are still sure to be true...
_SURE = frozenset(
    {"bad-argument", "bad-date", "bad-expression", "bad-id", "bad-import", "bad-param"}
    | {"cross-section", "cycle", "limit", "no-logical-date", "no-value", "repeated-label"}
    | {"text-condition", "undeclared-param", "unknown-name", "unknown-task"}
)
# ...and these too, as long as none of the keys gave the graph its shape.
_ABOUT_THE_SHAPE = frozenset({"ambiguous-join", "ambiguous-read", "needs-branch", "never-runs"})
_SHAPING_KEYS = frozenset(
    {"allow_failure", "branch", "extends", "for_each", "group", "needs", "only_if"}
    | {"short_circuit", "targets", "templates", "trigger_rule"}
)


class Report:
    def __init__(
        self, tree: Map, findings: list[Finding], lost: frozenset[KeyPath] = frozenset()
    ) -> None:
        """`lost` is what `salvage` took out of the tree."""
        self._tree = tree
        self._findings = findings
        self._lost = lost
        self.has_errors = False

    def error(
        self, path: KeyPath, code: str, message: str, *, key: bool = False, halts: bool = True
    ) -> None:
        """Unless it `halts`, planning goes on, though the DAG will not be loaded."""
        self.has_errors |= halts
        self._add(path, code, message, "error", key)

    def warn(self, path: KeyPath, code: str, message: str, *, key: bool = False) -> None:
        self._add(path, code, message, "warning", key)

    def lost(self, *path: str | int) -> bool:
        """Whether the value at `path`, or a part of it, is missing because of another mistake."""
        if not self._lost:
            return False
        return path in self._around_lost or any(path[:n] in self._lost for n in range(len(path)))

    @cached_property
    def _around_lost(self) -> set[KeyPath]:
        return {path[: n + 1] for path in self._lost for n in range(len(path))}

    @cached_property
    def _lost_names(self) -> set[str | int]:
        return {step for path in self._lost for step in path}

    @cached_property
    def _lost_keys(self) -> set[str | int]:
        return {path[-1] for path in self._lost}

    @cached_property
    def _keeps_its_shape(self) -> bool:
        lost_tasks = any(holds_tasks(path[:-1]) for path in self._lost)
        return not lost_tasks and self._lost_names.isdisjoint(_SHAPING_KEYS)

    def _add(self, path: KeyPath, code: str, message: str, severity: Severity, key: bool) -> None:
        if not self._lost or self._is_sure(code, message):
            position = locate(self._tree, path, key=key)
            self._findings.append(Finding(position, code, message, severity))

    def _is_sure(self, code: str, message: str) -> bool:
        if unknown := re.match("there is no task `(.*?)`", message):
            # It may be in a group that was lost, or be a task that was indented wrongly.
            *groups, name = unknown[1].split(".")
            return self._lost_names.isdisjoint(groups) and name not in self._lost_keys
        return code in _SURE or (code in _ABOUT_THE_SHAPE and self._keeps_its_shape)
