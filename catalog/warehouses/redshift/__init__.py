"""Amazon Redshift, provisioned and Serverless, through redshift_connector."""

from catalog.warehouses.redshift.warehouse import Redshift

__all__ = ["Redshift"]
