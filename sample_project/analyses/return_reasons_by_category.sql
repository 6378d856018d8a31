select
    products.category_name,
    items.return_reason,
    count(*) as returned_items,
    sum(items.refund_amount) as refunded
from {{ ref('fct_order_items') }} as items
inner join {{ ref('dim_products') }} as products on items.product_id = products.product_id
where items.return_reason is not null
group by products.category_name, items.return_reason
order by refunded desc
