"""What other tools call things, and what to write here instead."""

_NEEDS = "write `needs`"
_NATIVE = "a value that is one whole `{{ }}` keeps its type already; remove it"
_IN_PYTHON = "write `python: include.module.function`"

# By the name of the model that the key was found in, or of a model that it extends.
OTHER_NAMES: dict[str, dict[str, str]] = {
    "Dag": {
        **dict.fromkeys(("schedule_interval", "timetable", "cron"), "write `schedule`"),
        **dict.fromkeys(("default_args", "default"), "write `defaults`"),
        **dict.fromkeys(("jobs", "steps"), "write `tasks`"),
        **dict.fromkeys(
            ("id", "name", "dag_name"), "write `dag_id`, or name the file after the DAG"
        ),
        **dict.fromkeys(("inputs", "parameters"), "write `params`"),
        **dict.fromkeys(("task_groups", "task_group"), "write a task with `group: {tasks: ...}`"),
        "concurrency": "write `max_active_tasks`",
        "dagrun_timeout_sec": "write `dagrun_timeout`",
        "default_view": "Airflow 3 has no such setting; remove it",
        "orientation": "Airflow 3 has no such setting; remove it",
        "sla_miss_callback": "Airflow 3 has no SLAs; use `deadline`",
        "render_template_as_native_obj": _NATIVE,
        "template_searchpath": "write `{$file: path}` where a file's text belongs",
        "template_undefined": "a missing value is an error; allow one with `| default(...)`",
        "jinja_environment_kwargs": "templates are rendered in Branchline's sandbox; remove it",
        "user_defined_macros": "use `vars`, a `python` task or a plugin's `macros`",
        "user_defined_filters": "use a `python` task or a plugin's `macros`",
        "auto_register": "the factory registers each DAG; remove it",
        "$schema": "remove it; editors read a `# yaml-language-server:` comment",
    },
    "TaskOptions": {
        **dict.fromkeys(("retry_delay_sec", "retry_delay_secs"), "write `retry_delay`"),
        **dict.fromkeys(("execution_timeout_secs", "timeout"), "write `execution_timeout`"),
        **dict.fromkeys(("sla", "sla_secs"), "Airflow 3 discards it; use the DAG's `deadline`"),
        "render_template_as_native_obj": _NATIVE,
        "task_concurrency": "write `max_active_tis_per_dag`",
        "provide_context": "a function gets the context names that it asks for; remove it",
    },
    "Defaults": {
        "trigger_rule": "it would switch the join rule off for every task; put it on a task",
    },
    "Task": {
        **dict.fromkeys(("dependencies", "depends_on", "dependsOn", "upstream", "after"), _NEEDS),
        **dict.fromkeys(("upstream_task_ids", "requires"), _NEEDS),
        "downstream": "write `needs` on the tasks that come after",
        **dict.fromkeys(("operator", "class"), "write `uses`, with the arguments under `with`"),
        **dict.fromkeys(("python_callable", "python_callable_name", "decorator"), _IN_PYTHON),
        "python_callable_file": _IN_PYTHON,
        **dict.fromkeys(("bash_command", "run"), "write `bash`"),
        **dict.fromkeys(("op_kwargs", "kwargs"), "write `with`"),
        "op_args": "write `args`",
        **dict.fromkeys(("task_id", "id", "name"), "a task's id is its key under `tasks`"),
        **dict.fromkeys(("task_group_name", "task_group"), "put it in a `group: {tasks: ...}`"),
        "dag": "a task belongs to the DAG of its file; remove it",
        "default_args": "put the options on the task, on its group or in `defaults`",
        **dict.fromkeys(("expand", "foreach", "loop", "with_items"), "write `for_each`"),
        **dict.fromkeys(("if", "when"), "write `only_if`, or put it under `branch`"),
        "continue-on-error": "write `allow_failure`",
        "http_conn_id": "write `conn_id`, under `http`",
    },
    "Http": {
        "http_conn_id": "write `conn_id`",
        "data": "write `json`, `form`, `body` or `query`",
        "params": "write `query`",
        "response_filter": "write `select`",
        "pagination_function": "write `paginate`",
        "poke_interval": "write `poll_interval`",
    },
    "Bash": {"bash_command": "write `command`", "file": "write `{$file: path}` as the command"},
    "Sql": {"sql": "write `query`", "file": "write `{$file: path}` as the query"},
}


def other_name(model: type, key: str) -> str | None:
    tables = (OTHER_NAMES.get(owner.__name__, {}) for owner in model.__mro__)
    return next((table[key] for table in tables if key in table), None)
