select
    stores.store_id,
    stores.store_name,
    stores.sales_channel,
    stores.city,
    stores.region,
    stores.opened_on,
    targets.monthly_target
from {{ ref('stores') }} stores
left join {{ ref('sales_targets') }} targets on stores.store_id = targets.store_id
