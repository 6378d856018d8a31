select
    id as customer_id,
    lower(email) as email,
    state,
    signup_channel,
    marketing_opt_in as has_opted_in,
    created_at as signed_up_at
from {{ source('shop', 'customers') }}
