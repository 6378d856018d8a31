{{ config(materialized='ephemeral') }}

select
    order_id,
    {%- for method in ['card', 'wallet', 'gift_card'] %}
    sum(case when payment_method = '{{ method }}' then amount else 0 end) as paid_by_{{ method }},
    {%- endfor %}
    sum(amount) as amount_paid
from {{ ref('stg_payments') }}
where payment_status = 'captured'
group by order_id
