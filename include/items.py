"""The functions that the item_switch and item_function examples name."""

from typing import Any


def route(item: str) -> list[str]:
    return ["task_a"] if item == "A" else ["task_b", "task_c"]


def handle(step: str, params: dict[str, Any]) -> str:
    """`step` comes from the config, and `params` from Airflow's context."""
    return f"step {step} handled item {params['item']}"
