"""Column lineage from SQL and the columns of its parents. docs/lineage.md maps the modules."""
