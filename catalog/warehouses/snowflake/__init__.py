"""Snowflake, through its Python connector."""

from catalog.warehouses.snowflake.warehouse import Snowflake

__all__ = ["Snowflake"]
