"""The plan of one DAG: what the factory builds and what the commands show."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from branchline.expressions.syntax import Expression, Template
from branchline.findings import Position
from branchline.source.tree import KeyPath, Map, locate
from branchline.spec.base import Foreign, FunctionPath, Kind
from branchline.spec.branch import Arm
from branchline.spec.dag import Dag, Section
from branchline.spec.task import Task

if TYPE_CHECKING:
    from branchline.plan.graph import Graph

Role = Literal["task", "condition", "items", "helper"]
"""What a step is: the task itself, its `only_if`, its `for_each` list, or an empty helper."""


class PlannedTask(NamedTuple):
    """A task or group of the config. Inside a group, its id starts with the group's."""

    id: str
    spec: Task
    kind_name: str
    kind: Kind | None
    section: Section
    path: KeyPath
    code: tuple[tuple[Expression | Template, KeyPath], ...]
    """Its expressions and templates, with their paths from the top of the file."""
    imports: tuple[tuple[FunctionPath | Foreign, KeyPath], ...] = ()
    """The functions and foreign objects that it names, with their paths."""


class Decision(NamedTuple):
    """A point where runs part ways: a branch, a gate or an `only_if`."""

    kind: Literal["branch", "gate", "only_if"]
    task: PlannedTask
    step_id: str
    """The Airflow task that decides, and whose XCom says what it chose."""
    arms: tuple[Arm, ...]
    """Its outcomes. Targets are as written, and paths start at the task."""
    chooses_several: bool = False

    @property
    def has_default(self) -> bool:
        """If so, it is the last arm."""
        return self.arms[-1].path == ("branch", "default")

    @property
    def may_choose_nothing(self) -> bool:
        """Code may. A switch or rules that match nothing fail instead."""
        branch = self.task.spec.branch
        return self.chooses_several and not (branch and branch.rules)

    def label(self, arms: tuple[int, ...]) -> str:
        """The text on an edge that these arms follow."""
        return ", ".join(self.arms[arm].label for arm in arms)


class Route(NamedTuple):
    """An edge out of a branch, and the arms that follow it. `None` follows it regardless."""

    step_id: str
    arms: tuple[int, ...] | None

    def is_followed(self, chosen: tuple[int, ...]) -> bool:
        return self.arms is None or any(arm in chosen for arm in self.arms)


class Step(NamedTuple):
    """One Airflow task."""

    id: str
    role: Role
    task: PlannedTask | None
    """The task or group that it is, or serves. Helpers of the whole run have none."""
    upstream: tuple[str, ...]
    trigger_rule: str
    decision: Decision | None = None
    routes: tuple[Route, ...] = ()
    sweeps: tuple[str, ...] = ()
    """For a gate with `ignore_downstream_trigger_rules`: all that it skips."""


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a DAG came from."""

    file: str
    """The config's path, as findings give it."""
    tree: Map
    """Its values, after defaults and templates, with their positions."""
    matrix: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Plan:
    dag_id: str
    spec: Dag
    origin: Origin
    tasks: Mapping[str, PlannedTask]
    """Tasks and groups by id, in the order written."""
    graph: "Graph"
    steps: tuple[Step, ...]
    """In an order in which they can run."""

    @property
    def decisions(self) -> list[Decision]:
        return [step.decision for step in self.steps if step.decision]

    def locate(self, *path: str | int, key: bool = False) -> Position:
        return locate(self.origin.tree, path, key=key)
