"""PostgreSQL, through psycopg 3."""

from catalog.warehouses.postgres.warehouse import Postgres

__all__ = ["Postgres"]
