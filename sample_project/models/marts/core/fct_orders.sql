with real_orders as (
    select order_id, customer_id, store_id, status, ordered_at, order_date
    from {{ ref('stg_orders') }}
    where {{ is_off('is_test_order') }}
)

select
    real_orders.order_id,
    real_orders.customer_id,
    real_orders.store_id,
    real_orders.status,
    real_orders.ordered_at,
    real_orders.order_date,
    row_number() over (
        partition by real_orders.customer_id order by real_orders.ordered_at
    ) as customer_order_number,
    totals.units,
    totals.gross_amount,
    totals.discount_amount,
    totals.gross_amount - totals.discount_amount as order_total,
    totals.refund_amount,
    totals.cost_of_goods,
    coalesce(payments.amount_paid, 0) as amount_paid,
    coalesce(payments.paid_by_gift_card, 0) as paid_by_gift_card
from real_orders
inner join {{ ref('int_order_totals') }} totals on real_orders.order_id = totals.order_id
left join {{ ref('int_order_payments') }} payments on real_orders.order_id = payments.order_id
