"""A DAG whose plain `test()` works anywhere: with no `dags/` folder and no database set up."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

from branchline.testing import home
from branchline.testing.termination import own_handler_kept

if TYPE_CHECKING:
    from airflow.sdk import DAG


def testable(build: Callable[[], DAG]) -> DAG:
    """The DAG that `build` returns. Its `test()` is Airflow's own, on the private database."""
    if "airflow" not in sys.modules:  # Otherwise this may be a DAG processor: leave it alone.
        home.isolate()
    dag = build()
    vars(dag)["test"] = functools.partial(_test, dag)
    return dag


def _test(dag: DAG, *args: Any, **options: Any) -> Any:
    from branchline.testing import internals

    with patch.dict(os.environ, home.run_settings()):
        internals.start()
        internals.register(dag)
        patience = _Patience(len(dag.task_dict))
        with (
            internals.idle_sleeps(patience),
            internals.param_defaults_kept(dag),
            own_handler_kept(),
        ):
            return type(dag).test(dag, *args, **options)


class _Patience:
    """Skips as many idle sleeps as it can take for skips and failures to reach every task."""

    def __init__(self, passes: int) -> None:
        self.passes = passes

    def __call__(self) -> bool:
        self.passes -= 1
        return self.passes < 0
