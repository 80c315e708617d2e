"""The `branchline` command. Each subcommand is a module, imported only when it is called."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from branchline.findings import ConfigError, UsageError

COMMANDS = {
    "check": "show every mistake in the configs, at its line",
    "paths": "list each way through a DAG",
    "graph": "draw a DAG, with the conditions on its edges",
    "run": "run a DAG once, on a private database",
    "test": "run the scenarios and report branch coverage",
    "new": "write a starter DAG with its scenarios",
    "init": "add Branchline to an existing Airflow repo",
    "schema": "print the JSON Schema of a config",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 fine, 1 findings or a failed run, 2 wrong usage."""
    argv = sys.argv[1:] if argv is None else argv
    args = _parser(argv[0] if argv else None).parse_args(argv)
    try:
        status: int = args.main(args)
    except ConfigError as error:
        print(error, file=sys.stderr)
        return 1
    except UsageError as error:
        print(f"branchline {argv[0]}: {error}", file=sys.stderr)
        return 2
    return status


def _parser(called: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("branchline", description="Branching Airflow DAGs from YAML.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name == called:
            module = import_module(f"branchline.cli.{name}")
            module.add_arguments(command)
            command.add_argument(
                "--config",
                action="append",
                type=Path,
                metavar="DIR",
                help="the config folder; may be repeated (default: config/ and dags/config/)",
            )
            command.set_defaults(main=module.main)
    return parser
