"""Functions for the random configs. The run's params say what they do."""

from airflow.providers.common.compat.sdk import AirflowSkipException


def act(params, ti):
    end = params["ends"][ti.task_id]
    if end != "ok":
        raise AirflowSkipException if end == "skip" else RuntimeError("told to fail")


def choose(params, ti):
    return params["choices"][ti.task_id]
