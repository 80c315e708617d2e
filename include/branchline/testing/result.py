"""What one run of a DAG did."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from branchline.testing.server import Received

# A mapped task has the first of these states that any of its instances has.
_STATE_ORDER = ("failed", "upstream_failed", "success", "skipped")


@dataclass
class Instance:
    """One task instance: a task, or one item of a `for_each` task."""

    task_id: str
    index: int = -1
    state: str = "none"
    tries: int = 0
    error: BaseException | None = None
    """What the last try raised."""
    xcoms: dict[str, Any] = field(default_factory=dict)
    log: str = ""
    """The log of all tries, with what they printed; secrets are masked."""


@dataclass
class Run:
    """The outcome of one `dag.test()`. Task ids are Airflow's, so `group.task` inside a group."""

    dag_id: str
    state: str
    instances: list[Instance]
    """In the order they started; those that never started come last."""
    log: str
    """Airflow's whole log; secrets are masked."""
    errors: dict[str, str]
    """For each failed task, its error as `Type: message`; secrets are masked."""
    helpers: set[str] = field(default_factory=set)
    """The tasks that Branchline added."""
    requests: dict[str, list[Received]] = field(default_factory=dict)
    """What each HTTP task sent, if the run had mocks."""

    def instance(self, task_id: str, index: int = -1) -> Instance:
        return {(each.task_id, each.index): each for each in self.instances}[task_id, index]

    @property
    def all_states(self) -> dict[str, str]:
        """The state of every task, helper tasks included."""
        return {
            task_id: next((state for state in _STATE_ORDER if state in states), states[0])
            for task_id, instances in self._by_task().items()
            if (states := [each.state for each in instances])
        }

    @property
    def states(self) -> dict[str, str]:
        """The state of every task that is not a helper."""
        return {
            task_id: state
            for task_id, state in self.all_states.items()
            if task_id not in self.helpers
        }

    @property
    def ran(self) -> set[str]:
        """The tasks that succeeded."""
        return self._in_state("success")

    @property
    def skipped(self) -> set[str]:
        return self._in_state("skipped")

    @property
    def failed(self) -> set[str]:
        return self._in_state("failed")

    @property
    def upstream_failed(self) -> set[str]:
        return self._in_state("upstream_failed")

    @property
    def results(self) -> dict[str, Any]:
        """What each task that succeeded returned; a list for a mapped task."""
        decided = {task_id: record["result"] for task_id, record in self.decisions.items()}
        results = self.xcoms("return_value") | decided
        return {task_id: results[task_id] for task_id in results if task_id not in self.helpers}

    @property
    def decisions(self) -> dict[str, Any]:
        """What each branch, gate and `only_if` saw and chose, by the Airflow task that decided."""
        return {
            each.task_id: each.xcoms["decision"]
            for each in self.instances
            if "decision" in each.xcoms
        }

    @property
    def logs(self) -> dict[str, str]:
        """Each task's own log."""
        return {
            task_id: "".join(each.log for each in group)
            for task_id, group in self._by_task().items()
        }

    def xcoms(self, key: str, default: Any = None) -> dict[str, Any]:
        """The XCom under `key` of each task that succeeded; a list for a mapped task."""
        found = {}
        for task_id, instances in self._by_task().items():
            if values := [
                each.xcoms.get(key, default) for each in instances if each.state == "success"
            ]:
                found[task_id] = values if instances[0].index >= 0 else values[0]
        return found

    def _in_state(self, wanted: str) -> set[str]:
        return {task_id for task_id, state in self.states.items() if state == wanted}

    def _by_task(self) -> dict[str, list[Instance]]:
        groups: dict[str, list[Instance]] = {}
        for each in self.instances:
            groups.setdefault(each.task_id, []).append(each)
        return {
            task_id: sorted(group, key=lambda each: each.index) for task_id, group in groups.items()
        }

    def __repr__(self) -> str:
        return f"Run({self.dag_id!r}, {self.state!r}, states={self.states}, errors={self.errors})"
