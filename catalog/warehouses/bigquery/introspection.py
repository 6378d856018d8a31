"""Reading BigQuery's catalog: five queries for each dataset."""

import ast
import re
from collections.abc import Iterable, Iterator

import msgspec

from catalog.warehouses.described import DescribedTable
from catalog.warehouses.relation import Relation
from catalog.warehouses.system_views import Query, Row

_SHARD_DATE = r"(19|20)[0-9]{6}$"
_TYPES = {"CLONE": "BASE TABLE", "SNAPSHOT": "BASE TABLE", "EXTERNAL": "EXTERNAL TABLE"}


def queries(dataset: Relation, *, definitions: bool) -> list[Query]:
    view = dataset.information_schema
    tables = f"""
        select t.table_schema, t.table_name, t.table_type, o.option_value
        from {view("TABLES")} as t
        left join {view("TABLE_OPTIONS")} as o on o.table_name = t.table_name and o.option_name = 'description'"""
    # Of thousands of daily shards, only the latest has its columns read.
    latest = f"""
        select max(table_name) from {view("TABLES")}
        group by if(table_type = 'BASE TABLE', regexp_replace(table_name, r'{_SHARD_DATE}', '*'), table_name)"""
    columns = f"""
        select c.table_schema, c.table_name, f.field_path, f.data_type, f.description,
            c.is_nullable = 'YES' or f.field_path <> c.column_name or starts_with(f.data_type, 'ARRAY'),
            f.field_path <> c.column_name
        from {view("COLUMNS")} as c
        join {view("COLUMN_FIELD_PATHS")} as f on f.table_name = c.table_name and f.column_name = c.column_name
        where c.ordinal_position is not null and c.table_name in ({latest})
        order by c.table_name, c.ordinal_position, f.field_path"""
    # A foreign key refers to a primary key, whose columns can be put in order only if it is in this dataset.
    keys = f"""
        select k.table_schema, k.table_name, k.constraint_name,
            if(k.position_in_unique_constraint is null, 'primary_key', 'foreign_key'),
            k.column_name, u.table_schema, u.table_name, p.column_name
        from {view("KEY_COLUMN_USAGE")} as k
        left join (
            select distinct constraint_name, table_schema, table_name from {view("CONSTRAINT_COLUMN_USAGE")}
        ) as u on u.constraint_name = k.constraint_name and k.position_in_unique_constraint is not null
        left join {view("KEY_COLUMN_USAGE")} as p on p.table_schema = u.table_schema and p.table_name = u.table_name
            and p.position_in_unique_constraint is null and p.ordinal_position = k.position_in_unique_constraint
        order by k.constraint_name, k.ordinal_position"""
    statistics = (
        f"select dataset_id, table_id, row_count, size_bytes from {view('__TABLES__')} where type = 1"
    )
    texts = f"select table_schema, table_name, view_definition from {view('VIEWS')}"
    return [
        Query("tables", tables, reshape=_table),
        Query("columns", columns),
        Query("keys", keys, "keys"),
        Query("statistics", statistics, "row counts and sizes"),
        *[Query("definitions", texts, "view definitions")] * definitions,
    ]


def _table(row: Row) -> list[Row]:
    """An option's value is a string literal, whose escapes are Python's too."""
    schema, name, kind, literal = row
    return [(schema, name, _TYPES.get(kind, kind), literal and ast.literal_eval(literal), None)]


def with_shards_gathered(tables: Iterable[DescribedTable]) -> Iterator[DescribedTable]:
    """`events_20240101` and its kin become `events_*`, which is how a source names them."""
    families: dict[tuple[str, str], list[DescribedTable]] = {}
    for table in tables:
        name = re.sub(_SHARD_DATE, "*", table.name) if table.type == "BASE TABLE" else table.name
        families.setdefault((table.schema, name), []).append(table)
    for (_, name), shards in families.items():
        latest = max(shards, key=lambda shard: shard.name)
        if len(shards) == 1:
            yield latest
        if name != latest.name:
            rows, size = (_total(getattr(s, measure) for s in shards) for measure in ("row_count", "bytes"))
            yield msgspec.structs.replace(latest, name=name, row_count=rows, bytes=size)


def _total(counts: Iterable[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None
