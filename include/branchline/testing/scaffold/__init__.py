"""`branchline test --scaffold`: a scenario for each outcome that none takes yet."""

from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from branchline.findings import ConfigError
from branchline.plan.model import Plan
from branchline.project import Project
from branchline.testing.coverage import Coverage, Outcome, taken_by
from branchline.testing.files import Suite, scenario_files
from branchline.testing.harness import Harness
from branchline.testing.scaffold.writing import add_scenarios, as_yaml
from branchline.testing.scenario_run import ScenarioError


def scaffold(project: Project, dag_id: str, paths: list[Path]) -> str:
    """Write the missing scenarios and say what was written. `paths` hold the existing ones."""
    suites = dict(_suites(project, dag_id, paths))
    names = {name for suite in suites.values() for name in suite.scenarios}
    with closing(Harness(project)) as harness:
        subject = harness.subject(dag_id)
        subject.build()
        missed = _missed(harness, subject.plan, list(suites.values()))
        drafted = dict(_drafted(subject.plan, missed, is_first=not names))
        new = {
            name: _tried(harness, dag_id, drafted[name]) for name in drafted if name not in names
        }
    lines = [
        f"`{name}` is already there, but does not cover its outcome yet"
        for name in drafted
        if name in names
    ]
    if new:
        fresh = (
            paths[0] if paths[0].suffix and not paths[0].is_dir() else paths[0] / f"{dag_id}.yaml"
        )
        written = add_scenarios(next(iter(suites), fresh), dag_id, new)
        lines.append(f"Added to {project.name_of(written)}:")
        lines += [
            f"  {name}{' (to fill in: see its `todo`)' * ('todo' in new[name])}" for name in new
        ]
    return "\n".join(lines) or f"The scenarios of `{dag_id}` already take every outcome."


def _suites(project: Project, dag_id: str, paths: list[Path]) -> Iterator[tuple[Path, Suite]]:
    for file in (file for path in paths for file in scenario_files(path)):
        try:
            suite = Suite.read(file, project.name_of(file))
        except ConfigError:
            if file.stem == dag_id:
                raise
        else:
            if suite.dag_id == dag_id:
                yield file, suite


def _missed(harness: Harness, plan: Plan, suites: list[Suite]) -> list[Outcome]:
    taken = set()
    for suite in suites:
        for name in suite.scenarios:
            with suppress(ScenarioError):
                taken.update(taken_by(harness.play(suite, name)))
    return Coverage([plan], {plan.dag_id: taken}).missed(plan)


def _drafted(plan: Plan, missed: list[Outcome], *, is_first: bool) -> Iterator[tuple[str, Any]]:
    # These import Airflow, which the harness has made private by now.
    from branchline.testing.scaffold.drafting import scenario_for
    from branchline.testing.scaffold.solver import Solver

    solver = Solver(plan)
    for outcome in missed:
        yield str(outcome), scenario_for(solver.solve(outcome), plan)
    if is_first and not plan.decisions:
        yield "it runs", scenario_for(solver.solve(None), plan)


def _tried(harness: Harness, dag_id: str, scenario: dict[str, Any]) -> dict[str, Any]:
    """The scenario, marked with what is wrong if a run does not bear it out."""
    if "todo" in scenario:
        return scenario
    text = f"scenarios:\n{as_yaml({'new': scenario})}"
    try:
        harness.play(Suite.parse(text.encode(), f"{dag_id}.yaml"), "new")
    except (ScenarioError, ConfigError) as error:
        errors = error.run.errors if isinstance(error, ScenarioError) and error.run else {}
        causes = [f"`{task_id}` fails with {text}" for task_id, text in errors.items()]
        return {"todo": [*causes, error.findings[0].message][0], **scenario}
    return scenario
