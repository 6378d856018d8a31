select
    items.*,
    returned.return_reason,
    case when returned.return_id is null then 0 else items.line_total end as refund_amount
from {{ ref('int_order_items_priced') }} items
left join {{ ref('stg_returns') }} returned on items.order_item_id = returned.order_item_id
