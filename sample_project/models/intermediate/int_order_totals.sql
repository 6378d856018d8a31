select
    order_id,
    sum(quantity) as units,
    sum(gross_amount) as gross_amount,
    sum(discount_amount) as discount_amount,
    sum(refund_amount) as refund_amount,
    sum(cost_of_goods) as cost_of_goods
from {{ ref('int_order_items_refunded') }}
group by order_id
