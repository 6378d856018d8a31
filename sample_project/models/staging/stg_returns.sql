select
    id as return_id,
    order_item_id,
    reason as return_reason,
    created_at as returned_at
from {{ source('shop', 'order_returns') }}
