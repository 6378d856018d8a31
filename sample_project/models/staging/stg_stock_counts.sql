select
    id as stock_count_id,
    store_id,
    product_id,
    on_hand as units_on_hand,
    counted_on
from {{ source('inventory', 'stock_counts') }}
