"""The names that an expression can use."""

from jinja2.defaults import DEFAULT_NAMESPACE
from jinja2.filters import FILTERS as DEFAULT_FILTERS
from jinja2.tests import TESTS as DEFAULT_TESTS

LOGICAL_DATE_NAMES = frozenset(
    {"data_interval_end", "data_interval_start", "ds", "ds_nodash", "logical_date"}
    | {"ts", "ts_nodash", "ts_nodash_with_tz"}
)
"""The part of Airflow's context that a run without a logical date does not have."""

CONTEXT_NAMES = LOGICAL_DATE_NAMES.union(
    {"asset_state_store", "conn", "dag", "dag_run", "exception", "expanded_ti_count"},
    {"inlet_events", "inlets", "loop", "macros", "map_index_template", "outlet_events", "outlets"},
    {"params", "partition_date", "partition_key", "prev_data_interval_end_success"},
    {"prev_data_interval_start_success", "prev_end_date_success", "prev_start_date_success"},
    {"reason", "run_id", "start_date", "task", "task_instance", "task_instance_key_str"},
    {"task_reschedule_count", "task_state_store", "templates_dict", "test_mode", "ti"},
    {"triggering_asset_events", "try_number", "var"},
)
"""Airflow's context, in any supported version. Listed here so that `check` need not import it."""

NAMES = CONTEXT_NAMES.union({"tasks", "vars", "matrix", "run", "first_ran"}, DEFAULT_NAMESPACE)
"""What every expression can read. `item` and `response` exist only in some places."""

RUN_NAMES = frozenset({"between", "date", "failed", "key", "time", "weekday"})
FILTERS = frozenset({*DEFAULT_FILTERS, "ds", "ds_nodash", "ts", "ts_nodash", "ts_nodash_with_tz"})
TESTS = frozenset(DEFAULT_TESTS)
