"""What the benchmarks share: a clean environment, interleaved rounds and tables."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

OURS = Path(sys.executable).parent
PEERS = Path(__file__).parents[1] / ".venv-peers/bin"


def run(command, repo, **settings):
    """Run a command in `repo`, which is also its Airflow home. Gives its output and its seconds."""
    environment = {name: value for name, value in os.environ.items() if "AIRFLOW" not in name} | {
        "AIRFLOW_HOME": str(repo),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "DO_NOT_TRACK": "1",
        "PYTHONPATH": str(repo),
    }
    command = list(map(str, command))
    started = time.perf_counter()
    done = subprocess.run(
        command, cwd=repo, env=environment | settings, capture_output=True, text=True, check=False
    )
    seconds = time.perf_counter() - started
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout, seconds


def interleaved(sides, rounds):
    """Each side gives a dict of figures. They take turns, and each figure's median is kept."""
    samples = {name: [] for name in sides}
    for number in range(rounds):
        for name, side in sides.items():
            print(f"  round {number + 1} of {rounds}: {name}", file=sys.stderr)
            samples[name].append(side())
    return {
        name: {key: statistics.median(sample[key] for sample in taken) for key in taken[0]}
        for name, taken in samples.items()
    }


def print_table(header, rows):
    print("", "| " + " | ".join(header) + " |", "|" + "---|" * len(header), sep="\n")
    for row in rows:
        cells = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
