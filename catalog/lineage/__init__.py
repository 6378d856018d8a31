"""Column lineage from SQL and the columns of its parents."""
