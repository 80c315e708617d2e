"""A DAG's docs in Airflow's UI: where it came from, how it branches, and its YAML."""

import hashlib
import re
from pathlib import Path

from airflow.sdk import get_parsing_context

from branchline.build.credentials import without_credentials, without_inline_credentials
from branchline.plan.model import Decision, Plan
from branchline.source.excerpt import lines_of
from branchline.spec.branch import Arm

_BACKTICKS = re.compile("`+")


def dag_docs(plan: Plan, repo: Path) -> str | None:
    if get_parsing_context().dag_id:  # A task is starting, and shows no docs.
        return plan.spec.doc_md
    merged = plan.spec.model_dump_json(exclude_unset=True, fallback=repr, warnings=False)
    source = shown_source((repo / plan.origin.file).read_bytes(), merged)
    fence = _fence(source, shortest=3)
    sections = [
        plan.spec.doc_md,
        _branch_table(plan.decisions),
        f"Built from {_code(_shown_path(plan))}, revision {_revision(plan, merged)}:",
        f"{fence}yaml\n{source.rstrip()}\n{fence}",
    ]
    return "\n\n".join(filter(None, sections))


def shown_source(content: bytes, merged: str = "") -> str:
    return without_credentials("\n".join(lines_of(content)), merged)


def _revision(plan: Plan, merged: str) -> str:
    """Tasks hold their config in closures, where Airflow would not notice an inherited change."""
    return hashlib.sha256(f"{merged}{plan.origin.matrix}".encode()).hexdigest()[:8]


def _shown_path(plan: Plan) -> str:
    """An absolute path would differ between machines, and make a new DAG version on each."""
    path = Path(plan.origin.file)
    return f"{path.parent.name}/{path.name}" if path.is_absolute() else path.as_posix()


def _branch_table(decisions: list[Decision]) -> str:
    rows = [
        f"| {_code(decision.task.id)} | {_condition(decision, arm)} | {_targets(decision, arm)} |"
        for decision in decisions
        for arm in decision.arms
    ]
    return "\n".join(["| Task | When | Next |", "|---|---|---|", *rows]) if rows else ""


def _condition(decision: Decision, arm: Arm) -> str:
    spec, branch = decision.task.spec, decision.task.spec.branch
    if decision.kind == "only_if":
        return f"{_code(str(spec.only_if))} is {arm.label}"
    if gate := spec.short_circuit:
        return f"{_code(gate.if_ or gate.python or '')} is {arm.label}"
    if branch is None or branch.python:
        return f"{_code(branch.python) if branch and branch.python else 'the operator'} picks it"
    if branch.if_:
        return f"{_code(branch.if_)} is {arm.label}"
    if arm.path == ("branch", "default"):
        return "otherwise"
    return f"{_code(branch.switch)} is {_code(arm.label)}" if branch.switch else _code(arm.label)


def _targets(decision: Decision, arm: Arm) -> str:
    if decision.kind == "branch":
        return ", ".join(map(_code, arm.targets)) or "nothing"
    subject = "it" if decision.kind == "only_if" else "what follows"
    return f"{subject} runs" if arm.label == "true" else f"{subject} is skipped"


def _code(text: str) -> str:
    """Inline code that stays text, and stays in its cell, whatever it contains."""
    text = " ".join(without_inline_credentials(text).split()) or '""'
    # A backslash of the text's own must not cancel the one that escapes the bar.
    text = text.replace("\\|", "\\\N{ZERO WIDTH SPACE}|").replace("|", "\\|")
    fence = _fence(text, shortest=1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in _BACKTICKS.findall(text))])
