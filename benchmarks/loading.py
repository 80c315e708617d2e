"""Parsing: the whole `dags/` folder, and the one DAG that a starting task needs."""

import argparse
import json
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import workloads
from benchmarks.timing import OURS, PEERS, interleaved, print_table, run

SIZES = ["1x10", "100x10", "1000x10", "10000x10", "1x2000"]
SERIALISED_SIZE = "1000x10"
WRITERS = {
    "Branchline": workloads.branchline,
    "dag-factory": workloads.dag_factory,
    "Airflow's YAML": workloads.airflow_yaml,
    "hand-written": workloads.hand_written,
}
YAML_IMPORTER = [{"classpath": "airflow.sdk.importers.yaml_importer.YamlDagImporter"}]


def load(side, repo, path, *options, **settings):
    python = (OURS if side == "Branchline" else PEERS) / "python"
    settings["AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT"] = "0"
    if side == "Airflow's YAML":
        settings["AIRFLOW__DAG_PROCESSOR__DAG_IMPORTER_CONFIGS"] = json.dumps(YAML_IMPORTER)
    script = Path(__file__).with_name("load_once.py")
    output, _ = run([python, "-P", script, path, *options], repo, **settings)
    return json.loads(output.splitlines()[-1])


def load_folder(side, repo, tasks, options):
    """Airflow gives each Python file a process of its own, so ours pays for its imports twice."""
    paths = sorted(repo.glob("dags/*.py")) or [repo / "dags"]
    parts = [load(side, repo, path, *options) for path in paths]
    figures = {key: sum(part[key] for part in parts) for key in parts[0]}
    assert figures["tasks"] == tasks, (side, figures)
    return figures | {"peak_mb": max(part["peak_mb"] for part in parts)}


def start_task(side, repo, dag_id):
    (file,) = repo.glob("dags/*factory.py")
    figures = load(side, repo, file, _AIRFLOW_PARSING_CONTEXT_DAG_ID=dag_id)
    assert figures["tasks"], side
    return figures


def measure(size, rounds, folder):
    count, length = map(int, size.split("x"))
    dags = workloads.random_dags(count, length)
    warm_up = workloads.hand_written(folder / "warm_up", workloads.random_dags(1, 10, seed=1))
    options = ["--serialise"] if size == SERIALISED_SIZE else []
    sides = {}
    for side, writer in WRITERS.items():
        repo = writer(folder / writer.__name__, dags)
        (repo / "warm_up").symlink_to(warm_up / "dags")
        sides[side] = partial(load_folder, side, repo, count * length, options)
        if side in ("Branchline", "dag-factory"):
            sides[f"{side} start"] = partial(start_task, side, repo, dags[count // 2].id)
    return interleaved(sides, rounds if count < 10_000 else 1)


def report(results):
    def cpu(figures, *sides):
        return [figures[side]["cpu"] for side in sides]

    whole, start = [], []
    for size, figures in results.items():
        ours, *peers, floor = cpu(figures, *WRITERS)
        whole.append([size, ours, *peers, floor, f"{min(peers) / ours:.1f}x"])
        ours, peer = cpu(figures, "Branchline start", "dag-factory start")
        start.append([size, ours, peer, f"{peer / ours:.1f}x"])
    print_table(["whole folder, CPU s", *WRITERS, "against the faster peer"], whole)
    print_table(["a task's start, CPU s", "Branchline", "dag-factory", "ratio"], start)
    rows = [
        [
            f"{key}, {size}",
            *(round(figures[side][key], 2 if "cpu" in key else None) for side in WRITERS),
        ]
        for key in ("peak_mb", "serialise_cpu", "serialised_kb")
        for size, figures in results.items()
        if key in figures["Branchline"]
    ]
    print_table(["", *WRITERS], rows)


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=SIZES, metavar="DAGSxTASKS")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args(argv)
    results = {}
    for size in args.sizes:
        with tempfile.TemporaryDirectory() as folder:
            results[size] = measure(size, args.rounds, Path(folder))
    report(results)


if __name__ == "__main__":
    main()
