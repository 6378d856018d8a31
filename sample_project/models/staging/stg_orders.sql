select
    id as order_id,
    customer_id,
    store_id,
    lower(status) as status,
    is_test as is_test_order,
    created_at as ordered_at,
    {{ day_of('created_at') }} as order_date
from {{ source('shop', 'orders') }}
