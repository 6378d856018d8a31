"""The description that each column would inherit, as its origin's file spells it."""

import re
from collections.abc import Callable, Iterator, Mapping

from msgspec.structs import replace

from catalog.artifacts.catalog import Catalog, CatalogTable
from catalog.artifacts.lineage import ColumnRef
from catalog.artifacts.nodes import DocumentedColumn, Node, Tabular
from catalog.artifacts.reader import Artifacts
from catalog.dictionary.build.columns import Columns
from catalog.dictionary.entries import Entries, Entry, EntryColumn
from catalog.scaffolding.markers import WAREHOUSE, is_from_warehouse, marked, written_by_us
from catalog.scaffolding.properties import Properties
from catalog.scaffolding.style import Commented

_JINJA_START = re.compile(r"\{(?=[{%#])")
_DOC_OF_ONE_NAME = re.compile(r"""\bdoc\(\s*(?=(['"])\w+\1\s*\))""")


def copied_from(column: EntryColumn) -> ColumnRef | None:
    """Where its description was written, if it holds for this column just as it is."""
    return None if column.derivation else column.inherited_from


def as_literal(text: str) -> str:
    """dbt renders what a property file says, so a warehouse's `{{` must not start Jinja."""
    return _JINJA_START.sub("{{ '{' }}", text)


def authors_text_only(artifacts: Artifacts, properties: Properties, own: list[Tabular]) -> Artifacts:
    """Without the descriptions that we wrote and the comments that `persist_docs` wrote, so both are inherited anew."""
    manifest, catalog = artifacts.manifest, artifacts.catalog
    nodes, sources = dict(manifest.nodes), dict(manifest.sources)
    for table in own:
        id_, ours = table.unique_id, set(_our_columns(properties, table))
        if id_ in nodes:
            nodes[id_] = replace(nodes[id_], columns=_undescribed(nodes[id_], ours))
        elif id_ in catalog.sources:  # offline, a copy of the warehouse's comment stands for it
            sources[id_] = replace(sources[id_], columns=_undescribed(sources[id_], ours))
            if (listing := properties.listing(table)) and written_by_us(listing.document, listing.owner):
                sources[id_].description = ""
    built = {_place(table) for id_, table in catalog.nodes.items() if not id_.startswith("relation.")}

    def cleared(tables: dict[str, CatalogTable]) -> dict[str, CatalogTable]:
        return {id_: _uncommented(each) if _place(each) in built else each for id_, each in tables.items()}

    return replace(
        artifacts,
        manifest=replace(manifest, nodes=nodes, sources=sources),
        catalog=replace(catalog, nodes=cleared(catalog.nodes), sources=cleared(catalog.sources)),
    )


def lasting_comments(catalog: Catalog, own: list[Tabular]) -> dict[tuple[str, str], str]:
    """By table and column: comments that outlive a build, until `persist_docs` finds their column listed."""
    return {
        (table.unique_id, column.name): column.comment
        for table in own
        if isinstance(table, Node) and table.unique_id in catalog.nodes
        if table.config.get("materialized") in ("incremental", "snapshot")
        if (table.config.get("persist_docs") or {}).get("columns")
        for column in catalog.nodes[table.unique_id].columns.values()
        if column.comment
    }


def _our_columns(properties: Properties, table: Tabular) -> Iterator[str]:
    if listing := properties.listing(table):
        yield from (name for name, each in listing.columns.items() if written_by_us(listing.document, each))


def _undescribed(table: Tabular, names: set[str]) -> dict[str, DocumentedColumn]:
    return {name: replace(c, description="") if name in names else c for name, c in table.columns.items()}


def _place(table: CatalogTable) -> tuple[str | None, ...]:
    return table.metadata.database, table.metadata.schema, table.metadata.name


def _uncommented(table: CatalogTable) -> CatalogTable:
    columns = {name: replace(column, comment=None) for name, column in table.columns.items()}
    return replace(table, columns=columns, metadata=replace(table.metadata, comment=None))


class Descriptions:
    def __init__(
        self,
        entries: Entries,
        tables: Mapping[str, Tabular],
        properties: Properties,
        is_private: Callable[[str], bool],
    ) -> None:
        """`tables` are as parsed, with nothing masked."""
        self._entries, self._tables, self._properties = entries, tables, properties
        self._is_private = is_private
        self._columns = {id_: Columns(entry) for id_, entry in entries.items()}
        # The tables that are traced to their sources, and those whose sources' comments were all read.
        self._traced, self._surveyed = set[str](), set[str]()
        for id_, entry in entries.items():  # parents come first
            is_whole = entry.kind in ("source", "seed", "relation") or entry.lineage == "complete"
            if is_whole and self._traced.issuperset(entry.parents):
                self._traced.add(id_)
            if (entry.is_built or entry.kind != "source") and self._surveyed.issuperset(entry.parents):
                self._surveyed.add(id_)

    def of(self, column: EntryColumn) -> Commented | None:
        origin = copied_from(column)
        if origin is None or origin.node is None:
            return self.of_comment(column.description) if _has_own_comment(column) else None
        label = f"{self._entries[origin.node].name}.{origin.column}"
        if any(map(self._is_private, label.split("."))):
            label = "upstream"
        if column.from_comment:
            return self.of_comment(column.description, label)
        return self._as_written(origin.node, origin.column, label)

    def of_comment(self, comment: str, column: str = "") -> Commented | None:
        if self._is_private(comment) or not comment.strip():
            return None
        return marked(as_literal(comment.strip()), WAREHOUSE, column)

    def has_lost_origin(self, entry: Entry, column: EntryColumn, ours: Commented) -> bool:
        """Whether there surely is nothing to inherit any more, as opposed to nothing that can be seen today."""
        if column.drift == "missing" or copied_from(column) or _has_own_comment(column):
            return False
        return entry.id in self._traced and (entry.id in self._surveyed or not is_from_warehouse(ours))

    def _as_written(self, id_: str, column: str, label: str) -> Commented | None:
        """Unrendered, so a `doc()` or an `env_var()` stays a call. It must give the same text in its new place."""
        table, columns = self._tables.get(id_), self._columns[id_]
        listing = self._properties.listing(table) if table else None
        if table is None or listing is None:
            return None
        for name, mapping in listing.columns.items():
            text = mapping.text_of("description").strip()
            if columns.find(name) is not columns.find(column) or not text or self._is_private(text):
                continue
            ours = written_by_us(listing.document, mapping)
            if ours and is_from_warehouse(ours):
                return marked(text, WAREHOUSE, label)
            for each in (text, _DOC_OF_ONE_NAME.sub(f"doc('{table.package_name}', ", text)):
                rendered = self._properties.rendered(each, self._properties.files.name)
                if rendered and rendered.strip() == table.columns[name].description.strip():
                    return marked(each, label)
        return None


def _has_own_comment(column: EntryColumn) -> bool:
    return bool(column.description) and column.from_comment and not column.inherited_from
