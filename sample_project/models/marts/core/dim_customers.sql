select
    customers.customer_id,
    customers.email,
    customers.state,
    customers.signup_channel,
    customers.has_opted_in,
    customers.signed_up_at,
    history.first_order_date,
    history.latest_order_date,
    coalesce(history.order_count, 0) as order_count,
    coalesce(history.total_spent, 0) as customer_lifetime_value
from {{ ref('stg_customers') }} customers
left join {{ ref('int_customer_orders') }} history on customers.customer_id = history.customer_id
