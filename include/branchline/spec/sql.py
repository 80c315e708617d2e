"""The `sql` kind."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PositiveInt, model_validator

from branchline.expressions.sql import UnsafeSqlError, check_template
from branchline.expressions.syntax import Template
from branchline.spec.base import Kind, Mistake
from branchline.spec.scalars import Data, OneOrMore, Templated


def _safe(query: str) -> str:
    if not query.strip():
        raise Mistake("the query is empty")
    if query.endswith(".sql") and len(query.split()) == 1:
        raise Mistake(f"to run the SQL in a file, write `{{$file: {query}}}`")
    if query.lstrip().startswith("{{"):
        message = "a `{{ }}` is bound as a value, so it cannot be SQL; share SQL with `templates`"
        raise Mistake(message, "unsafe-sql")
    try:
        if isinstance(query, Template):
            check_template(query)
    except UnsafeSqlError as error:
        raise Mistake(str(error), "unsafe-sql") from None
    return query


def _list_or_mapping(parameters: Any) -> Any:
    if not isinstance(parameters, list | dict | Template | None):
        raise Mistake("`parameters` is a list or a mapping")
    return parameters


class Sql(Kind):
    """Run SQL. Its result has `rows`, `columns`, `value` (the first cell) and `row_count`."""

    conn_id: Templated
    """The database's connection."""
    query: OneOrMore[Annotated[Templated, AfterValidator(_safe)]] = Field(min_length=1)
    """The SQL. Each `{{ }}` in it is bound. Several statements run in one transaction."""
    parameters: Annotated[Data, AfterValidator(_list_or_mapping)] = None
    """Values for the driver's own placeholders, in a query with no `{{ }}`: a list or a mapping."""
    row_format: Literal["list", "mapping"] = "list"
    """Whether a row is a list of cells, or a mapping by column name."""
    max_rows: PositiveInt = 100_000
    """The task fails if the last statement gives more rows, since they would all go into XCom."""
    autocommit: bool = False
    """Whether each statement commits by itself."""
    split_statements: bool = True
    """Whether a text is split at each `;`. One with `parameters` never is."""
    database: Templated | None = None
    """A database to use instead of the connection's own."""
    hook_params: dict[str, Data] | None = None
    """Keyword arguments for the connection's hook."""

    @model_validator(mode="after")
    def _binds_one_way(self) -> Self:
        if self.parameters is not None and any("{{" in query for query in self.query):
            message = "a `{{ }}` in the query is bound already; use that or `parameters`, not both"
            raise Mistake(message, "misplaced-key", at="parameters")
        return self

    @property
    def can_skip_itself(self) -> bool:
        return False
