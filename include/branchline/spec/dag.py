"""One config file."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from branchline.spec.base import Mistake
from branchline.spec.dag_options import DagOptions, Deadline
from branchline.spec.objects import Callbacks
from branchline.spec.options import Defaults
from branchline.spec.params import Params
from branchline.spec.scalars import Constant, Moment, OneOrMore, Text, Timezone
from branchline.spec.schedule import AnySchedule
from branchline.spec.task import Tasks

Section = Literal["tasks", "on_failure", "finally"]
SECTIONS: tuple[Section, ...] = ("tasks", "on_failure", "finally")
MAX_MATRIX_ROWS = 5_000
Matrix = Annotated[list[dict[str, Constant]], Field(min_length=1, max_length=MAX_MATRIX_ROWS)]


def _not_a_file_name(text: str) -> str:
    if text.endswith(".md") and len(text.split()) == 1:
        raise Mistake(f"for the text of a file, write `{{$file: {text}}}`")
    return text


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
    schedule: AnySchedule | None = None
    """When runs start. By default, the DAG runs only when triggered."""
    timezone: Timezone = "UTC"
    """The timezone of the schedule, of dates without an offset and of `run`."""
    start_date: Moment | None = None
    """No run is scheduled before this."""
    end_date: Moment | None = None
    """No run is scheduled after this."""
    catchup: bool = False
    """Whether the runs missed since `start_date` are made up."""
    doc_md: Annotated[Text, AfterValidator(_not_a_file_name)] | None = None
    """Markdown for the DAG's docs."""
    params: Params | None = None
    """What a run can be given, read as `params.name`."""
    vars: dict[str, Constant] | None = None
    """Constants, read as `vars.name`."""
    defaults: Defaults | None = None
    """Options for every task."""
    templates: dict[str, dict[str, Any] | None] | None = None
    """Parts of tasks by name, for `extends`."""
    matrix: Matrix | None = None
    """Mappings, each of which makes one DAG that reads it as `matrix.name`."""
    environments: dict[str, dict[str, Any] | None] | None = None
    """For each value of `BRANCHLINE_ENV`, keys that override the rest of the config."""
    on_success_callback: Callbacks | None = None
    """Called when a run succeeds."""
    on_failure_callback: Callbacks | None = None
    """Called when a run fails."""
    deadline: OneOrMore[Deadline] | None = None
    """Alerts for a run that is late."""

    @model_validator(mode="after")
    def _fits_the_schedule(self) -> Self:
        schedule = self.schedule
        if self.catchup and schedule and not self.first_date:
            raise Mistake("`catchup` needs a `start_date` to start from", "missing-key", "catchup")
        if schedule and schedule.is_continuous and self.max_active_runs not in (None, 1):
            message = "`@continuous` starts a run when the last has ended, so this must be 1"
            raise Mistake(message, "bad-schedule", "max_active_runs")
        return self

    @property
    def first_date(self) -> datetime | None:
        """The start date. Many DAGs give it with their tasks' defaults."""
        return self.start_date or (self.defaults.start_date if self.defaults else None)

    def section(self, name: Section) -> Tasks:
        sections = {"tasks": self.tasks, "on_failure": self.on_failure, "finally": self.finally_}
        return sections[name] or {}
