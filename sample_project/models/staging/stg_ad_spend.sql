select
    id as ad_spend_id,
    spend_date,
    channel,
    {{ cents_to_dollars('spend_cents') }} as spend,
    clicks
from {{ source('advertising', 'ad_spend') }}
