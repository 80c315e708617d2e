"""What the two files in `dags/` call."""

from pathlib import Path

from airflow.sdk import DAG, get_parsing_context

from branchline.build import build_dag
from branchline.findings import ConfigError, Finding, UsageError
from branchline.plan.model import Plan
from branchline.project import Project


def load_dags(dags_folder: Path) -> dict[str, DAG]:
    """Every DAG that can be built. `raise_config_errors` reports the others."""
    project = Project.beside(dags_folder)
    project.make_importable()
    try:
        wanted = get_parsing_context().dag_id
        plans = [project.plan(wanted)] if wanted else project.load().plans
    except (ConfigError, UsageError):
        return {}
    built = (try_build(plan, project) for plan in plans)
    return {dag.dag_id: dag for dag in built if isinstance(dag, DAG)}


def raise_config_errors(dags_folder: Path) -> None:
    findings = Project.beside(dags_folder).load().findings
    if errors := [finding for finding in findings if finding.severity == "error"]:
        raise ConfigError(errors)


def try_build(plan: Plan, project: Project) -> DAG | list[Finding]:
    """A DAG that Airflow will accept, or the reasons why there is none."""
    try:
        dag = build_dag(plan, project.repo)
        dag.validate()
    except ConfigError as error:
        return error.findings
    except Exception as error:
        return [Finding(plan.locate(), "airflow", f"Airflow refuses this DAG: {error}")]
    return dag
