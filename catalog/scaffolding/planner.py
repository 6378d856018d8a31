"""Deciding what each table's YAML lacks, and adding it to the documents."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from catalog.artifacts.nodes import Node, Source, Tabular
from catalog.dictionary.build.columns import Columns
from catalog.dictionary.entries import Entries, Entry, EntryColumn
from catalog.scaffolding.descriptions import Descriptions, as_literal
from catalog.scaffolding.document import Document
from catalog.scaffolding.markers import is_edited, written_by_us
from catalog.scaffolding.placement import Placement
from catalog.scaffolding.properties import SECTIONS, Listing, Properties
from catalog.scaffolding.results import Scaffold, Skipped
from catalog.scaffolding.spelling import Spelling
from catalog.scaffolding.style import Commented
from catalog.scaffolding.tree import Value

_SHARED = "an alias shares its YAML with another place"
_NOT_READ = "its columns weren't read from the warehouse"


@dataclass(frozen=True)
class Options:
    selected: Collection[str]
    types: bool
    spelling: Spelling
    is_private: Callable[[str], bool]  # whether a text holds a secret, or a value from the environment
    lasting_comments: Mapping[tuple[str, str], str]


class Planner:
    def __init__(
        self,
        entries: Entries,
        tables: Mapping[str, Tabular],
        own: list[Tabular],
        properties: Properties,
        options: Options,
    ) -> None:
        """`tables` are as parsed, and `own` are those that the project itself defines."""
        self._entries, self._own, self._properties, self._options = entries, own, properties, options
        self._files = properties.files
        self._descriptions = Descriptions(entries, tables, properties, options.is_private)
        self._counts: Counter[str] = Counter()
        self._skipped: dict[tuple[str, str], None] = {}
        # What each table wants under a key. The versions of a model may want different things in one place.
        self._wishes: dict[tuple[Document, Value, str], dict[str, Any]] = defaultdict(dict)
        self._new_sources: dict[str, dict[str, Any]] = {}

    def plan(self) -> Scaffold:
        placements = {kind: self._placement(kind) for kind in SECTIONS}
        for table in self._own:
            entry, path = self._entries[table.unique_id], self._properties.path_of(table)
            if path is None:
                if entry.id in self._options.selected:
                    self._add_node(entry, placements[entry.kind].file_for(table.original_file_path))
            elif not self._files.may_write(path):
                self._skip(entry.id, f"{path} belongs to a package, or is outside the project")
            elif listing := self._properties.listing(table):
                self._complete(entry, table, listing)
            else:
                self._skip(entry.id, f"its entry in {path} can't be found by its name")
        self._grant_wishes()
        for entry in sorted(self._entries.values(), key=lambda entry: entry.id):
            if entry.kind == "relation":
                self._add_source(entry)
        counts = {name: self._counts[name] for name in ("tables", "columns", "descriptions", "types")}
        return replace(Scaffold(skipped=[Skipped(*each) for each in self._skipped]), **counts)

    def _skip(self, id_: str, reason: str) -> None:
        if id_ in self._options.selected or id_.startswith("relation."):
            self._skipped[id_, reason] = None

    def _placement(self, kind: str) -> Placement:
        described = {
            table.original_file_path: path
            for table in self._own
            if table.resource_type == kind and (path := self._properties.path_of(table))
        }
        return Placement(described, SECTIONS[kind], self._files.may_write)

    # New entries

    def _add_node(self, entry: Entry, path: str) -> None:
        if not self._files.may_write(path):
            return self._skip(entry.id, f"{path} belongs to a package, or wouldn't be read")
        document = self._properties.document(path)
        columns = [] if entry.details.has_contract else self._missing(entry, set())
        item = self._table({"name": as_literal(entry.name)}, columns)
        return self._add(entry, document, document.root, SECTIONS[entry.kind], item)

    def _add_source(self, entry: Entry) -> None:
        """A table of an included schema goes under the source that has that schema, or else under a new one."""
        spelling, schema = self._options.spelling, entry.schema or ""
        name = entry.name.removeprefix(f"{schema}.")
        if self._options.is_private(entry.name):
            return None
        item: dict[str, Any] = {"name": spelling.name(name)}
        if entry.description and (description := self._descriptions.of_comment(entry.description)):
            item["description"] = description
        if spelling.needs_quotes(name):
            item["quoting"] = {"identifier": True}
        item = self._table(item, self._missing(entry, set()))
        if found := self._source_at(entry):
            document, source = found
            listed = self._properties.named(source.entries("tables"), item["name"], self._files.name)
            if listed:
                return self._skip(entry.id, "its source already has a table of that name")
            return self._add(entry, document, source, "tables", item)
        if schema not in self._new_sources:
            path = self._file_for_sources()
            taken = {table.source_name for table in self._own if isinstance(table, Source)}
            if spelling.name(schema) in taken or not self._files.may_write(path):
                return self._skip(
                    entry.id, f"a source named {spelling.name(schema)} can't be added to {path}"
                )
            quoting = {"quoting": {"schema": True}} if spelling.needs_quotes(schema) else {}
            new = {"name": spelling.name(schema), **quoting, "tables": []}
            document = self._properties.document(path)
            if not document.add(document.root, "sources", new):
                return self._skip(entry.id, _SHARED)
            self._new_sources[schema] = new
        self._new_sources[schema]["tables"].append(item)
        return self._count(item, "tables")

    def _source_at(self, entry: Entry) -> tuple[Document, Value] | None:
        """Found in the files, since a source that has no tables yet isn't in the manifest."""
        for path, text in self._files.texts.items():
            if "sources" in text and self._files.may_write(path):
                document = self._properties.document(path)
                for source in document.root.entries("sources") if document.root else ():
                    schema = source.text_of("schema") or source.text_of("dataset") or source.text_of("name")
                    database = source.text_of("database") or source.text_of("project")
                    is_here = not database or self._means(database, entry.database)
                    if is_here and self._means(schema, entry.schema) and not source.get("overrides"):
                        return document, source
        return None

    def _means(self, written: str, name: str | None) -> bool:
        rendered = self._properties.rendered(written, self._files.name) or ""
        return rendered.strip().strip('"`').lower() == (name or "").lower()

    def _file_for_sources(self) -> str:
        """The project's one file of sources, if it has just one."""
        paths = {table.original_file_path for table in self._own if isinstance(table, Source)}
        return paths.pop() if len(paths) == 1 else f"{self._files.model_folder}/_sources.yml"

    def _table(self, item: dict[str, Any], columns: list[EntryColumn]) -> dict[str, Any]:
        return item | {"columns": list(map(self._column, columns))} if columns else item

    def _column(self, column: EntryColumn) -> dict[str, Any]:
        item = self._options.spelling.column(column.name)
        if type_ := self._type(column):
            item["data_type"] = type_
        if description := self._descriptions.of(column):
            item["description"] = description
        return item

    def _type(self, column: EntryColumn) -> str | None:
        """The type to write. None if it is only approximate, or is private."""
        is_exact = self._options.types and column.type_origin in (None, "inferred")
        return as_literal(column.type) if is_exact and not self._options.is_private(column.type) else None

    def _missing(self, entry: Entry, listed: Collection[str]) -> list[EntryColumn]:
        known = entry.columns
        if not entry.all_columns_known:
            is_source = entry.kind == "source"
            self._skip(entry.id, _NOT_READ if is_source else "its columns aren't all known")
            known = [column for column in known if column.kind]  # the rest are guesses from what reads it
        missing = [
            column
            for column in known
            if column.name not in listed and not column.field_of and column.drift in (None, "not_built")
        ]
        public = [column for column in missing if not self._options.is_private(column.name)]
        if len(public) < len(missing):
            self._skip(entry.id, "a column's name comes from the environment")
        safe = [column for column in public if not self._would_lose_comment(entry, column)]
        if len(safe) < len(public):
            self._skip(entry.id, "persist_docs would overwrite a column's comment in the warehouse")
        return safe

    def _would_lose_comment(self, entry: Entry, column: EntryColumn) -> bool:
        """Whether listing the column would let `persist_docs` erase a comment that isn't just its inherited text."""
        comment = self._options.lasting_comments.get((entry.id, column.name), "")
        return bool(comment) and not (column.description and comment.startswith(column.description))

    def _add(
        self,
        entry: Entry,
        document: Document,
        mapping: Value | None,
        key: str,
        item: dict[str, Any],
        index: int | None = None,
    ) -> None:
        if document.add(mapping, key, item, index):
            self._count(item, "columns" if key == "columns" else "tables")
        else:
            self._skip(entry.id, _SHARED)

    def _count(self, item: dict[str, Any], kind: str) -> None:
        self._counts.update({kind: 1, "descriptions": "description" in item, "types": "data_type" in item})
        for column in item.get("columns", ()):
            self._count(column, "columns")

    # Entries that are there

    def _complete(self, entry: Entry, table: Tabular, listing: Listing) -> None:
        columns, document = Columns(entry), listing.document
        why_fixed = _why_columns_are_fixed(table)
        for name, mapping in listing.columns.items():
            column = columns.find(name)
            if not mapping.text_of("data_type"):
                type_ = self._type(column) if column and not why_fixed else None
                self._wishes[document, mapping, "data_type"][entry.id] = type_ or None
            description = self._description(entry, column, document, mapping) if column else None
            self._wishes[document, mapping, "description"][entry.id] = description
        if isinstance(table, Source) and entry.is_built:
            self._describe_source(entry, listing)
        if entry.id in self._options.selected:
            self._add_columns(entry, table, listing, why_fixed)

    def _description(
        self, entry: Entry, column: EntryColumn, document: Document, mapping: Value
    ) -> Commented | str | None:
        """None to leave it as it is."""
        ours, wanted = written_by_us(document, mapping), self._descriptions.of(column)
        if not ours:
            return None if mapping.text_of("description").strip() or is_edited(document, mapping) else wanted
        if wanted:
            # The warehouse and an offline run may spell the origin's name in different cases.
            is_same = wanted.text == ours.text and wanted.comment.lower() == ours.comment.lower()
            return None if is_same else wanted
        return "" if self._descriptions.has_lost_origin(entry, column, ours) else None

    def _describe_source(self, entry: Entry, listing: Listing) -> None:
        """The table's own comment is treated as a column's is."""
        comment = EntryColumn(
            "", description=entry.description if entry.from_comment else "", from_comment=True
        )
        description = self._description(entry, comment, listing.document, listing.owner)
        self._wishes[listing.document, listing.owner, "description"][entry.id] = description

    def _add_columns(self, entry: Entry, table: Tabular, listing: Listing, why_fixed: str | None) -> None:
        """Each goes below the listed column that precedes it in the table. Listed ones keep their order."""
        columns = Columns(entry)
        listed = {column.name: name for name in table.columns if (column := columns.find(name))}
        missing = {column.name for column in self._missing(entry, listed)}
        if missing and why_fixed:
            return self._skip(entry.id, why_fixed)
        written = listing.owner.get("columns")
        items = [item.resolved for item in written.items] if written else []
        positions = {item: index for index, item in enumerate(items)}
        index = next((i for i, item in enumerate(items) if item.get("name")), len(items))  # below `include`
        for column in entry.columns:
            if column.name in missing:
                self._add(entry, listing.document, listing.owner, "columns", self._column(column), index)
            elif (mapping := listing.columns.get(listed.get(column.name, ""))) in positions:
                index = positions[mapping] + 1
                while index < len(items) and items[index].text_of("name").startswith(f"{column.name}."):
                    index += 1  # its fields stay with it
        return None

    def _grant_wishes(self) -> None:
        for (document, mapping, key), wishes in self._wishes.items():
            asking = [
                id_ for id_, wish in wishes.items() if wish is not None and id_ in self._options.selected
            ]
            if not asking:
                continue
            if not document.can_set(mapping, key):
                for id_ in asking:
                    self._skip(id_, _SHARED)
            elif len(set(wishes.values())) > 1:
                self._skip(asking[0], f"its versions differ in the {key} of {mapping.text_of('name')}")
            else:
                document.set(mapping, key, wishes[asking[0]])
                self._counts["types" if key == "data_type" else "descriptions"] += 1


def _why_columns_are_fixed(table: Tabular) -> str | None:
    """Where the listed columns and types define the table, only their author may change them."""
    if isinstance(table, Node) and table.contract.enforced:
        return "its contract doesn't list all its columns"
    if isinstance(table, Source) and (table.external or {}).get("location"):
        return "an external table is created from the columns that it lists"
    return None
