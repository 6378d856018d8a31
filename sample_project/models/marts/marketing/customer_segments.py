import duckdb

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

    customers = dbt.ref("dim_customers")
    if hasattr(customers, "toPandas"):  # Spark's own kind of frame
        customers = customers.toPandas()
    if not isinstance(customers, duckdb.DuckDBPyRelation):  # other warehouses give a pandas frame
        customers = duckdb.connect().from_df(customers)
    reachable = customers.filter("has_opted_in and email is not null")
    return reachable.project(f"customer_id, email, customer_lifetime_value, {SEGMENT} as segment")
