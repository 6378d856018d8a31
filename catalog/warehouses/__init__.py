"""One module per warehouse: connect, name things, DDL, introspect."""

import pkgutil

from catalog.errors import CatalogError, did_you_mean
from catalog.warehouses.core.available import available
from catalog.warehouses.core.warehouse import Warehouse

__all__ = ["Warehouse", "available", "warehouse_class"]

ENTRY_POINT_GROUP = "catalog.warehouses"
BUILT_IN = {
    "duckdb": "catalog.warehouses.duckdb:DuckDB",
    "postgres": "catalog.warehouses.postgres:Postgres",
    "redshift": "catalog.warehouses.redshift:Redshift",
    "oracle": "catalog.warehouses.oracle:Oracle",
    "obmysql": "catalog.warehouses.oceanbase:OceanBase",
    "oceanbase_mysql": "catalog.warehouses.oceanbase:OceanBase",
    "spark": "catalog.warehouses.spark:Spark",
    "trino": "catalog.warehouses.trino:Trino",
    "athena": "catalog.warehouses.athena:Athena",
    "snowflake": "catalog.warehouses.snowflake:Snowflake",
    "bigquery": "catalog.warehouses.bigquery:BigQuery",
}
# Profile types that we lack, with advice on which to use instead.
_INSTEAD = {
    "glue": (
        "Catalog doesn't drive Glue's interactive sessions, which a profile of `type: glue` asks for. "
        "Run it inside a Glue job with `type: spark` and `method: session`, "
        "or reach the same tables with `type: athena`."
    )
}


def warehouse_class(profile_type: str) -> type[Warehouse]:
    """The class for a profile's `type`: one of ours, or one that an installed package registers."""
    known = BUILT_IN
    if profile_type not in known:
        from importlib.metadata import entry_points

        known = {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)} | BUILT_IN
    if profile_type not in known:
        refusal = _INSTEAD.get(profile_type) or (
            f"Catalog can't connect to a warehouse of type '{profile_type}'.{did_you_mean(profile_type, known)} "
            f"It knows {', '.join(sorted(known))}."
        )
        raise CatalogError(
            f"{refusal} Or keep dbt, and give its artifacts to `catalog docs generate --artifacts DIR`."
        )
    found: type[Warehouse] = pkgutil.resolve_name(known[profile_type])
    return found
