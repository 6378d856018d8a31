"""BigQuery, through Google's client library."""

from catalog.warehouses.bigquery.warehouse import BigQuery

__all__ = ["BigQuery"]
