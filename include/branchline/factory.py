"""What the two files in `dags/` call."""

import logging
from pathlib import Path

from airflow.sdk import DAG, get_parsing_context

from branchline.bundles import importer_is_ignored, is_imported
from branchline.findings import ConfigError, Finding, Position, UsageError, cause_of
from branchline.plan.loader import Depth
from branchline.plan.model import Plan
from branchline.project import Project, needs_airflow, rare_collections

log = logging.getLogger(__name__)


def load_dags(dags_folder: Path) -> dict[str, DAG]:
    """Every DAG that can be built. `raise_config_errors` reports the others."""
    if (project := _own_project(dags_folder)) is None:
        return {}
    with rare_collections():
        wanted = get_parsing_context().dag_id
        return _load_one(project, wanted) if wanted else _load_all(project)


def raise_config_errors(dags_folder: Path) -> None:
    """Raise one error that lists what `load_dags` leaves out. It builds only what it must."""
    if (project := _own_project(dags_folder)) is None:
        return
    findings = []
    if importer_is_ignored(dags_folder):
        message = "Branchline's importer needs Airflow 3.4 or newer; this one ignores the setting"
        findings.append(Finding(Position(str(dags_folder)), "airflow", message))
    with rare_collections():
        for loaded in project.scan(Depth()):
            findings += loaded.findings
            for plan in loaded.plans:
                findings += _unknown_executors(plan)
                if needs_airflow(plan) and isinstance(built := try_build(plan, project), list):
                    findings += built
    if (error := project.error(findings)).findings:
        count = len(error.findings)
        heading = f"{count} error{'s' * (count > 1)}; the DAGs of other files are not affected"
        raise ConfigError(error.findings, f"{heading}\n{error}")


def try_build(plan: Plan, project: Project) -> DAG | list[Finding]:
    """A DAG that Airflow will accept, or the reasons why there is none.

    Airflow does these steps after the import, where one failure stops every DAG of the file.
    """
    from branchline.build import build_dag  # With no foreign objects, `config_errors` needs none.

    try:
        dag = build_dag(plan, project.repo)
        dag.validate()
        if needs_airflow(plan) and not get_parsing_context().dag_id:
            _serialize(dag)
    except ConfigError as error:
        return error.findings
    except (Exception, SystemExit) as error:
        position = Position(plan.origin.file)
        return [Finding(position, "airflow", f"Airflow refuses this DAG: {cause_of(error)}")]
    return dag


def _own_project(dags_folder: Path) -> Project | None:
    """The configs that are the factory's to load: those that the importer does not read."""
    project = Project.beside(dags_folder)
    own = [
        each for each in project.folders if not (each.is_dir() and is_imported(each, dags_folder))
    ]
    if len(own) < len(project.folders) and not any(folder.is_dir() for folder in own):
        return None
    project.make_importable()
    return Project(own, project.repo, optional=project.optional)


def _load_all(project: Project) -> dict[str, DAG]:
    dags = {}
    for loaded in project.scan(Depth()):
        for plan in loaded.plans:
            built = _unknown_executors(plan) or try_build(plan, project)
            if isinstance(built, DAG):
                dags[plan.dag_id] = built
            else:
                log.error("The DAG %s is left out:\n%s", plan.dag_id, project.error(built))
        for dag_id in loaded.withdrawn:
            dags.pop(dag_id, None)
    return dags


def _load_one(project: Project, dag_id: str) -> dict[str, DAG]:
    """For a task that is starting. Airflow would only say that the DAG was not found."""
    try:
        built = try_build(project.plan(dag_id, trust_names=True), project)
        if not isinstance(built, DAG):
            raise project.error(built)
    except (ConfigError, UsageError) as error:
        log.error("The DAG %s cannot be loaded:\n%s", dag_id, error)
        return {}
    return {dag_id: built}


def _serialize(dag: DAG) -> None:
    from airflow.serialization.serialized_objects import LazyDeserializedDAG

    dag.check_cycle()
    dag.resolve_template_files()
    LazyDeserializedDAG.from_dag(dag).hash  # noqa: B018 - it writes the JSON, as the processor does


def _unknown_executors(plan: Plan) -> list[Finding]:
    """Which executors exist depends on the deployment, so `branchline check` cannot tell."""
    return [
        Finding(plan.locate(*task.path, "executor"), "airflow", message)
        for task in plan.tasks.values()
        if "executor" in task.spec.model_fields_set
        and (message := _executor_problem(task.spec.executor))
    ]


def _executor_problem(name: str | None) -> str | None:
    from airflow.configuration import conf
    from airflow.exceptions import UnknownExecutorException
    from airflow.executors.executor_loader import ExecutorLoader

    # With teams, the answer depends on the bundle's team, which only Airflow can look up.
    if name is None or conf.getboolean("core", "multi_team", fallback=False):
        return None
    try:
        ExecutorLoader.lookup_executor_name_by_str(name)
    except UnknownExecutorException:
        return f"`{name}` is not one of this deployment's executors ([core] executor)"
    return None
