"""What can be said of a config before it is validated: whether it is a DAG, its id and its size."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from branchline.findings import Finding, Position, closest
from branchline.source.limits import MAX_TASKS
from branchline.source.tree import Map, locate
from branchline.spec.dag import SECTIONS, Dag
from branchline.spec.hints import other_name

MAX_ID_LENGTH = 250
_HOW_TO_IGNORE = "to have it left alone, start its name with `_` or list it in `.airflowignore`"


class Claim(NamedTuple):
    """An id that a config gives to a DAG. A broken config keeps its claim."""

    dag_id: str
    position: Position
    environment: str | None


def not_a_dag(tree: Any, name: str) -> Finding | None:
    if tree is None or tree == {}:
        message = f"the file is empty; give it `tasks` or, {_HOW_TO_IGNORE}"
        return Finding(Position(name), "empty-file", message)
    if isinstance(tree, Map) and "tasks" in tree:
        return None
    if re.search(r"(^|[/\\])defaults\.ya?ml$", name):
        return Finding(Position(name), "other-format", "shared defaults go in `_defaults.yaml`")
    if isinstance(tree, Map):
        for key, value in tree.items():
            if isinstance(value, Map) and "tasks" in value and not _is_dag_key(key):
                message = (
                    f"a file is one DAG, with `tasks` at its top level; name the file `{key}.yaml` "
                    f"and take this key out or, {_HOW_TO_IGNORE}"
                )
                return Finding(locate(tree, (key,), key=True), "other-format", message)
        if closest("tasks", tree) or 2 * sum(map(_is_dag_key, tree)) > len(tree):
            return None
    message = f"this is not a DAG, as it has no `tasks`; {_HOW_TO_IGNORE}"
    return Finding(Position(name), "not-a-dag", message)


def _is_dag_key(key: str) -> bool:
    return key in Dag.model_fields or key in SECTIONS or other_name(Dag, key) is not None


def claim_of(tree: Map, stem: str, name: str, environment: str | None) -> Claim:
    if isinstance(written := tree.get("dag_id"), str):
        return Claim(str(written), locate(tree, ("dag_id",)), environment)
    return Claim(stem, Position(name), environment)


def bad_id(claim: Claim, is_written: bool) -> Finding | None:
    dag_id = claim.dag_id
    if len(dag_id) > MAX_ID_LENGTH:
        return Finding(claim.position, "bad-id", f"a DAG id has at most {MAX_ID_LENGTH} characters")
    if re.fullmatch(r"[\w.-]+", dag_id) and ".." not in dag_id:
        return None
    fixed = re.sub(r"[^\w.-]+|\.\.+", "_", dag_id).strip("_") or "a_name"
    fix = f"write `{fixed}`" if is_written else f"rename the file, or add `dag_id: {fixed}`"
    message = f"a DAG id has only letters, digits, `_`, `-` and single dots; {fix}"
    return Finding(claim.position, "bad-id", message)


def too_many_tasks(tree: Map) -> Finding | None:
    if sum(_count(tree.get(section)) for section in SECTIONS) <= MAX_TASKS:
        return None
    message = f"a DAG has at most {MAX_TASKS:,} tasks"
    return Finding(locate(tree, ("tasks",), key=True), "limit", message)


def _count(tasks: Any) -> int:
    if not isinstance(tasks, Map):
        return 0
    groups = [task["group"] for task in tasks.values() if isinstance(task, Map) and "group" in task]
    return len(tasks) + sum(_count(each.get("tasks")) for each in groups if isinstance(each, Map))


def repeated_ids(claims_by_file: list[list[Claim]]) -> Iterator[tuple[str, Finding]]:
    """Each id that is claimed twice in one environment, with a finding at each claim."""
    environments = {claim.environment for claims in claims_by_file for claim in claims}
    for environment in environments:
        by_id: dict[str, list[Position]] = {}
        for claims in claims_by_file:
            for claim in _in_environment(claims, environment):
                by_id.setdefault(claim.dag_id, []).append(claim.position)
        for dag_id, places in by_id.items():
            for index, position in enumerate(places if len(places) > 1 else ()):
                other = places[index - 1]
                if other == position:
                    message = f"several DAGs take the id `{dag_id}` from here, so none is loaded"
                else:
                    message = (
                        f"the DAG id `{dag_id}` is also used by {other.file}:{other.line}, "
                        "so neither is loaded"
                    )
                yield dag_id, Finding(position, "repeated-dag-id", message)


def _in_environment(claims: list[Claim], environment: str | None) -> Iterable[Claim]:
    own = [claim for claim in claims if claim.environment == environment]
    return own or [claim for claim in claims if claim.environment is None]
