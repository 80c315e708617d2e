"""Load one file or folder with Airflow's own DagBag, and print what it cost as JSON.

    python load_once.py PATH [--serialise]

The clock starts after Airflow's imports. A factory's own imports count against it.
"""

import json
import resource
import sys
import time
from importlib import import_module
from pathlib import Path

from airflow.dag_processing.dagbag import BundleDagBag
from airflow.serialization.serialized_objects import DagSerialization

AIRFLOWS_OWN = (
    "airflow.providers.http.operators.http",
    "airflow.providers.standard.operators.empty",
    "airflow.providers.standard.decorators.bash",
    "airflow.providers.standard.decorators.branch_python",
)


def load(path):
    bundle = path if path.is_dir() else path.parent
    return BundleDagBag(dag_folder=path, bundle_path=bundle, bundle_name="dags-folder")


def main(path, serialise):
    for module in AIRFLOWS_OWN:
        import_module(module)
    load(Path.cwd() / "warm_up")  # Airflow finds its providers and plugins on first use.
    started = time.process_time()
    bag = load(path)
    figures = {
        "cpu": time.process_time() - started,
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        "tasks": sum("__" not in name for dag in bag.dags.values() for name in dag.task_dict),
    }
    if bag.import_errors:
        sys.exit(str(bag.import_errors)[:3000])
    if serialise:
        started = time.process_time()
        size = sum(len(json.dumps(DagSerialization.to_dict(dag))) for dag in bag.dags.values())
        figures |= {"serialise_cpu": time.process_time() - started, "serialised_kb": size / 1000}
    print(json.dumps(figures))


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--serialise" in sys.argv)
