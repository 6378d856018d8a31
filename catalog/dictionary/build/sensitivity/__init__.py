"""Sensitive tags, from the YAML that declares them to every column that holds the value."""
