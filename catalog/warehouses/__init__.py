"""One module per warehouse: connect, name things, DDL, introspect."""
