with completed_orders as (
    select customer_id, order_date, order_total - refund_amount as amount_kept
    from {{ ref('fct_orders') }}
    where status = 'completed'
)

select
    customer_id,
    count(*) as order_count,
    min(order_date) as first_order_date,
    max(order_date) as latest_order_date,
    sum(amount_kept) as total_spent
from completed_orders
group by customer_id
