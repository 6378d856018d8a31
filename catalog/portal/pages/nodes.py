"""Each node's page, and the shard from which the browser walks its lineage."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from msgspec.structs import replace

from catalog.cache import content_key
from catalog.dictionary.entries import Details, Dictionary, Entry, Health, Joining
from catalog.dictionary.questions.sample_query import sample_query
from catalog.portal.addresses import AnyFile, SiteFile, node_path, packed_shard, safe_name
from catalog.portal.output.last_site import LastSite
from catalog.portal.pages.listings import Listings
from catalog.portal.pages.renderer import Renderer
from catalog.portal.workshop import Workshop
from catalog.repository import Repository

_FIRST = 50
# The fields of an entry that no script reads, with their defaults, which a shard leaves out.
_UNREAD: dict[str, Any] = {
    "details": Details(),
    **dict.fromkeys(("package", "path"), ""),
    **dict.fromkeys(("database", "schema", "bytes"), None),
    **dict.fromkeys(("is_built", "all_columns_known"), False),
    **{name: [] for name in ("fqn", "synonyms", "primary_key", "relationships")},
}


def surroundings_key(renderer: Renderer) -> bytes:
    """All that a node's page depends on besides entries."""
    dictionary = renderer.dictionary
    kinds = [(name, each.package, each.adapter) for name, each in dictionary.projects.items()]
    return content_key(renderer.fingerprint(), dictionary.project, dictionary.adapter, kinds)


def node_files(
    renderer: Renderer, last: LastSite, workshop: Workshop, surroundings: bytes
) -> tuple[Iterator[AnyFile], Iterator[AnyFile]]:
    """Each node's shard and page, in two groups: a few changed nodes, for `--watch` to show early, and the rest."""
    entries = renderer.dictionary.entries
    ids = [id_ for id_, entry in entries.items() if entry.kind != "term"]
    changed = list(filter(last.is_changed, ids))[:_FIRST]
    outlines = last.keys_of(_outline)

    def key_of(id_: str, shown: list[str]) -> bytes:
        return content_key(surroundings, last.keys[id_], shown, list(map(outlines.get, shown)))

    def files(ids: Iterable[str]) -> Iterator[AnyFile]:
        stale = []
        for id_ in ids:
            shown = last.shown.get(surroundings + last.keys[id_])
            # The page of a metric or the like quotes other nodes' columns, which outlines lack.
            if shown is not None and not entries[id_].reads and (kept := last.get(key_of(id_, shown))):
                yield from kept
            else:
                stale.append(id_)
        parts = [partial(_own_files, id_) for id_ in stale]
        for id_, made in zip(stale, workshop.make(parts, (entries[id_] for id_ in stale)), strict=True):
            last.shown.put(surroundings + last.keys[id_], made.shown)
            yield from last.noting(key_of(id_, made.shown), made.files)

    first = set(changed)
    return files(changed), files(id_ for id_ in ids if id_ not in first)


def _own_files(id_: str, renderer: Renderer) -> list[SiteFile]:
    entry = renderer.dictionary.entries[id_]
    page = _node_page(entry, renderer)
    return [page] if entry.kind == "macro" else [_entry_shard(entry), page]


def _node_page(entry: Entry, renderer: Renderer) -> SiteFile:
    dictionary = renderer.dictionary
    source_link, edit_link = None, None
    if renderer.repository and entry.kind != "relation":  # which is only in the warehouse
        source_link, edit_link = _repository_links(entry, dictionary.project, renderer.repository)
    return renderer.page(
        node_path(entry.id),
        "hidden_node.html" if entry.hidden else "node.html",
        entry=entry,
        details=entry.details,
        folder=dictionary.folder_of(entry),
        schema=Listings.schema_of(entry),
        query=sample_query(entry, dictionary.adapter_of(entry)),
        source_link=source_link,
        edit_link=edit_link,
    )


def _repository_links(entry: Entry, project: str, repository: Repository) -> tuple[str | None, str | None]:
    """To read its file, and to edit its description. A package's files aren't in the project's repository."""
    own = entry.path if entry.package == project else ""
    package, _, properties = entry.details.properties_file.partition("://")
    described_in = properties.replace("\\", "/") if package == project else own
    return (
        repository.source_link(own) if own else None,
        repository.edit_link(described_in) if described_in else None,
    )


def _entry_shard(entry: Entry) -> SiteFile:
    """What `Catalog.lineage.entry(id)` loads in the browser."""
    shown = replace(entry, joining=Joining(links=entry.joining.links), **_UNREAD)
    return packed_shard(f"entries/{safe_name(entry.id)}", shown)


def _outline(entry: Entry) -> Entry:
    """The part of an entry that other nodes' pages may show."""
    # Other pages show only whether it has alerts, and their level.
    health = Health(entry.health.status if entry.health.alerts else "unknown")
    edges: dict[str, Any] = {
        name: []
        for name in (
            "parents",
            "children",
            "columns",
            "clauses",
            "inputs",
            "tests",
            "relationships",
            "primary_key",
            "sensitive",
            "stops",
        )
    }
    return replace(
        entry,
        sql="",
        details=Details(),
        health=health,
        joining=Joining(),
        rows=None,
        bytes=None,
        usage=None,
        **edges,
    )


def old_links_shard(dictionary: Dictionary) -> SiteFile:
    """The ids that a link from dbt's own site may name. A test is on the page of what it checks."""
    tests = {
        test.id: id_ for id_, entry in dictionary.entries.items() for test in entry.tests if not test.about
    }
    return packed_shard("old_links", {"nodes": list(dictionary.entries), "tests": tests})
