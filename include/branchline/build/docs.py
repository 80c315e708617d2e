"""A DAG's docs in Airflow's UI: where it came from, how it branches, and its YAML."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from airflow.sdk import get_parsing_context

from branchline.build.credentials import without_credentials, without_inline_credentials
from branchline.plan.model import Decision, Plan
from branchline.source.excerpt import lines_of
from branchline.spec.branch import Arm

_BACKTICKS = re.compile("`+")
_PLAIN = re.compile(r"[\w.-]+|config/[\w./-]+")


def dag_docs(plan: Plan, repo: Path) -> str | None:
    if get_parsing_context().dag_id:  # A task is starting, and shows no docs.
        return plan.spec.doc_md
    merged = plan.spec.model_dump_json(exclude_unset=True, fallback=repr, warnings=False)
    source = shown_source((repo / plan.origin.file).read_bytes(), merged)
    fence = _fence(source, shortest=3)
    sections = [
        plan.spec.doc_md,
        f"Built from {_code(_shown_path(plan))}, revision {_revision(plan, merged)}.",
        _branch_table(plan),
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


def _branch_table(plan: Plan) -> str:
    written = {task_id: place for place, task_id in enumerate(plan.tasks)}
    decisions = sorted(plan.decisions, key=lambda decision: written[decision.task.id])
    rows = [f"| {' | '.join(cells)} |" for decision in decisions for cells in _rows(decision)]
    return "\n".join(["| Task | When | Next |", "|---|---|---|", *rows]) if rows else ""


def _rows(decision: Decision) -> Iterator[tuple[str, str, str]]:
    """Only the first row names the task and what it looks at."""
    looked_at = _looked_at(decision)
    task, subject = _code(decision.task.id), _code(looked_at) if looked_at else "the operator"
    for arm in decision.arms:
        yield task, _condition(decision, arm, subject), _targets(decision, arm)
        task, subject = "", "it"


def _looked_at(decision: Decision) -> str | None:
    spec = decision.task.spec
    if decision.kind == "only_if":
        return str(spec.only_if)
    if gate := spec.short_circuit:
        return gate.if_ or gate.python
    return (branch.switch or branch.if_ or branch.python) if (branch := spec.branch) else None


def _condition(decision: Decision, arm: Arm, subject: str) -> str:
    branch = decision.task.spec.branch
    if decision.kind != "branch" or (branch and branch.if_):
        return f"{subject} is {arm.label}"
    if branch is None or branch.python:
        return f"{subject} picks {_code(arm.label)}"
    if arm.path == ("branch", "default"):
        return "otherwise"
    return f"{subject} is {_code(arm.label)}" if branch.switch else _code(arm.label)


def _targets(decision: Decision, arm: Arm) -> str:
    if decision.kind == "branch":
        return ", ".join(map(_code, arm.targets)) or "nothing"
    subject = "this task" if decision.kind == "only_if" else "what follows"
    return f"{subject} runs" if arm.label == "true" else f"{subject} is skipped"


def _code(text: str) -> str:
    """Inline code that stays text, and stays in its cell, whatever it contains."""
    if _PLAIN.fullmatch(text):
        return f"`{text}`"
    text = " ".join(without_inline_credentials(text).split()) or '""'
    # A backslash of the text's own must not cancel the one that escapes the bar.
    text = text.replace("\\|", "\\\N{ZERO WIDTH SPACE}|").replace("|", "\\|")
    fence = _fence(text, shortest=1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in _BACKTICKS.findall(text))])
