"""Oracle Database and Autonomous Data Warehouse, through python-oracledb."""

from catalog.warehouses.oracle.warehouse import Oracle

__all__ = ["Oracle"]
