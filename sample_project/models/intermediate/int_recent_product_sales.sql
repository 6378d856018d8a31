with sold as (
    select store_id, product_id, order_date, quantity
    from {{ ref('fct_order_items') }}
    where status = 'completed'
),

latest as (
    select max(order_date) as last_day from sold
)

select
    sold.store_id,
    sold.product_id,
    sum(sold.quantity) as units_sold_90d
from sold
cross join latest
where sold.order_date > {{ dbt.dateadd('day', -90, 'latest.last_day') }}
group by sold.store_id, sold.product_id
