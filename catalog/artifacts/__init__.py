"""Typed records for dbt's artifacts and ours: the only thing that the two halves of Catalog share."""
