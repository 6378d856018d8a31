"""OceanBase in MySQL mode, through PyMySQL."""

from catalog.warehouses.oceanbase.warehouse import OceanBase

__all__ = ["OceanBase"]
