SEGMENT = """
    case
        when order_count = 0 then 'prospect'
        when customer_lifetime_value >= 2000 then 'vip'
        when order_count >= 3 then 'regular'
        else 'occasional'
    end
"""


def model(dbt, session):
    dbt.config(materialized="table")

    reachable = dbt.ref("dim_customers").filter("has_opted_in and email is not null")
    return reachable.project(f"customer_id, email, customer_lifetime_value, {SEGMENT} as segment")
