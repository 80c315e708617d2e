"""Collects the findings about one DAG."""

from branchline.findings import Finding, Severity
from branchline.source.tree import KeyPath, Map, locate


class Report:
    def __init__(self, tree: Map, findings: list[Finding]) -> None:
        self._tree = tree
        self._findings = findings
        self.has_errors = False

    def error(self, path: KeyPath, code: str, message: str, *, key: bool = False) -> None:
        self.has_errors = True
        self._add(path, code, message, "error", key)

    def warn(self, path: KeyPath, code: str, message: str, *, key: bool = False) -> None:
        self._add(path, code, message, "warning", key)

    def _add(self, path: KeyPath, code: str, message: str, severity: Severity, key: bool) -> None:
        self._findings.append(Finding(locate(self._tree, path, key=key), code, message, severity))
