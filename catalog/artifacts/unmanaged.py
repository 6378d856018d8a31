"""Relations that no model manages, as nodes, so that whatever explains a project explains them too."""

from msgspec.structs import replace

from catalog.artifacts.catalog import Catalog
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.nodes import Node
from catalog.artifacts.warehouse import Unmanaged, WarehouseFacts


def with_unmanaged(manifest: Manifest, catalog: Catalog, facts: WarehouseFacts) -> tuple[Manifest, Catalog]:
    """Copies for use in memory: dbt's formats have no such kind of node."""
    package = manifest.metadata.project_name or ""
    nodes = {id_: _node(id_, relation, package) for id_, relation in facts.unmanaged.items()}
    tables = {id_: relation.table for id_, relation in facts.unmanaged.items()}
    return replace(manifest, nodes=manifest.nodes | nodes), replace(catalog, nodes=catalog.nodes | tables)


def _node(unique_id: str, relation: Unmanaged, package: str) -> Node:
    place = relation.table.metadata
    return Node(
        unique_id=unique_id,
        resource_type="relation",
        name=f"{place.schema}.{place.name}",
        package_name=package,
        path=f"{place.schema}/{place.name}",  # its schema is its folder, and so its layer
        fqn=[package, place.schema, place.name],
        database=place.database,
        schema=place.schema,
        alias=place.name,
        relation_name=relation.relation_name,
        config={"materialized": place.type.lower().removeprefix("base ").replace(" ", "_")},
        compiled_code=relation.definition,
    )
