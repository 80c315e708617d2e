"""Airflow's own DAG arguments."""

from datetime import datetime
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, PlainValidator

from branchline.spec.base import Mistake, Model
from branchline.spec.objects import Callback
from branchline.spec.options import Count, Limit
from branchline.spec.scalars import Duration, ForeignText, OneOrMore, Text

MAX_TAG_LENGTH = 100
REFERENCES = ("queued", "logical_date", "average_runtime")


def _tag(tag: str) -> str:
    if len(tag) > MAX_TAG_LENGTH:
        raise Mistake(f"a tag has at most {MAX_TAG_LENGTH} characters")
    return tag


def _link(link: str) -> str:
    parts = urlsplit(link)
    if not (parts.path if parts.scheme == "mailto" else parts.scheme and parts.netloc):
        raise Mistake(f"`{link}` is not a link, like https://example.com or mailto:a@example.com")
    return link


def _reference(value: Any) -> str:
    if value not in REFERENCES:
        try:
            datetime.fromisoformat(str(value))
        except ValueError:
            raise Mistake(f"`{value}` is not {', '.join(REFERENCES)} or a date") from None
    return str(value)


def _permissions(value: Any) -> Any:
    by_resource = value if isinstance(value, dict) else {"DAGs": value}
    for names in by_resource.values():
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise Mistake("a role takes a list of permissions, or such a list for each resource")
    return {resource: list(names) for resource, names in by_resource.items()}


_Permissions = Annotated[Any, PlainValidator(_permissions, list[str] | dict[str, list[str]])]


class Deadline(Model):
    """An alert for a run that has not ended in time."""

    interval: Duration
    """How long after `reference` the run must have ended."""
    reference: Annotated[str, PlainValidator(_reference, str)] = "queued"
    """What that is counted from: `queued`, `logical_date`, `average_runtime` or a date."""
    callback: Callback
    """What is called. A function gets `context` by keyword; in Airflow 3.1 it must be `async`."""


class DagOptions(Model):
    """Arguments of Airflow's `DAG` that are passed on as they are."""

    description: Text | None = None
    """One line, shown in the list of DAGs."""
    dag_display_name: Text | None = None
    """The name that the UI shows."""
    tags: OneOrMore[Annotated[Text, AfterValidator(_tag)]] | None = None
    """Tags. They add to those from `_defaults.yaml`."""
    owner_links: dict[str, Annotated[Text, AfterValidator(_link)]] | None = None
    """A link for each owner's name in the UI."""
    max_active_runs: Limit | None = None
    """How many runs may be under way at once."""
    max_active_tasks: Limit | None = None
    """How many tasks may run at once."""
    max_consecutive_failed_dag_runs: Count | None = None
    """Pause the DAG after this many failed runs in a row."""
    dagrun_timeout: Duration | None = None
    """The longest that a run may take."""
    fail_fast: bool | None = None
    """Stop the other tasks when one fails. Airflow allows it only in a DAG without joins."""
    is_paused_upon_creation: bool | None = None
    """Whether the DAG is paused when Airflow first sees it."""
    access_control: dict[str, _Permissions] | None = None
    """For each role of the FAB auth manager, its permissions."""
    allowed_run_types: OneOrMore[ForeignText] | None = None
    """The only kinds of run allowed, such as `scheduled` and `manual`. Not in Airflow 3.1."""
    disable_bundle_versioning: bool | None = None
    """Whether a run always uses the newest files, and not those that it started with."""
    rerun_with_latest_version: bool | None = None
    """Whether a cleared run uses the newest version of the DAG. Not in Airflow 3.1."""
