"""Each command as a whole process, on small and large inputs."""

import argparse
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import workloads
from benchmarks.timing import OURS, PEERS, interleaved, print_table, run

FAN_OUT = """\
tasks:
  each: {{for_each: range({count}), python: functions.work, args: "{{{{ item }}}}"}}
  total: {{python: builtins.sum, args: ["{{{{ tasks.each }}}}"]}}
"""


def seconds(repo, *command):
    return {"seconds": run(command, repo)[1]}


def check_beside_lint(folder, rounds):
    rows = []
    for count, length in ((1, 10), (1000, 10), (1, 2000)):
        dags, name = workloads.random_dags(count, length, seed=2), f"{count}x{length}"
        ours = workloads.branchline(folder / name, dags)
        theirs = workloads.dag_factory(folder / f"peer_{name}", dags)
        sides = {
            "check": partial(seconds, ours, OURS / "branchline", "check"),
            "lint": partial(seconds, theirs, PEERS / "dagfactory", "lint", "config"),
        }
        check, lint = (side["seconds"] for side in interleaved(sides, rounds).values())
        rows.append([name, check, lint, f"{lint / check:.1f}x"])
    print_table(["whole process, s", "`branchline check`", "`dagfactory lint`", "ratio"], rows)


def other_commands(folder, rounds):
    examples = folder / "examples"
    for part in ("config", "tests/scenarios"):
        shutil.copytree(workloads.REPO / part, examples / part)
    shutil.copytree(
        workloads.REPO / "include", examples / "include", ignore=lambda *_: ["branchline"]
    )
    fan_outs = {f"config/fan_out_{count}.yaml": FAN_OUT.format(count=count) for count in (10, 1000)}
    mapped = workloads.write(folder / "mapped", fan_outs | {"functions.py": workloads.FUNCTIONS})
    many, large = folder / "1000x10", folder / "1x2000"
    commands = [
        ("`--help`", examples, "--help"),
        ("`paths`, one DAG of 1,000", many, "paths dag_500"),
        ("`paths`, 2,000 tasks and 200 branches", large, "paths dag_0"),
        ("`graph`, one DAG of 1,000", many, "graph dag_500"),
        ("`graph`, 2,000 tasks and 200 branches", large, "graph dag_0"),
        ("`run`, three tasks", examples, "run publish_gate"),
        ("`run`, `for_each` over 10 items", mapped, "run fan_out_10"),
        ("`test`, the examples' scenarios", examples, "test"),
    ]
    sides = {
        name: partial(seconds, repo, OURS / "branchline", *words.split())
        for name, repo, words in commands
    }
    figures = interleaved(sides, rounds)
    print("  once: `for_each` over 1,000 items", file=sys.stderr)
    command = (OURS / "branchline", "run", "fan_out_1000")
    figures["`run`, `for_each` over 1,000 items"] = seconds(mapped, *command)
    print_table(["whole process", "s"], [[name, f["seconds"]] for name, f in figures.items()])


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as folder:
        check_beside_lint(Path(folder), args.rounds)
        other_commands(Path(folder), args.rounds)


if __name__ == "__main__":
    main()
