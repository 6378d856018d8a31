select
    products.product_id,
    products.sku,
    products.product_name,
    categories.category_name,
    categories.department,
    products.list_price,
    products.unit_cost,
    {{ ratio('(products.list_price - products.unit_cost)', 'products.list_price') }} as list_margin
from {{ ref('stg_products') }} products
inner join {{ ref('product_categories') }} categories on products.category_code = categories.category_code
