"""dbt's built-in macros, under its names and signatures. They are Python, so they cost nothing to compile."""
