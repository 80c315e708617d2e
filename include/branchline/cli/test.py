"""`branchline test`: the scenarios, run by pytest, and then branch coverage."""

import argparse
import os
from importlib.util import find_spec
from pathlib import Path

from branchline.findings import UsageError
from branchline.project import Project
from branchline.testing.files import FOLDER, scenario_files

# Only the scenarios: none of the repo's pytest settings, plugins or conftest files.
_PYTEST = (
    *("-c", os.devnull, "--noconftest", "-p", "no:cacheprovider"),
    *("-p", "branchline.testing.plugin", "-o", "branchline_scenarios=*"),
    *("--no-header", "--disable-warnings", "--show-capture=no", "-rN"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help=f"files or folders (default: {FOLDER})")
    add("--min-coverage", type=_percent, metavar="N", help="fail below N percent of the outcomes")
    add("--scaffold", metavar="DAG_ID", help="write a scenario for each outcome not yet covered")
    add("--log", action="store_true", help="show Airflow's log of a failed scenario")
    add("-k", metavar="WORDS", help="only the scenarios whose names match, as in pytest")
    add("-x", action="store_true", help="stop at the first failure")
    add("-v", action="store_true", help="list each scenario")
    add("--junit-xml", metavar="FILE", help="also write a JUnit report")


def main(args: argparse.Namespace) -> int:
    if not (find_spec("pytest") and find_spec("pytest_httpserver")):
        raise UsageError("it needs pytest and pytest-httpserver: install `branchline[test]`")
    project = Project.find(args.config)
    next(project.files(), None)  # Says so if there is no config folder.
    if args.scaffold:
        from branchline.testing.scaffold import scaffold

        paths = args.paths or [project.repo / FOLDER]
        print(scaffold(project, args.scaffold, paths))
        return 0
    return _run_pytest(args, _files(args.paths or [_default_folder(project)]))


def _default_folder(project: Project) -> Path:
    beside_configs = project.repo / FOLDER
    return beside_configs if beside_configs.is_dir() else FOLDER


def _files(paths: list[Path]) -> list[Path]:
    files = []
    for path in paths:
        if not (found := scenario_files(path)):
            raise UsageError(
                f"there is no scenario file (NAME.yaml) at {path}; "
                "`branchline test --scaffold DAG_ID` writes one"
            )
        files += found
    return files


def _run_pytest(args: argparse.Namespace, files: list[Path]) -> int:
    import pytest

    valued = {
        "-k": args.k,
        "--junit-xml": args.junit_xml,
        "--branchline-min-coverage": args.min_coverage,
    }
    flags = {"-x": args.x, "-v": args.v, "--branchline-log": args.log}
    options = [f"{name}={value}" for name, value in valued.items() if value is not None]
    options += [name for name, is_set in flags.items() if is_set]
    options += [f"--branchline-config={folder}" for folder in args.config or ()]
    options += ["-o", f"branchline_coverage={'tested' if args.paths or args.k else 'all'}"]
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    os.environ.pop("PYTEST_ADDOPTS", None)
    paths = [str(file.absolute()) for file in files]
    status = pytest.main([*_PYTEST, f"--rootdir={Path.cwd()}", *options, *paths])
    codes = pytest.ExitCode
    return 2 if status in (codes.USAGE_ERROR, codes.NO_TESTS_COLLECTED) else int(status != codes.OK)


def _percent(text: str) -> float:
    try:
        if 0 <= (percent := float(text.removesuffix("%"))) <= 100:
            return percent
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"`{text}` is not a number from 0 to 100")
