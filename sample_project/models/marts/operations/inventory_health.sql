with stock as (
    select
        counts.store_id,
        counts.product_id,
        counts.counted_on,
        counts.units_on_hand,
        coalesce(sales.units_sold_90d, 0) as units_sold_90d,
        {{ ratio('90 * counts.units_on_hand', 'sales.units_sold_90d') }} as days_of_cover
    from {{ ref('stg_stock_counts') }} counts
    left join {{ ref('int_recent_product_sales') }} sales
        on counts.store_id = sales.store_id and counts.product_id = sales.product_id
)

select
    stock.store_id,
    stock.product_id,
    products.product_name,
    stock.counted_on,
    stock.units_on_hand,
    stock.units_on_hand * products.unit_cost as stock_value,
    stock.units_sold_90d,
    stock.days_of_cover,
    case
        when stock.units_on_hand = 0 then 'out_of_stock'
        when stock.days_of_cover <= {{ var('low_stock_days') }} then 'low'
        else 'enough'
    end as stock_status
from stock
inner join {{ ref('dim_products') }} products on stock.product_id = products.product_id
