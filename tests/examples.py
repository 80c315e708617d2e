"""The examples that ship in config/. A DAG added beside them is not held to their tests."""

from pathlib import Path

REPO = Path(__file__).parents[1]
IDS = frozenset(
    {"batch_job", "http_branch", "http_post", "item_function", "item_switch"}
    | {"night_window", "publish_gate", "row_count", "weekday_branch"}
)


def files(folder="config"):
    return [REPO / folder / f"{dag_id}.yaml" for dag_id in sorted(IDS)]
