"""What an `sql` task does when it runs."""

import datetime as dt
import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import sqlparse
from airflow.providers.common.compat.sdk import AirflowFailException
from airflow.providers.common.sql.hooks.sql import DbApiHook
from airflow.providers.common.sql.operators.sql import BaseSQLOperator

from branchline.expressions.sql import Statement, UnsafeSqlError, bind, is_blank, slot
from branchline.runtime.scope import Scope
from branchline.spec.sql import Sql


def run_sql(sql: Sql, scope: Scope) -> dict[str, Any]:
    hook = _hook(sql, scope)
    try:
        first, *others = [
            each for query in sql.query for each in _statements(query, sql, hook, scope)
        ]
    except UnsafeSqlError as error:
        raise AirflowFailException(str(error)) from None
    result: dict[str, Any] = {}

    def finish(cursor: Any) -> None:
        # `run` takes one set of parameters, so the others follow on its cursor and transaction.
        for statement in others:
            hook._run_command(cursor, *statement)
        result.update(_read(cursor, sql))

    hook.run(first.text, sql.autocommit, first.parameters, handler=finish)
    return result


def _hook(sql: Sql, scope: Scope) -> DbApiHook:
    conn_id = scope.text(sql.conn_id)
    hook = BaseSQLOperator.get_hook(conn_id, scope.render(sql.hook_params))
    if not isinstance(hook, DbApiHook):
        raise AirflowFailException(f"the connection `{conn_id}` is not to an SQL database")
    if sql.database:
        name = "database" if getattr(hook, "conn_type", None) == "postgres" else "schema"
        setattr(hook, name, scope.text(sql.database))
    return hook


def _statements(query: str, sql: Sql, hook: DbApiHook, scope: Scope) -> list[Statement]:
    values: list[Any] = []

    def hold(value: Any) -> str:
        values.append(value)
        return slot(len(values) - 1)

    outline = scope.text(query, hold)
    if sql.parameters is not None:
        return [Statement(outline, scope.render(sql.parameters))]
    is_split = sql.split_statements and ";" in outline
    parts = (_split(outline, hook) if is_split else None) or [outline]
    return [bind(part, values, hook.placeholder) for part in parts]


def _split(text: str, hook: DbApiHook) -> list[str]:
    # Not the hook's own, which drops comments (and so hints) and refuses a long statement.
    parts = sqlparse.split(text, strip_semicolon=hook.strip_semicolon)
    return [part for part in parts if not is_blank(part)]


def _read(cursor: Any, sql: Sql) -> dict[str, Any]:
    columns = [column[0] for column in cursor.description or ()]
    fetched = cursor.fetchmany(sql.max_rows + 1) if columns else []
    if len(fetched) > sql.max_rows:
        raise AirflowFailException(f"the query gave more than `max_rows`, {sql.max_rows:,} rows")
    rows = [_cells(row, columns) for row in fetched]
    return {
        "rows": _by_name(rows, columns) if sql.row_format == "mapping" else rows,
        "columns": columns,
        "value": rows[0][0] if rows else None,
        "row_count": len(rows) if columns else max(cursor.rowcount, 0),
    }


def _cells(row: Any, columns: Sequence[str]) -> list[Any]:
    # A connection can ask for a cursor whose rows are mappings.
    return [_plain(cell) for cell in ([row[n] for n in columns] if isinstance(row, dict) else row)]


def _by_name(rows: list[list[Any]], columns: list[str]) -> list[dict[str, Any]]:
    if repeated := [name for name in columns if columns.count(name) > 1]:
        raise AirflowFailException(f"two columns are named `{repeated[0]}`; rename one with `as`")
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _plain(cell: Any) -> Any:
    """A cell as JSON, which any XCom backend can store."""
    if cell is None or isinstance(cell, str | int | dict):
        return cell
    if isinstance(cell, float | Decimal) and math.isfinite(cell):
        return _number(cell) if isinstance(cell, Decimal) else cell
    if isinstance(cell, list | tuple):
        return [_plain(each) for each in cell]
    if isinstance(cell, dt.date | dt.time):
        return cell.isoformat()
    if isinstance(cell, dt.timedelta):
        return cell.total_seconds()
    return bytes(cell).hex() if isinstance(cell, bytes | memoryview) else str(cell)


def _number(number: Decimal) -> int | float:
    return int(number) if number == number.to_integral_value() else float(number)
