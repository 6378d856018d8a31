"""Resolves a typed name to a node, a column or a field."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from catalog.artifacts.lineage import ColumnRef
from catalog.dictionary.entries import TABLES, EntryColumn
from catalog.dictionary.fields import enclosing, locate, name_of
from catalog.dictionary.questions.unknown_fields import fields_inside, may_exist, nearest
from catalog.dictionary.store.file import Label, Store
from catalog.errors import CatalogError
from catalog.quoting import unquoted
from catalog.settings import term_id

_VERSION = re.compile(r"\.v[^.]+$")
_SHOWN = 10


class Meant(NamedTuple):
    node: str
    column: str | None = None  # or a field's dotted name


class UnknownName(CatalogError):
    """A name that matches nothing, or several things. `candidates` are unambiguous names to try."""

    def __init__(self, message: str, candidates: list[str], *, is_ambiguous: bool = False) -> None:
        self.cause, self.candidates, self.is_ambiguous = message, candidates, is_ambiguous
        more = [f"and {len(candidates) - _SHOWN:,} more"] if candidates[_SHOWN:] else []
        question = " Did you mean:" if candidates else ""
        super().__init__("\n  ".join([message + question, *candidates[:_SHOWN], *more]))


class Names:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._named: dict[str, list[Label]] = defaultdict(list)
        self._labels = [label for label in store.labels if label.kind != "term"]
        for label in self._labels:
            self._named[label.name.lower()].append(label)

    def resolve(self, text: str, *, column_only: bool = False) -> Meant:
        text = text.strip()
        for found in self._readings(text):
            if wanted := [each for each in found if each.column is not None or not column_only]:
                return self._the_one(text, wanted)
        if column_only and (tables := self._tables(text)):
            columns = [Meant(each.id, c.name) for each in tables for c in self._store[each.id].columns]
            raise UnknownName(f"'{text}' is not a column.", list(map(self._spell, columns)))
        raise UnknownName(f"nothing is named '{text}'.", list(map(self._spell, self._near(text))))

    def _readings(self, text: str) -> Iterator[list[Meant]]:
        """The matches for each way to read the text, strictest first."""
        yield [Meant(text)] if text in self._store else []
        yield self._matches(self._in_projects, text)
        yield self._matches(self._named, text)
        yield self._matches(self._aliased, text)
        yield self._matches(self._aliased, unquoted(text))
        yield self._columns_named(text.lower())
        for fields in self._fields(text):
            yield [
                Meant(ref.node or "", name_of(ref)) for column, ref in fields if may_exist(column, ref.path)
            ]
        # A glossary term comes last, so that it hides no other name.
        yield [Meant(term_id(text))] if term_id(text) in self._store else []

    def _fields(self, text: str) -> Iterator[list[tuple[EntryColumn, ColumnRef]]]:
        """For each way to read the text as a field, known or not, the columns that it would be in."""
        splits = list(_splits(text))
        readings = [
            [(label.id, rest) for table, rest in splits for label in self._named.get(table.lower(), ())],
            [(t.id, rest) for table, rest in splits for t in self._aliased.get(unquoted(table).lower(), ())],
            [(each.node, text) for column, _ in splits for each in self._columns_named(column.lower())],
        ]
        for reading in readings:
            refs = dict.fromkeys(filter(None, (locate(self._store[id_], name) for id_, name in reading)))
            yield [(found, ref) for ref in refs if (found := self._store[ref.node or ""].column(ref.column))]

    def _matches(self, names: dict[str, list[Label]], text: str) -> list[Meant]:
        """Tries every split into table and column, since either name may hold dots."""
        found = [Meant(label.id) for label in names.get(text.lower(), ())]
        for table, column in _splits(text):
            for label in names.get(table.lower(), ()):
                known = [each.name for each in self._store[label.id].columns]
                alike = [name for name in known if name.lower() == unquoted(column).lower()]
                found += [Meant(label.id, name) for name in ([column] if column in known else alike)]
        return list(dict.fromkeys(found))

    def _the_one(self, text: str, found: list[Meant]) -> Meant:
        # A semantic model is usually named after its model, and `ref` would mean the model.
        tables = [each for each in found if self._store[each.node].kind in TABLES]
        # A source that is another project's model has the same name in the warehouse.
        ids = {each.node for each in tables}
        tables = [each for each in tables if not self._is_source_for(each.node, ids)]
        if len(tables or found) == 1:
            return (tables or found)[0]
        candidates = sorted(map(self._spell, found))
        raise UnknownName(f"'{text}' means {len(found):,} things.", candidates, is_ambiguous=True)

    def _is_source_for(self, id_: str, models: set[str]) -> bool:
        return self._store[id_].kind == "source" and not models.isdisjoint(self._store[id_].parents)

    @cached_property
    def _in_projects(self) -> dict[str, list[Label]]:
        """Tables by `project.name`. So `core.orders` is the model in `core`, even if a source is also called that."""
        named: dict[str, list[Label]] = defaultdict(list)
        for label in self._labels if self._store.origin.projects else ():
            if label.project and label.kind in TABLES:
                named[f"{label.project}.{label.name}".lower()].append(label)
        return named

    @cached_property
    def _aliased(self) -> dict[str, list[Label]]:
        """By id, package, kind, name in the warehouse, and name without its version or its source."""
        aliased: dict[str, list[Label]] = defaultdict(list)
        for label in self._labels:
            name, relation = label.name, unquoted(label.relation or "").split(".")
            aliases = {label.id, name, f"{label.package}.{name}", f"{label.kind}:{name}"}
            aliases.add(_VERSION.sub("", name) if label.kind == "model" else name.rpartition(".")[2])
            aliases.update(".".join(relation[start:]) for start in range(len(relation)))
            for alias in aliases - {""}:
                aliased[alias.lower()].append(label)
        return aliased

    @cached_property
    def _columns(self) -> dict[str, list[str]]:
        """The tables that have each column."""
        tables: dict[str, list[str]] = defaultdict(list)
        for id_, names in self._store.column_names.items():
            for name in names:
                tables[name].append(id_)
        return tables

    def _columns_named(self, folded: str) -> list[Meant]:
        return [Meant(i, name) for name, ids in self._columns.items() if name.lower() == folded for i in ids]

    def _tables(self, text: str) -> list[Label]:
        return self._named.get(text.lower()) or self._aliased.get(text.lower(), [])

    def _near(self, text: str) -> list[Meant]:
        listed = {name: labels for name, labels in self._named.items() if not labels[0].hidden}

        def tables_near(name: str) -> list[Label]:
            return [label for near in _closest(name, list(listed)) for label in listed[near]]

        def columns_near(tables: list[Label], column: str) -> list[Meant]:
            names = self._store.column_names
            return [Meant(t.id, near) for t in tables for near in _closest(column, names.get(t.id, []))]

        for holder, ref in next(filter(None, self._fields(text)), []):
            beside = fields_inside(holder, enclosing(holder, ref.path)[-1].path)
            if names := nearest(holder, ref.path) or [field.name for field in beside]:
                return [Meant(ref.node or "", name) for name in names]
        splits = list(_splits(text))
        for table, column in reversed(splits):
            if tables := self._tables(table):
                every = [Meant(t.id, name) for t in tables for name in self._store.column_names.get(t.id, ())]
                return columns_near(tables, column) or every
        columns = [each for table, column in splits[-2:] for each in columns_near(tables_near(table), column)]
        if near := columns or [Meant(label.id) for label in tables_near(text)]:
            return near[:_SHOWN]
        names = _closest(text, list(self._columns))
        return [Meant(id_, name) for name in names for id_ in self._columns[name]][:_SHOWN]

    def _spell(self, meant: Meant) -> str:
        """The shortest name that means only this."""
        name = self._store.names[meant.node]
        # The name is ambiguous if it also reads as table.column.
        is_taken = any(table.lower() in self._named for table, _ in _splits(name))
        is_taken = is_taken or name.lower() in self._in_projects
        table = name if len(self._named[name.lower()]) == 1 and not is_taken else meant.node
        return table if meant.column is None else f"{table}.{meant.column}"


def _splits(text: str) -> Iterator[tuple[str, str]]:
    return ((text[:at], text[at + 1 :]) for at, character in enumerate(text) if character == ".")


def _closest(text: str, names: list[str]) -> list[str]:
    """The names spelt most like the text, and then those that contain it."""
    text = text.lower()
    letters, folded = set(text), {name.lower(): name for name in names}
    # difflib takes some tens of microseconds a name, so it sees only those with nearly the same letters.
    likely = sorted(
        folded, key=lambda name: len(letters.symmetric_difference(name)) + abs(len(name) - len(text))
    )
    alike = difflib.get_close_matches(text, likely[:300], n=3, cutoff=0.7)
    containing = sorted((name for name in folded if text and text in name), key=len)
    return [folded[name] for name in dict.fromkeys([*alike, *containing[:5]])]
