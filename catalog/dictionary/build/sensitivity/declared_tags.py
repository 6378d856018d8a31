"""The sensitive tags that the project's YAML puts on each table, column and field, before any is followed."""

from collections.abc import Mapping

from catalog.artifacts.nodes import GraphNode, Tabular
from catalog.dictionary.build.labels import Labels, Vocabulary, stem
from catalog.dictionary.build.nodes import meta_of, tags_of
from catalog.dictionary.entries import ANY_COLUMN

Declared = dict[str, Labels]  # by a column's or field's name in YAML, or `ANY_COLUMN` for the whole table


def declared_tags(
    nodes: Mapping[str, GraphNode], vocabulary: Vocabulary, same_table: Mapping[str, list[str]]
) -> dict[str, Declared]:
    """By node id, for the nodes that give or deny any tag."""
    declared = {id_: found for id_, node in nodes.items() if (found := _declared(node, vocabulary))}
    return declared | _shared(declared, nodes, same_table)


def _declared(node: GraphNode, vocabulary: Vocabulary) -> Declared:
    if not isinstance(node, Tabular):
        return {}
    found = {
        column.name: vocabulary.read(tags_of(column), meta_of(column))
        for column in node.columns.values()
        if column.tags or column.meta or any(column.config.values())
    }
    tags, meta = tags_of(node), meta_of(node)
    if tags or meta:
        whole = vocabulary.read(tags, meta)
        # A table can't take off the tag of its folder or source, except by denying it.
        found[ANY_COLUMN] = whole._replace(tags=tuple(t for t in whole.tags if stem(t) not in whole.denied))
    return {name: labels for name, labels in found.items() if labels.tags or labels.denied}


def _shared(
    declared: dict[str, Declared], nodes: Mapping[str, GraphNode], same_table: Mapping[str, list[str]]
) -> dict[str, Declared]:
    """A source's tags hold in every project that has its table. A model's reach those sources by lineage."""
    shared: dict[str, Declared] = {}
    for id_, others in same_table.items():
        sources = (other for other in others if nodes[other].resource_type == "source")
        for name, labels in (each for other in sources for each in declared.get(other, {}).items()):
            found = shared.setdefault(id_, dict(declared.get(id_, {})))
            name = next((own for own in found if own.lower() == name.lower()), name)
            own = found.get(name, Labels())
            if added := [tag for tag in labels.tags if tag not in own.tags and not own.denied.get(stem(tag))]:
                found[name] = own._replace(tags=(*own.tags, *added))
    return shared
