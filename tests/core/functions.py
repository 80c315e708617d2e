"""Functions that the tests' configs name."""


def push_next_task_number(response, ti):
    ti.xcom_push(key="next_task_number", value=response.json()["next_task_number"])
    return True


def pull_next_task(ti):
    return f"task{ti.xcom_pull(task_ids='base_task', key='next_task_number')}"


def echo(value):
    return value
