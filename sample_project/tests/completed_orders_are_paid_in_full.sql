select order_id, order_total, amount_paid
from {{ ref('fct_orders') }}
where status = 'completed'
    and amount_paid <> order_total
