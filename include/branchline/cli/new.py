"""`branchline new`: a starter DAG, and scenarios that take each of its paths."""

import argparse
import re
from contextlib import suppress
from pathlib import Path

from branchline.findings import ConfigError, UsageError
from branchline.project import Project
from branchline.testing.files import FOLDER

CONFIG = """\
# Asks an API for the number of orders, and loads them if there are any.
# schedule: 0 6 * * *
params:
  region: {default: eu, enum: [eu, us]}
tasks:
  count:
    http:
      conn_id: api
      endpoint: /orders/count
      query: {region: "{{ params.region }}"}
  any_orders:
    branch:
      if: tasks.count.json.orders > 0
      then: load
      else: nothing_to_load
  load:
    bash: echo loading {{ tasks.count.json.orders }} orders
  nothing_to_load: {}
  report:
    needs: [load, nothing_to_load]
    bash: echo done
"""

SCENARIOS = """\
scenarios:
  orders are loaded:
    params: {region: us}
    mocks:
      count: {json: {orders: 3}}
    expect:
      ran: [load, report]
      skipped: [nothing_to_load]
      requests:
        count: {method: GET, path: /orders/count, query: {region: us}}
      results: {load: loading 3 orders}

  no orders:
    mocks:
      count: {json: {orders: 0}}
    expect:
      ran: [nothing_to_load, report]
      skipped: [load]

  the API refuses:
    mocks:
      count: {status: 403}
    expect:
      state: failed
      failed: [count]
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the DAG's id")


def main(args: argparse.Namespace) -> int:
    name, project = re.sub(r"\.ya?ml$", "", args.name), Project.find(args.config)
    if not re.fullmatch(r"[^\W_][\w-]*(\.[\w-]+)*", name) or len(name.encode()) > 250:
        raise UsageError(
            f"`{name}` is not a DAG id: start with a letter or a digit, and go on with those, "
            "`_`, `-` and `.`"
        )
    folder = next((each for each in project.folders if each.is_dir()), project.folders[0])
    files = {folder / f"{name}.yaml": CONFIG, project.repo / FOLDER / f"{name}.yaml": SCENARIOS}
    _refuse_taken(project, name, list(files))
    try:
        for path in files:
            path.parent.mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            path.write_text(text, encoding="utf-8")
            print(f"wrote {project.name_of(path)}")
    except OSError as error:
        raise UsageError(f"cannot write {error.filename}: {error.strerror}") from error
    print("Next: branchline test")
    return 0


def _refuse_taken(project: Project, name: str, paths: list[Path]) -> None:
    taken = [project.name_of(path) for path in paths if path.exists()]
    with suppress(ConfigError):  # There may be no config folder yet.
        taken += [project.name_of(file.path) for file in project.files() if file.path.stem == name]
        taken += [plan.origin.file for plan in project.load().plans if plan.dag_id == name]
    if taken:
        raise UsageError(f"`{name}` already exists, in {taken[0]}")
