"""`branchline check`: every mistake in the configs, at its line."""

import argparse
import io
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from branchline.cli.progress import Progress
from branchline.cli.selection import Selection, select
from branchline.findings import ConfigError, Finding, UsageError, has_errors, tidy
from branchline.plan.loader import Depth
from branchline.plan.model import Plan
from branchline.project import Project, needs_airflow, rare_collections
from branchline.source.excerpt import show
from branchline.source.tree import locate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="configs, scenario files or folders (default: every config)",
    )
    parser.add_argument("--format", choices=("text", "json", "github"), default="text")
    parser.add_argument("--strict", action="store_true", help="exit 1 on warnings too")


def main(args: argparse.Namespace) -> int:
    found: list[Finding] = []
    files = 0
    # What imported code prints must not end up in the JSON.
    with rare_collections(), redirect_stdout(sys.stderr):
        for selection in select(args.paths, Project.find(args.config)):
            selection.project.make_importable()
            with _airflow_home(selection.project):
                own = [*_config_findings(selection), *_scenario_findings(selection)]
            found += [_from_here(finding, selection.project) for finding in own]
            files += selection.count()
    findings = tidy(found)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Its encoding may lack a config's characters.
        sys.stdout.reconfigure(errors="backslashreplace")
    if args.format == "json":
        print(json.dumps([_as_json(finding) for finding in findings], indent=2))
    elif args.format == "github":
        print(*map(_as_annotation, findings), _summary(findings, files), sep="\n")
    else:
        print(*filter(None, [show(findings, Path.cwd()), _summary(findings, files)]), sep="\n\n")
    return int(has_errors(findings) or (args.strict and bool(findings)))


@contextmanager
def _airflow_home(project: Project) -> Iterator[None]:
    """Where none is set, Airflow would write to `~/airflow` and miss the repo's plugins."""
    if "AIRFLOW_HOME" in os.environ:
        yield
        return
    with TemporaryDirectory(prefix="branchline-") as home:
        plugins = {"AIRFLOW__CORE__PLUGINS_FOLDER": str(project.repo / "plugins")}
        added = {"AIRFLOW_HOME": home} | {k: v for k, v in plugins.items() if k not in os.environ}
        os.environ.update(added)
        try:
            yield
        finally:
            for name in added:
                del os.environ[name]


def _config_findings(selection: Selection) -> Iterator[Finding]:
    project, only = selection.project, selection.configs
    if only is not None and not only:
        return
    with Progress() as progress:
        for done, loaded in enumerate(project.scan(Depth(advice=True, thorough=True), only)):
            progress.update(f"checked {done:,} files")
            yield from loaded.findings
            for plan in filter(needs_airflow, loaded.plans):
                yield from _build_findings(plan, project)


def _build_findings(plan: Plan, project: Project) -> list[Finding]:
    from branchline.factory import try_build

    built = try_build(plan, project)
    return built if isinstance(built, list) else []


def _scenario_findings(selection: Selection) -> Iterator[Finding]:
    project = selection.project
    for path in selection.scenarios:
        from branchline.testing.files import Suite, mistakes

        try:
            suite = Suite.read(path, project.name_of(path))
            plan = project.plan(suite.dag_id, trust_names=True)
        except ConfigError as error:
            yield from error.findings
        except UsageError as error:
            yield Finding(
                locate(suite.tree, ("dag",)), "unknown-dag", str(error).partition("\n")[0]
            )
        else:
            for name, scenario in suite.scenarios.items():
                yield from (suite.finding(name, each) for each in mistakes(scenario, plan))


def _from_here(finding: Finding, project: Project) -> Finding:
    """With its file named so that an editor started in the current folder can open it."""
    name = str(project.repo / finding.position.file).removeprefix(f"{Path.cwd()}{os.sep}")
    return replace(finding, position=finding.position._replace(file=name))


def _as_json(finding: Finding) -> dict[str, object]:
    fields = {"severity": finding.severity, "code": finding.code, "message": finding.message}
    return finding.position._asdict() | fields


def _as_annotation(finding: Finding) -> str:
    file, line, column = finding.position
    data = {ord(each): f"%{ord(each):02X}" for each in "%\r\n"}
    name = file.translate(data | {ord(each): f"%{ord(each):02X}" for each in ":,"})
    place = f"file={name},line={line},col={column},title={finding.code}"
    return f"::{finding.severity} {place}::{finding.message.translate(data)}"


def _summary(findings: list[Finding], files: int) -> str:
    errors = sum(finding.severity == "error" for finding in findings)
    counts = {"error": errors, "warning": len(findings) - errors}
    found = " and ".join(_counted(count, noun) for noun, count in counts.items() if count)
    return f"Checked {_counted(files, 'file')}: {found or 'no mistakes'}."


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
