"""Asking the warehouse what it holds for each node and source."""

from collections.abc import Iterable, Sequence

from catalog.artifacts.catalog import Catalog, CatalogColumn, CatalogTable, Statistic, TableMetadata
from catalog.artifacts.nodes import Source, Tabular
from catalog.artifacts.warehouse import Key, RelationFacts, WarehouseFacts
from catalog.errors import WarehouseError
from catalog.project.workspace import Workspace
from catalog.warehouses import Warehouse
from catalog.warehouses.described import DescribedTable
from catalog.warehouses.relation import Policy
from catalog.warehouses.relation_cache import Key as Name


def introspect(workspace: Workspace, nodes: Iterable[Tabular]) -> tuple[Catalog, WarehouseFacts]:
    warehouse = workspace.warehouse
    catalog, facts = Catalog(), WarehouseFacts()
    wanted: dict[Name, list[Tabular]] = {}
    for node in nodes:
        wanted.setdefault(warehouse.key(warehouse.relation_for(node)), []).append(node)
    schemas: dict[str, dict[str, None]] = {}
    for database, schema, _ in wanted:
        schemas.setdefault(database, {})[schema] = None

    def nodes_named(database: str | None, schema: str | None, name: str | None) -> list[Tabular]:
        return wanted.get(warehouse.key(warehouse.relation_class(database, schema, name, None, Policy())), [])

    for database, names in schemas.items():
        for table in _describe(warehouse, database or None, list(names), catalog):
            keys = []
            for key in table.keys:
                targets = nodes_named(table.database, key.to_schema, key.to_table)
                keys.append(
                    Key(key.type, key.columns, targets[0].unique_id if targets else None, key.to_columns)
                )
            not_null = [column.name for column in table.columns if not column.nullable]
            for node in nodes_named(table.database, table.schema, table.name):
                section = catalog.sources if isinstance(node, Source) else catalog.nodes
                section[node.unique_id] = _catalog_table(table, node.unique_id)
                if keys or not_null:
                    facts.relations[node.unique_id] = RelationFacts(keys, not_null)
    catalog.metadata = workspace.metadata("catalog", 1)
    return catalog, facts


def _describe(
    warehouse: Warehouse, database: str | None, schemas: Sequence[str], catalog: Catalog
) -> list[DescribedTable]:
    """All the schemas at once; failing that one by one, so that an unreadable one costs nothing else."""
    try:
        return warehouse.describe_schemas(database, schemas).tables
    except WarehouseError as error:
        if len(schemas) > 1:
            return [
                table for schema in schemas for table in _describe(warehouse, database, [schema], catalog)
            ]
        catalog.errors = [*(catalog.errors or ()), f"the schema {schemas[0]} can't be read: {error}"]
        return []


def _catalog_table(table: DescribedTable, unique_id: str) -> CatalogTable:
    measures = (("row_count", "Row Count", table.row_count), ("bytes", "Approximate Size", table.bytes))
    stats = {id_: Statistic(id_, label, value) for id_, label, value in measures if value is not None}
    stats["has_stats"] = Statistic("has_stats", "Has Stats?", bool(stats), include=False)
    return CatalogTable(
        TableMetadata(table.type, table.schema, table.name, table.database, table.comment, table.owner),
        {c.name: CatalogColumn(c.type, index, c.name, c.comment) for index, c in enumerate(table.columns, 1)},
        stats,
        unique_id,
    )
