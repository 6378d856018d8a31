"""`warehouse.json`: what introspection finds that `catalog.json` has no room for."""

from catalog.artifacts.metadata import Record


class Key(Record):
    type: str  # primary_key, unique or foreign_key
    columns: list[str]
    to: str | None = None  # the unique id of the relation that a foreign key points at
    to_columns: list[str] = []


class RelationFacts(Record):
    keys: list[Key] = []
    not_null: list[str] = []


class WarehouseFacts(Record, kw_only=True):
    warehouse_schema_version: int = 1
    relations: dict[str, RelationFacts] = {}  # by unique id
