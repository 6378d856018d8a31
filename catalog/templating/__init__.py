"""dbt's Jinja: the environment, the context, macros and their dispatch."""
