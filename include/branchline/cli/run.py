"""`branchline run`: one real run on a private database, and the path that it took."""

import argparse
from datetime import datetime

from branchline.cli.progress import Progress
from branchline.project import Project
from branchline.testing import params
from branchline.testing.report import path_taken
from branchline.testing.subject import Subject


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dag_id", metavar="DAG_ID")
    for flag, metavar, summary in (
        ("--param", "K=V", "a param, read by its type"),
        ("--conn", "ID=URL", "a connection: a base URL, an Airflow URI or JSON"),
        ("--var", "K=V", "an Airflow Variable"),
    ):
        parser.add_argument(
            flag, action="append", default=[], type=_pair, metavar=metavar, help=summary
        )
    parser.add_argument(
        "--at",
        type=_time,
        metavar="TIME",
        help="the logical date, in the DAG's timezone unless it has an offset (default: none)",
    )
    parser.add_argument("--wait", action="store_true", help="really wait for each retry_delay")
    parser.add_argument("--log", action="store_true", help="show Airflow's log too")


def main(args: argparse.Namespace) -> int:
    subject, progress = Subject(Project.find(args.config), args.dag_id), Progress()
    values = {name: params.from_text(subject.plan, name, text) for name, text in args.param}
    subject.build()  # It makes Airflow private before these imports load it.
    from branchline.testing.internals import redact
    from branchline.testing.runner import Live

    live = Live(
        on_wait=lambda tasks: progress.say(f"waiting for {tasks}"),
        on_start=lambda task: progress.update(f"running {task}"),
        retry_delays=args.wait,
    )
    with progress:
        run = subject.run(
            params=values,
            at=args.at,
            connections=dict(args.conn),
            variables=dict(args.var),
            timeout=None,
            live=live,
        )
    if args.log:
        print(run.log)
    print(path_taken(subject.plan, run, redact))
    return 0 if run.state == "success" else 1


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name or "://" in name:
        raise argparse.ArgumentTypeError("write it as NAME=VALUE")  # The text may be a secret.
    return name, value


def _time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        message = f"`{text}` is not a time; write it like 2026-03-02 or 2026-03-02T08:00+09:00"
        raise argparse.ArgumentTypeError(message) from None
