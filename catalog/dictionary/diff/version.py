"""One version of a table: its entry, and the code that makes it."""

import re
from functools import cached_property

from catalog.dictionary.diff.code_shape import Shape, as_written
from catalog.dictionary.entries import Dictionary, EntryColumn
from catalog.lineage.parse.alignment import load_branches

# What lets the same template compile to other SQL.
_OUTSIDE = re.compile(r"var\s*\(|\b(?:target|modules|graph)\.|\brun_started_at\b|\bconfig\.(?:get|require)")
_WAREHOUSE = re.compile(r"\b(?:run_query|statement)\b|\badapter\.(?!dispatch|quote)")


class Version:
    def __init__(self, dictionary: Dictionary, id_: str) -> None:
        self.entries, self.entry = dictionary.entries, dictionary.entries[id_]
        self.is_ours = dictionary.projects.get(self.entry.project, dictionary).has_provenance
        self._adapter = dictionary.adapter_of(self.entry)
        self.vars, self.masked = self.entry.details.outside.vars, self.entry.details.outside.masked

    @cached_property
    def columns(self) -> list[EntryColumn]:
        """Those that its SQL makes, whether or not the table has been built since."""
        columns = (column for column in self.entry.columns if not column.field_of)
        return [column for column in columns if column.drift not in ("missing", "no_longer_selected")]

    @cached_property
    def shape(self) -> Shape:
        return self.shape_of(self.entry.sql)

    def shape_of(self, sql: str) -> Shape:
        tables = [self.entry, *(self.entries[parent] for parent in self.entry.parents)]
        names = {each.relation: f"_{each.id.encode().hex()}" for each in tables if each.relation}
        return Shape(sql, self._adapter, names)

    @cached_property
    def callees(self) -> list[str]:
        """The node itself, and every macro that it reaches."""
        return self._reached([self.entry.id])

    def macros_called_by(self, template: str) -> list[str]:
        names = set(re.findall(r"(\w+)\s*\(", template))
        return self._reached(
            [id_ for id_, e in self.entries.items() if e.kind == "macro" and e.name in names]
        )

    def _reached(self, ids: list[str]) -> list[str]:
        for id_ in ids:  # the list grows as macros call others
            ids += [macro for macro in self.entries[id_].details.macros if macro not in ids]
        return ids

    def differs_in(self, id_: str, other: "Version") -> bool:
        """Whether both versions have this node or macro, with other code."""
        if id_ not in self.entries or id_ not in other.entries:
            return False
        one, two = self.entries[id_].details, other.entries[id_].details
        if one.source_code == two.source_code:
            return False
        return as_written(one.source_code, one.language) != as_written(two.source_code, two.language)

    def changed_vars(self, other: "Version") -> set[str]:
        return {name for name, digest in self.vars.items() if other.vars.get(name, digest) != digest}

    @cached_property
    def _all_code(self) -> str:
        return "\n".join(self.entries[id_].details.source_code for id_ in self.callees)

    @property
    def reads_outside(self) -> bool:
        return bool(self.vars or _OUTSIDE.search(self._all_code))

    @property
    def reads_warehouse(self) -> bool:
        return bool(_WAREHOUSE.search(self._all_code))

    @cached_property
    def load_branches(self) -> str:
        """The template's text under `is_incremental()`."""
        code = self.entry.details.source_code
        return "\n".join(code[first:end].strip() for spans in load_branches(code) for first, end in spans)

    @property
    def has_window(self) -> bool:
        return any(clause.load_window for clause in self.entry.clauses)

    def spells(self, sql: str) -> bool:
        """Whether the author wrote this passage in the file, with no template in it."""
        return sql in self.entry.details.source_code
