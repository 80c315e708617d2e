-- Both statements run in one transaction, so a rerun replaces the day's row.
delete from daily_totals where day = {{ run.date }};

insert into daily_totals (day, total)
select day, sum(amount) from orders where day = {{ run.date }} group by day;
