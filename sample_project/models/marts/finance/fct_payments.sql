{{
    config(
        materialized='incremental',
        unique_key='payment_id',
        on_schema_change='append_new_columns'
    )
}}

select
    payment_id,
    order_id,
    payment_method,
    payment_status,
    amount,
    processed_at
from {{ ref('stg_payments') }}
{% if is_incremental() %}
-- The processor can amend a payment for three days.
where processed_at >= (
    select {{ dbt.dateadd('day', -3, 'max(loaded.processed_at)') }} from {{ this }} loaded
)
{% endif %}
