"""One config file."""

from typing import Literal

from pydantic import Field, PositiveInt

from branchline.spec.base import Model
from branchline.spec.options import TaskOptions
from branchline.spec.params import Params
from branchline.spec.scalars import Constant, Duration, Moment, OneOrMore, Text, Timezone
from branchline.spec.task import Tasks

Section = Literal["tasks", "on_failure", "finally"]
SECTIONS: tuple[Section, ...] = ("tasks", "on_failure", "finally")


class DagOptions(Model):
    """Arguments of Airflow's `DAG` that are passed on as they are."""

    description: Text | None = None
    """One line, shown in the list of DAGs."""
    tags: OneOrMore[Text] | None = None
    """Tags. They add to those from `_defaults.yaml`."""
    max_active_runs: PositiveInt | None = None
    """How many runs may be under way at once."""
    dagrun_timeout: Duration | None = None
    """The longest that a run may take."""


class Dag(DagOptions):
    """A DAG."""

    tasks: Tasks = Field(min_length=1)
    """The tasks by id, in any order."""
    on_failure: Tasks | None = None
    """Tasks that run once the rest has ended, if something failed."""
    finally_: Tasks | None = None
    """Tasks that always run, last."""
    dag_id: Text | None = None
    """The DAG's id. By default, the file's name without its suffix."""
    schedule: Text | None = None
    """A cron line, a preset or a duration. By default, the DAG runs only when triggered."""
    timezone: Timezone = "UTC"
    """The timezone of the schedule, of dates without an offset and of `run`."""
    start_date: Moment | None = None
    """No run is scheduled before this."""
    end_date: Moment | None = None
    """No run is scheduled after this."""
    catchup: bool = False
    """Whether the runs missed since `start_date` are made up."""
    doc_md: Text | None = None
    """Markdown for the DAG's docs."""
    params: Params | None = None
    """What a run can be given, read as `params.name`."""
    vars: dict[str, Constant] | None = None
    """Constants, read as `vars.name`."""
    defaults: TaskOptions | None = None
    """Options for every task."""

    def section(self, name: Section) -> Tasks:
        return {"tasks": self.tasks, "on_failure": self.on_failure, "finally": self.finally_}[
            name
        ] or {}
