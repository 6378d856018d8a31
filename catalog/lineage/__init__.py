"""Column lineage from SQL and the columns of its parents. docs/architecture.md maps the modules."""
