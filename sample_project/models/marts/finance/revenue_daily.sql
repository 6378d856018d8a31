with completed_orders as (
    select order_date, store_id, gross_amount, discount_amount, refund_amount, cost_of_goods
    from {{ ref('fct_orders') }}
    where status = 'completed'
),

after_discounts as (
    select
        order_date,
        store_id,
        gross_amount,
        gross_amount - discount_amount as charged_amount,
        refund_amount,
        cost_of_goods
    from completed_orders
),

daily as (
    select
        order_date,
        store_id,
        count(*) as order_count,
        sum(gross_amount) as gross_revenue,
        sum(charged_amount) as charged,
        sum(refund_amount) as refunds,
        sum(cost_of_goods) as cost_of_goods
    from after_discounts
    group by order_date, store_id
)

select
    order_date,
    store_id,
    order_count,
    gross_revenue,
    refunds,
    charged - refunds as net_revenue,
    charged - refunds - cost_of_goods as gross_profit
from daily
