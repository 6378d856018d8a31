"""The lineage graph and the entity-relationship view: their pages, and the data that static/graph/ draws."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from catalog.dictionary.entries import Entries, Entry, Relationship
from catalog.dictionary.wording import describe_relationship
from catalog.portal.addresses import SiteFile, packed_shard
from catalog.portal.pages.renderer import Renderer


class _Traits(Struct, frozen=True, omit_defaults=True):
    """Fields that many nodes have in common. Each combination is written once, to keep the shard small."""

    kind: str
    package: str
    folder: str
    namespace: tuple[str, ...]  # the fqn without its last part
    layer: str
    stage: str
    health: str  # its own status, or "upstream" if the only trouble is above it
    tags: tuple[str, ...]
    materialized: str | None = None
    group: str | None = None
    color: str | None = None
    hidden: bool = False
    project: str = ""


class _Node(Struct, array_like=True, gc=False):
    id: str
    name: str
    label: str
    file: str
    leaf: str  # the last part of the fqn
    columns: int
    traits: int  # a position among the traits
    parents: list[int]  # positions among the nodes


class _Link(Struct, gc=False):
    """A relationship, from the table that holds the foreign key."""

    table: str
    columns: list[str]
    to: str
    to_columns: list[str]
    origin: str
    ends: tuple[str, str]  # at `to`, and at `table`
    state: str
    description: str


class _KeyColumn(Struct, gc=False):
    name: str
    type: str
    keys: tuple[str, ...]


def graph_files(renderer: Renderer) -> Iterator[SiteFile]:
    dictionary = renderer.dictionary
    entries = {id_: entry for id_, entry in dictionary.entries.items() if entry.is_node}
    traits, nodes = _nodes(entries)
    links = [_link(entry, each) for entry in entries.values() for each in entry.relationships]
    project = {"name": dictionary.project, "layers": dictionary.layers, "traits": traits, "nodes": nodes}
    yield packed_shard("graph/project", project)
    yield packed_shard("graph/relationships", {"links": links, "keys": _key_columns(links, entries)})
    yield renderer.page("graph.html", "graph.html")
    yield renderer.page("erd.html", "erd.html")


def _nodes(entries: Entries) -> tuple[list[_Traits], list[_Node]]:
    positions = {id_: position for position, id_ in enumerate(entries)}
    known: dict[_Traits, int] = {}
    nodes = []
    for entry in entries.values():
        folder, _, file = entry.path.rpartition("/")
        traits = known.setdefault(_traits(entry, folder), len(known))
        parents = [positions[parent] for parent in entry.parents]
        leaf = entry.fqn[-1] if entry.fqn else entry.name
        nodes.append(
            _Node(entry.id, entry.name, entry.label, file, leaf, entry.column_count, traits, parents)
        )
    return list(known), nodes


def _traits(entry: Entry, folder: str) -> _Traits:
    health = entry.health
    return _Traits(
        kind=entry.kind,
        package=entry.package,
        folder=folder,
        namespace=tuple(entry.fqn[:-1]),
        layer=entry.layer,
        stage=entry.stage,
        health="upstream" if health.upstream_count and not health.alerts else health.status,
        tags=tuple(entry.tags),
        materialized=entry.materialized,
        group=entry.group,
        color=entry.color,
        hidden=entry.hidden,
        project=entry.project,
    )


def _link(entry: Entry, relationship: Relationship) -> _Link:
    return _Link(
        table=entry.id,
        columns=relationship.columns,
        to=relationship.to,
        to_columns=relationship.to_columns,
        origin=relationship.origin,
        ends=(relationship.to_end, "one" if relationship.is_unique else "many"),
        state=relationship.state,
        description=describe_relationship(relationship),
    )


def _key_columns(links: list[_Link], entries: Entries) -> dict[str, list[_KeyColumn]]:
    """The columns that a table shows while its card is closed."""
    linked: dict[str, set[str]] = defaultdict(set)
    for link in links:
        linked[link.table].update(link.columns)
        linked[link.to].update(link.to_columns)
    return {
        id_: [
            _KeyColumn(column.name, column.type, column.keys)
            for column in entries[id_].columns
            if column.name in names or "primary" in column.keys
        ]
        for id_, names in linked.items()
    }
