"""The format of a scenario file."""

from datetime import timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    PlainValidator,
    PositiveInt,
    Tag,
    model_validator,
)

from branchline.findings import did_you_mean
from branchline.spec.base import Mistake, Model, by_shape
from branchline.spec.http import CONTROL_CHARACTER
from branchline.spec.scalars import Constant, Duration, Moment, OneOrMore, Text, as_data

_CONNECTION_FIELDS = {
    "conn_type",
    "host",
    "port",
    "schema",
    "login",
    "password",
    "extra",
    "description",
}
_LONE_KEYS = ("timeout", "drop", "result", "fail")


class Mock(Model):
    """One reply to a request, or one outcome of a task."""

    status: int = Field(200, ge=200, le=599)
    """The reply's status."""
    headers: dict[Text, Text] = Field(default_factory=dict)
    """The reply's headers."""
    json_: Constant = None
    """The reply's body, sent as JSON."""
    text: Text | None = None
    """The reply's body, sent as it is."""
    timeout: bool = False
    """The request arrives and gets no reply in time."""
    drop: bool = False
    """The request arrives and the connection is closed."""
    result: Constant = None
    """The task does not do its work, and this is its result."""
    fail: Text | None = None
    """The task does not do its work, and fails with this message."""
    times: PositiveInt = 1
    """In a list: how many requests or tries this entry answers."""

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        keys = self.keys_written
        for lone in [key for key in _LONE_KEYS if key in keys]:
            for other in sorted(keys - {lone, "times"}):
                raise Mistake(f"`{other}` does not go with `{lone}`", "bad-mock", at=other)
        if {"json", "text"} <= keys:
            raise Mistake("a reply has `json` or `text`, not both", "bad-mock", at="text")
        if any(CONTROL_CHARACTER.search(name + value) for name, value in self.headers.items()):
            raise Mistake("a header cannot hold a newline", "bad-mock", at="headers")
        return self

    @property
    def keys_written(self) -> set[str]:
        return {name.removesuffix("_") for name in self.model_fields_set}

    @property
    def replaces_task(self) -> bool:
        return not self.keys_written.isdisjoint({"result", "fail"})


def _shape(value: Any) -> str:
    if isinstance(value, list):
        return "<list>"
    return "<items>" if isinstance(value, dict) and "by_item" in value else "<mapping>"


_OneMock = Annotated[Mock, Tag("<mapping>")]
_MockList = Annotated[list[Mock], Field(min_length=1), Tag("<list>")]


class ByItem(Model):
    """Mocks for a `for_each` task."""

    by_item: dict[Text, Annotated[_OneMock | _MockList, by_shape(_shape)]] = Field(min_length=1)
    """For each item, its mocks. An item that is a mapping or a list goes by its place, from 0."""


TaskMocks = Annotated[_OneMock | _MockList | Annotated[ByItem, Tag("<items>")], by_shape(_shape)]


class ExpectedRequest(Model):
    """What a request holds. What is left out is not compared."""

    method: Text | None = None
    """The method."""
    url: Text | None = None
    """The URL, without its query."""
    path: Text | None = None
    """The path, without the query."""
    query: dict[Text, OneOrMore[Text] | None] | None = None
    """Query parameters that it has; null for one that it must not have."""
    headers: dict[Text, Text | None] | None = None
    """Headers that it has; null for one that it must not have."""
    json_: Constant = None
    """The whole body, as JSON."""
    form: dict[Text, OneOrMore[Text]] | None = None
    """The whole body, as a form."""
    body: Text | None = None
    """The whole body, as text."""
    count: NonNegativeInt | None = None
    """How many such requests are sent. By default: at least one or, in a list, exactly one."""


ExpectedRequests = Annotated[
    Annotated[ExpectedRequest, Tag("<mapping>")] | Annotated[list[ExpectedRequest], Tag("<list>")],
    by_shape(_shape),
]


class Expect(Model):
    """What must be true after the run. A list need not name every task; `[]` means none."""

    state: Literal["success", "failed"] = "success"
    """The run's state."""
    ran: OneOrMore[Text] | None = None
    """Tasks that succeed."""
    skipped: OneOrMore[Text] | None = None
    """Tasks that are skipped."""
    failed: OneOrMore[Text] | None = None
    """Tasks that fail."""
    upstream_failed: OneOrMore[Text] | None = None
    """Tasks that never start because of a failure before them."""
    requests: dict[Text, ExpectedRequests] = Field(default_factory=dict)
    """By task: what all of its requests hold, or a list of them in order."""
    results: dict[Text, Any] = Field(default_factory=dict)
    """By task: its result."""
    errors: dict[Text, Text] = Field(default_factory=dict)
    """By task: a part of the error that it fails with."""
    tries: dict[Text, NonNegativeInt] = Field(default_factory=dict)
    """By task: how many times it is tried."""


def _connection(value: Any) -> Any:
    if isinstance(value, str):
        return str(value)
    if not isinstance(value, dict):
        raise Mistake("a connection is a URL, or a mapping of its fields")
    for key in value.keys() - _CONNECTION_FIELDS:
        message = f"unknown key `{key}`{did_you_mean(key, _CONNECTION_FIELDS)}"
        raise Mistake(message, "unknown-key", at=key)
    texts = {
        key: str(item) for key, item in value.items() if isinstance(item, str) and key != "port"
    }
    return as_data(value) | texts


Connection = Annotated[Any, PlainValidator(_connection, str | dict[str, Any])]


class Scenario(Model):
    """One run of the DAG."""

    params: dict[Text, Any] = Field(default_factory=dict)
    """The run's params."""
    conf: dict[Text, Any] = Field(default_factory=dict)
    """Other keys of the run's `conf`, which the DAG does not declare as params."""
    at: Moment | None = None
    """The run's time and logical date. Without it, the run is now and has no logical date."""
    variables: dict[Text, Any] = Field(default_factory=dict)
    """Airflow Variables."""
    connections: dict[Text, Connection] = Field(default_factory=dict)
    """Connections, each a URI or a mapping of fields. HTTP tasks get a stand-in by default."""
    mocks: dict[Text, TaskMocks] = Field(default_factory=dict)
    """By task: one mock for every request or try, or a list with one for each."""
    expect: Expect = Field(default_factory=Expect)
    """What must be true after the run."""
    timeout: Duration = timedelta(seconds=60)
    """The longest that the scenario may take."""
    todo: Text | None = None
    """What is left to fill in. The scenario fails for as long as it has this key."""


class ScenarioFile(Model):
    """The scenarios of one DAG."""

    dag: Text | None = None
    """The DAG's id. By default, the file's name without its suffix."""
    scenarios: dict[Text, Annotated[Scenario, BeforeValidator(lambda value: value or {})]] = Field(
        min_length=1
    )
    """The scenarios by name."""
