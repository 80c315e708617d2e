"""Random DAGs, each written the way that Branchline and each of its peers would have it."""

import json
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import yaml

REPO = Path(__file__).parents[1]
STANDARD = "airflow.providers.standard.operators"
OPERATORS = {
    "http": "airflow.providers.http.operators.http.HttpOperator",
    "bash": f"{STANDARD}.bash.BashOperator",
    "python": f"{STANDARD}.python.PythonOperator",
    "branch": f"{STANDARD}.python.BranchPythonOperator",
}
FUNCTIONS = "def work(text):\n    return text\n\ndef route(arms):\n    return arms[0]\n"


@dataclass
class Task:
    id: str
    kind: str
    text: str
    needs: list[str] = field(default_factory=list)
    arms: list[str] = field(default_factory=list)
    chosen_by: str | None = None

    @property
    def parents(self):
        return [self.chosen_by] if self.chosen_by else self.needs


@dataclass
class Dag:
    id: str
    cron: str
    retries: int
    tasks: list[Task]


def random_dags(count, size, seed=0):
    """No two share a task id, a command or an expression, so that no cache flatters a side."""
    random = Random(seed)
    return [
        Dag(f"dag_{n}", f"{n % 60} {n // 60 % 24} * * *", n % 4, _tasks(random, size))
        for n in range(count)
    ]


def _tasks(random, size):
    """Blocks of ten: a call, a branch on its reply, two or three arms, a join and a tail."""

    def add(kind=None, **links):
        kind = kind or random.choice(("http", "bash", "python"))
        name = f"{kind}_{len(tasks)}_{random.getrandbits(20):05x}"
        tasks.append(Task(name, kind, f"item-{random.getrandbits(32):08x}", **links))
        return name

    tasks = []
    while len(tasks) < size:
        end = len(tasks) + 10
        branch = add("branch", needs=[add("http", needs=[task.id for task in tasks[-1:]])])
        arms, last = tasks[-1].arms, []
        for _ in range(random.choice((2, 3))):
            arms.append(add(chosen_by=branch))
            last.append(add(needs=arms[-1:]) if random.random() < 0.5 else arms[-1])
        add(needs=last)
        while len(tasks) < end:
            add(needs=[tasks[-1].id])
    return tasks


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        is_text = isinstance(content, str)
        text = content if is_text else yaml.dump(content, Dumper=yaml.CDumper, sort_keys=False)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def branchline(folder, dags):
    def kind(task):
        if task.kind == "branch":
            switch = f"tasks.{task.needs[0]}.json.next"
            return {"branch": {"switch": switch, "cases": dict(enumerate(task.arms))}}
        return {
            "http": {"http": {"conn_id": "api", "endpoint": f"/{task.text}"}},
            "bash": {"bash": f"echo {task.text}"},
            "python": {"python": "functions.work", "with": {"text": task.text}},
        }[task.kind] | ({"needs": task.needs} if task.needs else {})

    files = {
        f"config/{dag.id}.yaml": {
            "schedule": dag.cron,
            "start_date": "2024-01-01",
            "defaults": {"retries": dag.retries},
            "tasks": {task.id: kind(task) for task in dag.tasks},
        }
        for dag in dags
    }
    shutil.copytree(REPO / "dags", folder / "dags", ignore=shutil.ignore_patterns("__pycache__"))
    return write(folder, files | {"functions.py": FUNCTIONS})


def _operator_arguments(task, kind):
    join = {"trigger_rule": "none_failed_min_one_success"} if len(task.needs) > 1 else {}
    return join | {
        "http": {"http_conn_id": "api", "method": "GET", "endpoint": f"/{task.text}"},
        "bash": {"bash_command": f"echo {task.text}"},
        "python": {"python_callable": "functions.work", "op_kwargs": {"text": task.text}},
        "branch": {"python_callable": "functions.route", "op_kwargs": {"arms": task.arms}},
    }[kind]  # fmt: skip


def dag_factory(folder, dags):
    def entry(task):
        head = {"task_id": task.id, "operator": OPERATORS[task.kind]}
        return head | _operator_arguments(task, task.kind) | {"dependencies": list(task.parents)}

    files = {
        f"config/{dag.id}.yaml": {
            dag.id: {
                "schedule": dag.cron,
                "default_args": {"start_date": "2024-01-01", "retries": dag.retries},
                "tasks": list(map(entry, dag.tasks)),
            }
        }
        for dag in dags
    }
    loader = (
        "# An Airflow DAG for each YAML file.\nfrom dagfactory import load_yaml_dags\n"
        f"load_yaml_dags(globals_dict=globals(), dags_folder={str(folder / 'config')!r})\n"
    )
    return write(folder, files | {"dags/factory.py": loader, "functions.py": FUNCTIONS})


def airflow_yaml(folder, dags):
    """It can neither branch nor name a function, so those tasks are bash tasks here."""

    def entry(task, retries):
        kind = "http" if task.kind == "http" else "bash"
        arguments = _operator_arguments(task, kind)
        rule = {key: arguments.pop(key) for key in arguments.keys() & {"trigger_rule"}}
        head = {"id": task.id, "needs": list(task.parents), "uses": OPERATORS[kind]}
        return head | rule | {"retries": retries, "with": arguments}

    files = {
        f"dags/{dag.id}.yaml": {
            "$schema": "https://airflow.apache.org/schemas/dag/2026-10-30.json",
            "dag_id": dag.id,
            "schedule": dag.cron,
            "tasks": [entry(task, dag.retries) for task in dag.tasks],
        }
        for dag in dags
    }
    return write(folder, files)


TASKFLOW = """\
import json
from datetime import datetime
from pathlib import Path
from airflow.sdk import DAG, task

def work(text):
    return text

DECORATORS = {"http": task, "python": task, "bash": task.bash, "branch": task.branch}

for dag_id, cron, retries, tasks in json.loads(Path(__file__).with_name("dags.json").read_text()):
    defaults = {"retries": retries}
    with DAG(dag_id, schedule=cron, start_date=datetime(2024, 1, 1), default_args=defaults):
        made = {}
        for name, kind, text, parents in tasks:
            rule = "none_failed_min_one_success" if len(parents) > 1 else "all_success"
            made[name] = DECORATORS[kind](work, task_id=name, trigger_rule=rule)(text)
            for parent in parents:
                made[parent] >> made[name]
"""


def hand_written(folder, dags):
    """A loop over JSON, so that compiling thousands of lines does not count against it."""
    rows = [
        [dag.id, dag.cron, dag.retries, [[t.id, t.kind, t.text, t.parents] for t in dag.tasks]]
        for dag in dags
    ]
    return write(folder, {"dags/taskflow.py": TASKFLOW, "dags/dags.json": json.dumps(rows)})
