with monthly as (
    select
        dates.month_start,
        revenue.store_id,
        sum(revenue.order_count) as order_count,
        sum(revenue.net_revenue) as net_revenue,
        sum(revenue.gross_profit) as gross_profit
    from {{ ref('revenue_daily') }} revenue
    inner join {{ ref('dim_dates') }} dates on revenue.order_date = dates.date_day
    group by dates.month_start, revenue.store_id
)

select
    monthly.month_start,
    stores.store_id,
    stores.store_name,
    stores.region,
    monthly.order_count,
    monthly.net_revenue,
    stores.monthly_target,
    {{ ratio('monthly.net_revenue', 'stores.monthly_target') }} as target_attainment,
    {{ ratio('monthly.gross_profit', 'monthly.net_revenue') }} as gross_margin,
    rank() over (partition by monthly.month_start order by monthly.net_revenue desc) as revenue_rank
from monthly
inner join {{ ref('dim_stores') }} stores on monthly.store_id = stores.store_id
