with priced as (
    select
        items.order_item_id,
        items.order_id,
        items.product_id,
        items.quantity,
        items.discount_percent,
        items.quantity * items.unit_price as gross_amount,
        items.quantity * products.unit_cost as cost_of_goods
    from {{ ref('stg_order_items') }} items
    inner join {{ ref('stg_products') }} products on items.product_id = products.product_id
),

discounted as (
    select
        priced.*,
        {{ rounded('gross_amount * discount_percent / 100', 2) }} as discount_amount
    from priced
)

select
    order_item_id,
    order_id,
    product_id,
    quantity,
    gross_amount,
    discount_amount,
    gross_amount - discount_amount as line_total,
    cost_of_goods
from discounted
