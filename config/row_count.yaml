# yaml-language-server: $schema=../schema/branchline.json
# Branch on a row count. The connection `db` has the tables `orders` and `daily_totals`.
defaults:
  sql: {conn_id: db}
tasks:
  count:
    sql:
      query: select count(*) from orders where day = {{ run.date }}
  any_orders:
    branch: {if: tasks.count.value > 0, then: summarise, else: no_orders}
  summarise:
    sql:
      query: {$file: sql/daily_totals.sql}
  no_orders:
    bash: echo No orders on {{ run.date }}
