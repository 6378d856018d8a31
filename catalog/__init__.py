"""Catalog runs a dbt project unchanged and publishes it as a documentation and lineage portal."""

__version__ = "0.1.0"
