with acquired as (
    select
        signup_channel,
        count(*) as customer_count,
        sum(customer_lifetime_value) as lifetime_revenue
    from {{ ref('dim_customers') }}
    group by signup_channel
),

spent as (
    select channel, sum(spend) as ad_spend
    from {{ ref('stg_ad_spend') }}
    group by channel
)

select
    acquired.signup_channel,
    acquired.customer_count,
    acquired.lifetime_revenue,
    coalesce(spent.ad_spend, 0) as ad_spend,
    {{ ratio('spent.ad_spend', 'acquired.customer_count') }} as cost_per_customer,
    {{ ratio('acquired.lifetime_revenue', 'spent.ad_spend') }} as return_on_ad_spend
from acquired
left join spent on acquired.signup_channel = spent.channel
