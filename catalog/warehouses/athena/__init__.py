"""Amazon Athena, through boto3."""

from catalog.warehouses.athena.warehouse import Athena

__all__ = ["Athena"]
