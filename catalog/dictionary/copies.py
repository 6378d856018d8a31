"""Which columns and fields hold the same thing as their parents. Descriptions and glossary terms follow these edges."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from catalog.artifacts.lineage import KEY, ColumnRef, FieldPath
from catalog.artifacts.paths import flows_of, remainder, upstream
from catalog.dictionary.entries import Entries, Entry, EntryColumn
from catalog.dictionary.fields import folded
from catalog.quoting import bare

_COPIES = ("passthrough", "rename")
_SUM = re.compile(r"""(?i)sum\s*\(\s*[\w."`]+\s*\)""")


class Copy(NamedTuple):
    column: EntryColumn  # or a field
    parents: list[EntryColumn]  # several for a union
    first_node: str | None  # that of the first parent

    @property
    def first(self) -> ColumnRef:
        return ColumnRef(self.first_node, self.parents[0].name)


class Copies:
    def __init__(self, entries: Entries) -> None:
        self._entries = entries
        self._columns: dict[str | None, dict[str, EntryColumn]] = {}
        self._fields: dict[ColumnRef, dict[FieldPath, EntryColumn]] = {}

    def of(self, entry: Entry, *, only_unwritten: bool = False) -> Iterator[Copy]:
        """Its columns and fields that copy or convert published columns, and do nothing more."""
        for column in entry.columns:
            if not column.sources or column.withheld or column.field_of:
                continue
            for each in (column, *column.fields):
                if only_unwritten and each.description and not each.from_comment:
                    continue
                if copy := self._copy(entry, each, column):
                    yield copy

    def of_column(self, entry: Entry, column: EntryColumn) -> Copy | None:
        return None if column.withheld or column.field_of else self._copy(entry, column, column)

    def _copy(self, entry: Entry, heir: EntryColumn, column: EntryColumn) -> Copy | None:
        if heir is column and not column.flows:
            refs = column.sources if column.kind in _COPIES or column.conversions else []
        else:
            refs = _copied_fields(heir, column)
        parents = []
        for ref in refs:
            if ref.node == entry.id or (parent := self.find(ref)) is None:
                return None
            parents.append(parent)
        return Copy(heir, parents, refs[0].node) if parents else None

    def find(self, ref: ColumnRef) -> EntryColumn | None:
        """The column or known field. An array's element is neither."""
        columns = self._columns.get(ref.node)
        if columns is None:
            listed = self._entries[ref.node].columns if ref.node and ref.node in self._entries else []
            columns = self._columns[ref.node] = {column.name: column for column in listed}
        column = columns.get(ref.column)
        if column is None:
            wanted = bare(ref.column).lower()
            column = next((each for name, each in columns.items() if name.lower() == wanted), None)
        if column is None or not ref.path:
            return column
        if (whole := ref.whole_column) not in self._fields:
            self._fields[whole] = {folded(field.path): field for field in column.fields}
        return self._fields[whole].get(folded(ref.path))


def _copied_fields(heir: EntryColumn, column: EntryColumn) -> list[ColumnRef]:
    """The sources of `heir`, which is `column` or a field of it, if it only takes them out or puts them in."""
    if heir is column and (column.fills_nulls or column.kind in ("aggregate", "window")):
        return []
    for flow in flows_of(column):
        if remainder(heir.path, flow.into) is not None:
            is_kept = flow.copied or heir.conversions
            if not is_kept or len(folded(flow.into)) > len(folded(heir.path)):
                return []
    refs = upstream(column, heir.path)
    return [] if any(ref.whole or KEY in ref.path for ref in refs) else refs


def carried(earlier: list[tuple[str, ...]], own: tuple[str, ...]) -> tuple[str, ...]:
    """The conversions since the origin: those that led to each parent (`earlier`), then the column's `own`."""
    if len(earlier) == 1 and not (own and earlier[0]):
        return earlier[0] or own
    sometimes = " in some rows"
    phrases = [
        phrase if all(phrase in each for each in earlier) else phrase.removesuffix(sometimes) + sometimes
        for each in earlier
        for phrase in each
    ]
    # Of a phrase that repeats, the last counts: lower, upper, then lower again ends in lower case.
    return tuple(reversed(dict.fromkeys(reversed([*phrases, *own]))))


def summed(column: EntryColumn) -> ColumnRef | None:
    """The one parent column that `column` adds up, if that is all it does."""
    if column.kind != "aggregate" or len(column.sources) != 1 or column.flows or column.withheld:
        return None
    return column.sources[0] if column.steps and all(_SUM.fullmatch(s.sql) for s in column.steps) else None
