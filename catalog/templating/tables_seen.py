"""Answering a template's questions about tables: from the warehouse, else from what a build would make.

What it was told is recorded, from which lineage tells whether to trust the SQL that it writes.
"""

from collections.abc import Callable
from typing import TypeVar

from catalog.masking.reads import current_reads
from catalog.masking.taint import has_secret, plain
from catalog.table_names import TableName, table_name
from catalog.warehouses import Warehouse
from catalog.warehouses.core.column import Column
from catalog.warehouses.core.offline import KnownColumns
from catalog.warehouses.core.relation import Relation

T = TypeVar("T")
_UNKNOWN_TYPE = "unknown"  # macros write casts to a column's type, which must still parse


def name_of(table: object) -> TableName | None:
    """Of a relation, or of text that starts with one's name."""
    if isinstance(table, Relation):
        return table_name(table.render())
    return table_name(plain(table)) if isinstance(table, str) and not has_secret(table) else None


def columns_of(warehouse: Warehouse, relation: Relation) -> list[Column]:
    reads, name = current_reads(), name_of(relation)
    names = [name] if name else []
    if columns := _ask(warehouse, lambda: _described(warehouse, relation)):
        reads.listed.update(names)
        return columns
    if not (known := warehouse.known and warehouse.known.columns_of(relation)):
        reads.missing.update(names)
        return []
    if not known.is_complete:
        reads.assumed.update(names)
    return _columns(warehouse, known)


def columns_of_query(warehouse: Warehouse, sql: str, header: str | None = None) -> list[Column]:
    if warehouse.known and warehouse.session.is_offline:
        current_reads().note_warehouse()
        return _columns(warehouse, warehouse.known.columns_of_query(plain(sql)))
    with warehouse.session.under_header(header):
        return warehouse.inspector.get_column_schema_from_query(sql)


def periods_offline(warehouse: Warehouse, sql: str) -> int | None:
    """The length of a date spine. None if the warehouse is there to be asked."""
    if not (warehouse.known and warehouse.session.is_offline):
        return None
    current_reads().note_warehouse()
    return warehouse.known.count_periods(sql)


def existing(warehouse: Warehouse, relation: Relation) -> Relation | None:
    found = _ask(warehouse, lambda: warehouse.relations.get(relation))
    if found is None and warehouse.known:
        found = warehouse.known.find(relation)
    if found is None and (name := name_of(relation)):
        current_reads().missing.add(name)
    return found


def named(warehouse: Warehouse, database: str | None, schema: str, identifier: str) -> Relation | None:
    found = _ask(warehouse, lambda: warehouse.inspector.get_relation(database, schema, identifier))
    if found is None and warehouse.known:
        wanted = warehouse.relation_class.create(database, schema, identifier, None, warehouse.names.quoting)
        found = warehouse.known.find(wanted)
    if found is None:
        current_reads().missing.add(tuple(str(part) for part in (database, schema, identifier) if part))
    return found


def _ask(warehouse: Warehouse, question: Callable[[], T]) -> T | None:
    """Offline there is no answer. These questions change nothing, so even a dry render may ask them."""
    current_reads().note_warehouse()
    if warehouse.session.is_offline:
        return None
    with warehouse.session.thread.changed(is_dry=False):
        return question()


def _described(warehouse: Warehouse, relation: Relation) -> list[Column]:
    describe = warehouse.inspector.get_columns_in_relation
    if warehouse.session.thread.is_withheld:  # it is refused, whatever was asked before
        return describe(relation)
    return warehouse.relations.columns(relation, describe)


def _columns(warehouse: Warehouse, known: KnownColumns) -> list[Column]:
    describe = warehouse.column_class.from_description
    return [describe(name, type_ or _UNKNOWN_TYPE) for name, type_ in known.columns]
