select order_item_id, line_total, refund_amount
from {{ ref('fct_order_items') }}
where refund_amount > line_total
