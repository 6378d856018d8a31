with calendar as (
    select cast({{ after_opening('day', 'n - 1') }} as date) as date_day
    from {{ numbers(var('trading_days')) }} counted
)

select
    date_day,
    cast({{ dbt.date_trunc('month', 'date_day') }} as date) as month_start
from calendar
