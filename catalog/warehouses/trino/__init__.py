"""Trino, through its own Python client."""

from catalog.warehouses.trino.warehouse import Trino

__all__ = ["Trino"]
