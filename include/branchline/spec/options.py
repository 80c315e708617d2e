"""Airflow's own task arguments, which go on a task or in `defaults`."""

from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PlainValidator,
)

from branchline.spec.assets import TaskAssets
from branchline.spec.base import Foreign, Mistake, Model
from branchline.spec.objects import Callbacks, Instance, with_objects_marked
from branchline.spec.scalars import (
    Constant,
    Data,
    Duration,
    ImportPath,
    Moment,
    OneOrMore,
    Text,
    as_data,
)

# Airflow's database holds these, and would refuse a larger one only when a run starts.
_StoredInt = Annotated[int, Field(gt=-(2**31), lt=2**31)]
_StoredName = Annotated[str, Field(min_length=1, max_length=256)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Limit = Annotated[int, Field(gt=0, lt=2**31)]

TriggerRule = Literal[
    "all_success",
    "all_failed",
    "all_done",
    "all_done_min_one_success",
    "all_done_setup_success",
    "all_skipped",
    "one_success",
    "one_failed",
    "one_done",
    "none_failed",
    "none_failed_min_one_success",
    "none_skipped",
    "always",
]


def _backoff(value: Any) -> float:
    factor = as_data(value)
    if isinstance(factor, bool):
        return 2.0 if factor else 0.0
    if isinstance(factor, int | float) and (factor == 0 or factor >= 1):
        return float(factor)
    raise Mistake(f"`{value}` is not true, false, or a factor of at least 1")


def _weight_rule(rule: str) -> str:
    if rule in ("downstream", "upstream", "absolute"):
        return rule
    if "." not in rule:
        raise Mistake(f"`{rule}` is not downstream, upstream, absolute or a strategy's import path")
    return Foreign(rule)


class Resources(Model):
    """What a task asks its executor for."""

    cpus: NonNegativeFloat | None = None
    """CPU cores."""
    ram: NonNegativeInt | None = None
    """Memory, in MB."""
    disk: NonNegativeInt | None = None
    """Disk space, in MB."""
    gpus: NonNegativeInt | None = None
    """GPUs."""


class TaskOptions(Model):
    """Arguments of Airflow's `BaseOperator`. They go on a task, on a group or in `defaults`."""

    owner: Text | None = None
    """Who owns the task."""
    email: OneOrMore[Text] | None = None
    """Where Airflow sends its alerts. Airflow now prefers `SmtpNotifier` as a callback."""
    email_on_retry: bool | None = None
    """Whether a retry sends an alert."""
    email_on_failure: bool | None = None
    """Whether a failure sends an alert."""
    retries: Count | None = None
    """How many more tries follow a failed one."""
    retry_delay: Duration | None = None
    """The wait between tries."""
    retry_exponential_backoff: Annotated[float, PlainValidator(_backoff, bool | float)] | None = (
        None
    )
    """The factor by which that wait grows at each try. `true` is 2, the only one in Airflow 3.1."""
    max_retry_delay: Duration | None = None
    """The longest that the wait may grow."""
    retry_policy: Instance | None = None
    """A `RetryPolicy`, which decides from the error. Airflow 3.1 has none."""
    execution_timeout: Duration | None = None
    """The longest that one try may take."""
    start_date: Moment | None = None
    """Runs with an earlier logical date do not have this task."""
    end_date: Moment | None = None
    """Runs with a later logical date do not have this task."""
    depends_on_past: bool | None = None
    """Wait until the same task has succeeded, or been skipped, in the run before."""
    ignore_first_depends_on_past: bool | None = None
    """A new task does not wait for a run that never had it."""
    wait_for_past_depends_before_skipping: bool | None = None
    """With `depends_on_past`, also wait before being skipped."""
    wait_for_downstream: bool | None = None
    """Like `depends_on_past`, and also wait for the tasks right after it in the run before."""
    priority_weight: _StoredInt | None = None
    """Tasks with a higher weight are queued first."""
    weight_rule: Annotated[Text, AfterValidator(_weight_rule)] | None = None
    """How weights add up: `downstream`, `upstream`, `absolute`, or a registered strategy's path."""
    queue: _StoredName | None = None
    """The executor's queue."""
    pool: _StoredName | None = None
    """The pool that limits how many such tasks run at once."""
    pool_slots: Limit | None = None
    """How many of the pool's slots the task takes."""
    max_active_tis_per_dag: Limit | None = None
    """How many instances of the task may run at once, over all runs."""
    max_active_tis_per_dagrun: Limit | None = None
    """How many items of a `for_each` may run at once in one run."""
    executor: Text | None = None
    """Which of the deployment's executors runs the task."""
    executor_config: Annotated[dict[str, Data], AfterValidator(with_objects_marked)] | None = None
    """Settings for that executor, such as a `pod_override` object."""
    resources: Resources | None = None
    """What it asks the executor for."""
    run_as_user: Text | None = None
    """The Unix user to run as."""
    on_execute_callback: Callbacks | None = None
    """Called just before the task runs."""
    on_success_callback: Callbacks | None = None
    """Called when the task succeeds."""
    on_failure_callback: Callbacks | None = None
    """Called when its last try fails."""
    on_retry_callback: Callbacks | None = None
    """Called when a try fails and another will follow."""
    on_skipped_callback: Callbacks | None = None
    """Called when the task skips itself. Airflow calls nothing for a task that never starts."""
    pre_execute: ImportPath | None = None
    """A function `f(context)` that runs first. It can fail the task or skip it."""
    post_execute: ImportPath | None = None
    """A function `f(context, result)` that runs last. It can fail the task."""
    inlets: TaskAssets | None = None
    """The assets that it reads."""
    outlets: TaskAssets | None = None
    """The assets that it updates when it succeeds."""
    do_xcom_push: bool | None = None
    """Whether its result is stored. Without it, no task may read `tasks.ID`."""
    multiple_outputs: bool | None = None
    """Also store each key of its result, a mapping, as an XCom."""
    params: dict[str, Constant] | None = None
    """Values for `params` in this task only. A run's own values still win."""
    logger_name: Text | None = None
    """The name of the operator's logger, below `airflow.task.operators`."""
    allow_nested_operators: bool | None = None
    """Whether the operator may be executed from inside another."""

    @property
    def runs_hooks(self) -> bool:
        """Whether users' code runs around the task, and so can fail it or skip it."""
        return self.pre_execute is not None or self.post_execute is not None


CALLBACKS = frozenset(name for name in TaskOptions.model_fields if name.endswith("_callback"))


class FunctionOptions(Model):
    """Arguments of Airflow's `PythonOperator`, for tasks that call a function."""

    templates_dict: dict[str, Data] | None = None
    """For a function: rendered, and passed as `templates_dict` if it asks for that."""
    show_return_value_in_logs: bool | None = None
    """For a function: whether its result is logged."""


class Defaults(FunctionOptions, TaskOptions):
    """What every task inherits."""

    http: dict[str, Any] | None = None
    """Keys for every `http` task, such as `conn_id`."""
    bash: dict[str, Any] | None = None
    """Keys for every `bash` task, such as `env`."""
    sql: dict[str, Any] | None = None
    """Keys for every `sql` task, such as `conn_id`."""


class TaskLabels(Model):
    """Arguments of `BaseOperator` that describe one task, and so are not in `defaults`."""

    task_display_name: Text | None = None
    """The name that the UI shows for the task or group."""
    doc: Text | None = None
    """Plain text for the task's page."""
    doc_md: Text | None = None
    """Markdown for the task's page."""
    doc_rst: Text | None = None
    """reStructuredText for the task's page."""
    doc_json: Text | None = None
    """JSON for the task's page."""
    doc_yaml: Text | None = None
    """YAML for the task's page."""
