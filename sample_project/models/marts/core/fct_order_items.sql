select
    items.order_item_id,
    items.order_id,
    items.product_id,
    orders.store_id,
    orders.order_date,
    orders.status,
    items.quantity,
    items.line_total,
    items.cost_of_goods,
    items.refund_amount,
    items.return_reason
from {{ ref('int_order_items_refunded') }} items
inner join {{ ref('fct_orders') }} orders on items.order_id = orders.order_id
