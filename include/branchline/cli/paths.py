"""`branchline paths`."""

import argparse
import json
import shutil
import sys
from itertools import zip_longest

from rich.cells import cell_len

from branchline.plan.paths import MAX_PATHS, Path, all_paths, paths_by_decision
from branchline.project import Project

_GAP = "   "


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dag_id", metavar="DAG_ID")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def main(args: argparse.Namespace) -> int:
    plan = Project.find(args.config).plan(args.dag_id)
    paths = all_paths(plan)
    if paths is None:
        print(
            f"Too many combinations (over {MAX_PATHS}), so each branch is shown on its own, with "
            "only the tasks that depend on its choice.",
            file=sys.stdout if args.format == "text" else sys.stderr,
        )
        paths = paths_by_decision(plan)
    if args.format == "json":
        print(json.dumps([path._asdict() for path in paths], indent=2, ensure_ascii=False))
    else:
        print(table(paths, shutil.get_terminal_size((100, 0)).columns))
    return 0


def table(paths: list[Path], width: int) -> str:
    """Cells wrap between ids and never inside one, so that an id can be searched for."""
    rows = [[["choices"], ["runs"], ["skipped"]]]
    for path in paths:
        choices = [f"{task_id}: {_label(chosen)}" for task_id, chosen in path.choices.items()]
        lists = (_wrapped(ids, width * 3 // 8) for ids in (path.ran, path.skipped))
        rows.append([choices or ["-"], *lists])
    widths = [max(cell_len(line) for row in rows for line in row[column]) for column in range(3)]
    rows.insert(1, [["-" * size] for size in widths])
    is_tall = any(len(cell) > 1 for row in rows for cell in row)
    lines = []
    for number, row in enumerate(rows):
        lines += [""] if is_tall and number > 2 else []
        for cells in zip_longest(*row, fillvalue=""):
            sized = zip(cells, widths, strict=True)
            lines.append(_GAP.join(c + " " * (size - cell_len(c)) for c, size in sized).rstrip())
    return "\n".join(lines)


def _label(chosen: str | list[str]) -> str:
    return " ".join(
        (chosen if isinstance(chosen, str) else " + ".join(chosen) or "nothing").split()
    )


def _wrapped(ids: list[str], width: int) -> list[str]:
    lines = ids[:1] or ["-"]
    for task_id in ids[1:]:
        if len(lines[-1]) + len(task_id) + 3 > width:
            lines[-1] += ","
            lines.append(task_id)
        else:
            lines[-1] += f", {task_id}"
    return lines
