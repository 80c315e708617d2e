import sqlite3
from contextlib import closing

import pytest

from branchline.expressions.sql import UnsafeSqlError, bind, slot
from tests.servers import postgres

HOSTILE = "x'); drop table t; -- 100% %s ? $$ \\"


@pytest.fixture(scope="module")
def postgres_uri():
    with postgres() as port:
        yield f"postgres://airflow@127.0.0.1:{port}/airflow"


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def database(request, sqlite):
    if request.param == "sqlite":
        return {"db": sqlite}
    return {"db": request.getfixturevalue("postgres_uri")}


def test_values_are_bound_wherever_they_stand(configs, database):
    configs.write(
        "load.sql",
        """
        drop table if exists "{{ vars.table }}";
        create table "{{ vars.table }}" (name text, n integer); -- it's {{ params.name }};
        insert into t values ({{ params.name }}, 1), ('it''s {{ params.name }}; 5%', {{ 1 + 1 }});
        /* The end. */
        """,
    )
    run = configs.run(
        """
        params: {name: ""}
        vars: {table: t}
        defaults: {sql: {conn_id: db}}
        tasks:
          load: {sql: {query: {$file: load.sql}}}
          read:
            needs: load
            sql:
              query: >
                select name, n from t where name like '%x%' and n in ({{ [1, 2] }})
                and n not in ({{ [] }}) and not n in ({{ [] }}) order by n
          count:
            needs: load
            sql: {query: "select count(*) as n from t where name = '{{ params.name }}'", row_format: mapping}
          pick: {branch: {if: tasks.count.value == 1, then: found, else: missing}}
          found:
          missing:
        """,  # noqa: E501
        params={"name": HOSTILE},
        connections=database,
    )
    assert (run.state, run.skipped) == ("success", {"missing"}), run.errors
    assert run.results["load"] == {"rows": [], "columns": [], "value": None, "row_count": 2}
    assert run.results["read"]["rows"] == [[HOSTILE, 1], [f"it's {HOSTILE}; 5%", 2]]
    assert run.results["count"]["rows"] == [{"n": 1}]


def test_statements_share_a_transaction_and_parameters_use_the_drivers_style(configs, database):
    mark = "?" if isinstance(database["db"], dict) else "%s"
    run = configs.run(
        f"""
        defaults: {{sql: {{conn_id: db}}}}
        tasks:
          make: {{sql: {{query: [drop table if exists t, create table t (n integer)]}}}}
          fill: {{needs: make, sql: {{query: insert into t values (1); select nothing_there}}}}
        finally:
          count:
            sql: {{query: "select count(*) + {mark} from t", parameters: ["{{{{ 2 + 3 }}}}"]}}
        """,
        connections=database,
    )
    assert (run.state, run.failed, run.results["count"]["value"]) == ("failed", {"fill"}, 5)


@pytest.mark.slow
def test_cells_become_json(configs, postgres_uri):
    run = configs.run(
        """
        tasks:
          cells:
            sql:
              conn_id: db
              query: >
                select 1.5::numeric, 10::numeric, date '2024-03-01', interval '90 seconds', null,
                'a'::bytea, 'NaN'::float, array[1, 2], {{ {'a': 1} }}::jsonb, 2 = any({{ [1, 2] }})
        """,
        connections={"db": postgres_uri},
    )
    expected = [1.5, 10, "2024-03-01", 90, None, "61", "nan", [1, 2], {"a": 1}, True]
    assert run.results["cells"]["rows"] == [expected]


def test_a_long_script_is_split_too(configs, sqlite):
    configs.write("long.sql", f"select 0; select 1 in ({', '.join(map(str, range(5_000)))});")
    text = "tasks: {q: {sql: {conn_id: db, query: {$file: long.sql}}}}"
    assert configs.run(text, connections={"db": sqlite}).results["q"]["value"] == 1


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("query: select 1 union select 2, max_rows: 1", "more than `max_rows`"),
        ("query: 'select \"{{ params.name }}\"'", "takes only a plain name"),
        ("query: 'select 1 as a, 2 as a', row_format: mapping", "two columns are named `a`"),
    ],
)
def test_what_cannot_be_right_fails_without_retries(configs, sqlite, keys, message):
    run = configs.run(
        f"params: {{name: 'a\" b'}}\ntasks: {{q: {{retries: 1, sql: {{conn_id: db, {keys}}}}}}}",
        connections={"db": sqlite},
    )
    assert message in run.errors["q"]
    assert run.instance("q").tries == 1


@pytest.mark.parametrize(
    "text",
    [
        "select * from events_@",
        "select * from @.events",
        "do $$ begin perform @; end $$",
        "do $x$ $$ @ $x$",
        "select 'it\\'s', @",
        "select 'open @",
        "select /* /* */ @ */ 1",
        "select e'@'",
        "select [@]",
    ],
)
def test_a_place_where_binding_would_not_hold_is_refused(text):
    with pytest.raises(UnsafeSqlError):
        bind(text.replace("@", slot(0)), [HOSTILE], "%s")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("query: 'select * from t_{{ run.date }}'", "cannot be joined to a word"),
        ("query: 'select {{ run.date }}, ?', parameters: [1]", "not both"),
        ("query: '{{ run.date }}'", "cannot be SQL"),
        ("query: load.sql", "write `{$file: load.sql}`"),
    ],
)
def test_mistakes_are_found_before_a_run(configs, keys, message):
    assert message in configs.finding(f"tasks: {{q: {{sql: {{conn_id: db, {keys}}}}}}}")


@pytest.mark.parametrize(("day", "arm"), [(2, "summarise"), (3, "no_orders")])
def test_the_example_branches_on_a_row_count(branchline, sqlite, day, arm):
    with closing(sqlite3.connect(sqlite["host"])) as db:
        db.executescript("""
            create table orders (day text, amount integer);
            create table daily_totals (day text, total integer);
            insert into orders values ('2026-03-02', 5), ('2026-03-02', 7);
        """)
        run = branchline.run("row_count", at=f"2026-03-0{day}", connections={"db": sqlite})
        totals = db.execute("select * from daily_totals").fetchall()
    assert (run.state, run.ran) == ("success", {"count", "any_orders", arm})
    assert totals == ([("2026-03-02", 12)] if arm == "summarise" else [])
