"""DuckDB, in this process."""

from catalog.warehouses.duckdb.warehouse import DuckDB

__all__ = ["DuckDB"]
