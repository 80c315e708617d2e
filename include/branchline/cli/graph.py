"""`branchline graph`."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from branchline.findings import UsageError
from branchline.plan.picture import dot, mermaid
from branchline.project import Project


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dag_id", metavar="DAG_ID")
    parser.add_argument(
        "--format",
        choices=("mermaid", "dot", "svg", "png"),
        default="mermaid",
        help="svg and png need Graphviz (default: mermaid)",
    )
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write it to a file")


def main(args: argparse.Namespace) -> int:
    if args.format == "png" and not args.output and sys.stdout.isatty():
        raise UsageError("a PNG cannot be shown here; add `--output FILE`")
    plan = Project.find(args.config).plan(args.dag_id)
    picture = f"{mermaid(plan) if args.format == 'mermaid' else dot(plan)}\n".encode()
    if args.format in ("svg", "png"):
        picture = _drawn_by_graphviz(picture, args.format)
    if not args.output:
        sys.stdout.buffer.write(picture)
        return 0
    try:
        args.output.write_bytes(picture)
    except OSError as error:
        raise UsageError(f"cannot write {args.output}: {error.strerror}") from None
    return 0


def _drawn_by_graphviz(source: bytes, image_format: str) -> bytes:
    if not shutil.which("dot"):
        raise UsageError(f"`--format {image_format}` needs Graphviz, and `dot` is not on PATH")
    command = ["dot", f"-T{image_format}"]
    drawn = subprocess.run(command, input=source, capture_output=True, check=False)
    if drawn.returncode:
        raise UsageError(f"Graphviz failed: {drawn.stderr.decode(errors='replace').strip()}")
    return drawn.stdout
