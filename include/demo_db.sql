-- The database behind the connection `db`, for the row_count example: orders on weekdays only.
create database demo;
\connect demo

create table orders (day date, amount integer);
create table daily_totals (day date primary key, total integer);

insert into orders
select day, amount
from generate_series(date '2026-01-01', current_date + 365, interval '1 day') as day,
     (values (10), (32)) as amounts (amount)
where extract(isodow from day) <= 5;
