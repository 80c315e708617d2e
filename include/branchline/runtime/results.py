"""`tasks`: the results of other tasks, each fetched when it is first read."""

from collections.abc import Iterator, Mapping
from typing import Any

from branchline.expressions.evaluate import Missing
from branchline.runtime.setting import Setting
from branchline.spec.names import child_id, group_of, resolve

DECISION_KEY = "decision"
"""The XCom of a branch, gate or `only_if`: `{saw, chose, arms, result}`.

Airflow stores no return value for a task that skips others, so the result is kept here.
"""


class Results(Mapping[str, Any]):
    def __init__(self, setting: Setting, ti: Any, group: str) -> None:
        self._setting = setting
        self._ti = ti
        self._group = group
        self._fetched: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        task_id = resolve(str(name), self._group, self._setting.results)
        if task_id is None:
            raise KeyError(name)
        if task_id not in self._fetched:
            self._fetched[task_id] = self._fetch(task_id)
        return self._fetched[task_id]

    def __iter__(self) -> Iterator[str]:
        prefix = child_id(self._group, "")
        members = (name for name in self._setting.results if group_of(name) == self._group)
        return (task_id.removeprefix(prefix) for task_id in members)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _fetch(self, task_id: str) -> Any:
        kind = self._setting.results[task_id]
        if kind == "group":
            return Results(self._setting, self._ti, task_id)
        if kind == "mapped":
            return self._fetch_each(task_id)
        key = DECISION_KEY if kind == "decision" else "return_value"
        value = self._ti.xcom_pull(task_ids=task_id, key=key, map_indexes=-1)
        if value is not None:
            return value["result"] if kind == "decision" else value
        # Airflow stores nothing for `None`, so only the state says whether the task ran.
        state = task_states(self._ti, [task_id]).get(task_id)
        return None if state == "success" else _no_result(task_id, state)

    def _fetch_each(self, task_id: str) -> Any:
        """One result for each item, in order. An item that failed or was skipped gives `None`."""
        ti = self._ti
        slots = ti.xcom_pull(task_ids=items_step(task_id), map_indexes=-1)
        states = task_states(ti, [task_id])
        if slots is None:
            return _no_result(task_id, states.get(task_id))
        succeeded = [n for n in range(len(slots)) if states.get(f"{task_id}_{n}") == "success"]
        values = ti.xcom_pull(task_ids=[task_id]) if succeeded else []
        if values == [None]:  # This is also how Airflow says that there are none.
            values = [None] * len(succeeded)
        elif len(values) != len(succeeded):
            # An operator left gaps, and the list does not say where.
            values = ti.xcom_pull(task_ids=[task_id], map_indexes=succeeded)
        by_index = dict(zip(succeeded, values, strict=True))
        return [by_index.get(index) for index in range(len(slots))]


def items_step(task_id: str) -> str:
    """The id of the step that lists a `for_each` task's items."""
    return f"{task_id}__items"


def _no_result(task_id: str, state: str | None) -> Missing:
    return Missing(f"`{task_id}` has no result: its state is {state or 'not settled'}")


def task_states(ti: Any, task_ids: list[str] | None = None) -> dict[str, str | None]:
    """States in this run. An instance of a mapped task is listed as `ID_INDEX`."""
    runs = ti.get_task_states(dag_id=ti.dag_id, task_ids=task_ids, run_ids=[ti.run_id])
    return dict(runs.get(ti.run_id, {}))
