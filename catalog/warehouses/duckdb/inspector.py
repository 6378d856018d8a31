"""Reading DuckDB's catalog."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from catalog.errors import WarehouseError
from catalog.warehouses.core.column import Column
from catalog.warehouses.core.descriptions import DescribedColumn, DescribedKey, DescribedTable, Description
from catalog.warehouses.core.inspector import Inspector
from catalog.warehouses.core.relation import Relation
from catalog.warehouses.core.session import Session
from catalog.warehouses.core.sql_text import query_of
from catalog.warehouses.duckdb.profile import DuckDBCredentials, literal

_COUNTED_AT_ONCE = 50


def within(database: str | None, schemas: Sequence[str]) -> str:
    # Literals, since binding any parameter makes the driver import pandas.
    names = ", ".join(literal(schema.lower()) for schema in schemas)
    return f"lower(database_name) = {literal((database or '').lower())} and lower(schema_name) in ({names})"


def describe_schemas(
    session: Session, database: str | None, schemas: Sequence[str], definitions: bool, threads: int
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
    _count_rows(session, database, [table for table in tables.values() if table.row_count], threads)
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


def _count_rows(session: Session, database: str | None, tables: list[DescribedTable], threads: int) -> None:
    """`estimated_size` includes deleted rows. Counting is cheap in DuckDB's own files, but not in attached servers."""
    named = f"lower(database_name) = {literal((database or '').lower())}"
    if not session.query(f"select 1 from duckdb_databases() where {named} and type = 'duckdb'").rows:
        return

    def count(start: int) -> None:
        counts = []
        for index, table in enumerate(tables[start : start + _COUNTED_AT_ONCE], start):
            name = ".".join(
                Relation.quoted(part or "") for part in (table.database, table.schema, table.name)
            )
            counts.append(f"select {index}, count(*) from {name}")
        for index, rows in session.query(" union all ".join(counts)).rows:
            tables[index].row_count = rows

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(count, range(0, len(tables), _COUNTED_AT_ONCE)))


class DuckDBInspector(Inspector):
    credentials: DuckDBCredentials

    def list_schemas(self, database: str | None) -> list[str]:
        name = literal((database or self.credentials.database or "").strip('"').lower())
        sql = f"select schema_name from duckdb_schemas() where lower(database_name) = {name}"
        return [schema for (schema,) in self.session.query(sql).rows]

    def list_relations_without_caching(self, schema_relation: Relation) -> list[Relation]:
        database = schema_relation.database or self.credentials.database
        where = within(database, [schema_relation.schema or ""])
        sql = f"""
            select database_name, schema_name, table_name, 'table' from duckdb_tables() where {where}
            union all
            select database_name, schema_name, view_name, 'view' from duckdb_views() where not internal and {where}"""
        return [self.traits.relation_class.create(*row) for row in self.session.query(sql).rows]

    def describe_schemas(
        self, database: str | None, schemas: Sequence[str], *, definitions: bool = False, threads: int = 1
    ) -> Description:
        database = database or self.credentials.database
        return Description(describe_schemas(self.session, database, schemas, definitions, threads))

    def get_columns_in_relation(self, relation: Relation) -> list[Column]:
        named = relation.render() if isinstance(relation, Relation) else relation
        try:
            return self.get_column_schema_from_query(f"select * from {named}")
        except WarehouseError as error:
            if error.message.startswith("Catalog Error"):  # it doesn't exist, which aborts no transaction
                return []
            raise

    def get_column_schema_from_query(self, sql: str) -> list[Column]:
        rows = self.session.query(f"describe (\n{sql}\n)").rows
        return [self.traits.column_class(name, kind) for name, kind, *_ in rows]
