"""Reading DuckDB's catalog."""

from collections.abc import Sequence

from catalog.warehouses.described import DescribedColumn, DescribedKey, DescribedTable
from catalog.warehouses.duckdb.profile import literal
from catalog.warehouses.session import Session
from catalog.warehouses.sql_text import query_of


def within(database: str | None, schemas: Sequence[str]) -> str:
    # Literals, since binding any parameter makes the driver import pandas.
    names = ", ".join(literal(schema.lower()) for schema in schemas)
    return f"lower(database_name) = {literal((database or '').lower())} and lower(schema_name) in ({names})"


def describe_schemas(
    session: Session, database: str | None, schemas: Sequence[str], definitions: bool
) -> list[DescribedTable]:
    where = within(database, schemas)
    listing = f"""
        select table_oid, database_name, schema_name, table_name, 'BASE TABLE', comment, estimated_size
        from duckdb_tables() where {where}
        union all
        select view_oid, database_name, schema_name, view_name, 'VIEW', comment, null
        from duckdb_views() where not internal and {where}"""
    tables = {
        oid: DescribedTable(database=db, schema=schema, name=name, type=kind, comment=comment, row_count=rows)
        for oid, db, schema, name, kind, comment, rows in session.query(listing).rows
    }
    columns = f"""
        select table_oid, column_name, data_type, comment, is_nullable
        from duckdb_columns() where not internal and {where} order by table_oid, column_index"""
    for oid, *column in session.query(columns).rows:
        tables[oid].columns.append(DescribedColumn(*column))
    keys = f"""
        select table_oid, replace(lower(constraint_type), ' ', '_'), constraint_column_names,
            schema_name, referenced_table, referenced_column_names
        from duckdb_constraints() where constraint_type in ('PRIMARY KEY', 'UNIQUE', 'FOREIGN KEY') and {where}"""
    for oid, *key in session.query(keys).rows:
        tables[oid].keys.append(DescribedKey(*key))
    views = f"select view_oid, sql from duckdb_views() where not internal and {where}"
    for oid, statement in session.query(views).rows if definitions else ():
        tables[oid].definition = query_of(statement)
    return list(tables.values())
