"""What one logged query reads, by the resolver that traces models."""

import re
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace
from sqlglot.errors import TokenError

from catalog import limits
from catalog.artifacts.history import BUILT_IDS
from catalog.artifacts.lineage import ColumnRef, JoinedColumns, NodeLineage
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.usage import LoggedQuery
from catalog.lineage.dialects.adapters import dialect_of
from catalog.lineage.jobs import Job, Relation
from catalog.lineage.model import trace_model
from catalog.usage.joins import joins_in
from catalog.usage.statements import Statement, statements_in
from catalog.usage.tables import Tables, words_of

Place = tuple[str, str | None]  # a node and its column, or None for the table itself
How = Literal["named", "starred", "possible"]

_STRENGTHS: tuple[How, ...] = ("possible", "starred", "named")
_STAR = re.compile(r"(?<!/)(?<!\()\*(?!/)")  # not that of `count(*)` or of a comment


@dataclass(slots=True)
class Reading:
    """Holds only the project's own names, never the query's spelling of them."""

    places: dict[Place, How] = field(default_factory=dict)
    joins: set[JoinedColumns] = field(default_factory=set)
    is_own: bool = False
    is_unresolved: bool = False

    def note(self, place: Place, how: How) -> None:
        self.places[place] = max(how, self.places.get(place, how), key=_STRENGTHS.index)


class Reader:
    def __init__(self, tables: Tables, manifest: Manifest) -> None:
        self._tables, self._adapter_of = tables, manifest.adapter_of

    def read(self, query: LoggedQuery) -> Reading:
        """Among several projects, in the dialect of the tables that it names. If those differ, in the one that fits."""
        candidates = self._tables.among(words_of(query.sql))
        adapters = dict.fromkeys(self._adapter_of(each.node) for each in candidates)
        readings = [self._read_as(adapter, query, candidates) for adapter in adapters]
        return min(
            readings,
            key=lambda each: (not each.is_own, not each.places, each.is_unresolved),
            default=Reading(),
        )

    def _read_as(self, adapter: str | None, query: LoggedQuery, candidates: list[Relation]) -> Reading:
        reading = Reading()
        home = Relation("", query.database, query.schema, "", is_declared=False)
        candidates = [replace(each, is_declared=_needs_no_qualifier(each, query)) for each in candidates]
        for statement in self._statements(query.sql, adapter):
            written = self._tables.meanings(statement.target, candidates, home) if statement.target else []
            nodes = (twin for each in written for twin in self._tables.twins[each.node])
            if any(node.startswith(BUILT_IDS) for node in nodes) and len(statement.target or ()) > 1:
                return Reading(is_own=True)
            self._read_statement(statement, adapter, candidates, home, reading)
        return reading

    def _statements(self, sql: str, adapter: str | None) -> list[Statement]:
        if len(sql) > limits.LINEAGE_SQL_CHARACTERS:
            return [Statement(sql, None)]
        try:
            return list(statements_in(sql.replace("\ufeff", " "), dialect_of(adapter)))
        except TokenError:
            return [Statement(sql, None)]

    def _read_statement(
        self,
        statement: Statement,
        adapter: str | None,
        candidates: list[Relation],
        home: Relation,
        reading: Reading,
    ) -> None:
        words = words_of(statement.text)
        candidates = [each for each in candidates if words_of(each.name) <= words]
        doubtful = candidates
        if statement.query and candidates:
            sure, ambiguous = self._sure_and_ambiguous(statement.query, adapter, candidates, home)
            lineage = trace_model(Job(statement.query, adapter, home, sure)).lineage
            read = self._note(lineage, reading)
            if lineage.status == "complete":
                doubtful = ambiguous
            elif all(each.fault != "resolver" for each in lineage.problems) and lineage.status == "partial":
                doubtful = [each for each in candidates if each.node in read or each in ambiguous]
        has_star = bool(_STAR.search(statement.text))
        for table in doubtful:
            reading.is_unresolved = True
            reading.note((table.node, None), "possible")
            for column in self._tables.columns[table.node]:
                if has_star or words_of(column) <= words:
                    reading.note((table.node, column), "possible")

    def _sure_and_ambiguous(
        self, sql: str, adapter: str | None, candidates: list[Relation], home: Relation
    ) -> tuple[list[Relation], list[Relation]]:
        """The ambiguous tables share a name which the query doesn't qualify."""
        if len({each.name.lower() for each in candidates}) == len(candidates):
            return candidates, []
        # Given no tables, the resolver lists every name that it looked for.
        names = trace_model(Job(sql, adapter, home, [])).unmatched
        meanings = [self._tables.meanings(name, candidates, home) for name in names]
        unclear = {
            twin
            for found in meanings
            if found[1:]
            for each in found
            for twin in self._tables.twins[each.node]
        }
        sure = [each for each in candidates if [each] in meanings and each.node not in unclear]
        return sure, [each for each in candidates if each.node in unclear]

    def _note(self, lineage: NodeLineage, reading: Reading) -> set[str]:
        """Gives the tables that are read."""
        taken = [ref for column in lineage.columns.values() for ref in column.sources]
        taken += [*lineage.shapes_rows, *(ColumnRef(use.node, use.column) for use in lineage.indirect)]
        read = {each.node for each in lineage.inputs if each.node}
        refs: dict[How, list[ColumnRef]] = {"starred": taken, "named": lineage.required}
        for how in refs:
            for ref in refs[how]:
                if ref.node:
                    read.add(ref.node)
                    if column := self._tables.column(ref.node, ref.column):
                        reading.note((ref.node, column), how)
        for node in read:
            reading.note((node, None), "named")
        reading.joins.update(joins_in(lineage.clauses, self._tables))
        return read


def _needs_no_qualifier(table: Relation, query: LoggedQuery) -> bool:
    """Where the log gives the session's database or schema, a name without one is looked for there alone."""
    if query.schema:
        return False
    return not (query.database and table.database) or query.database.lower() == table.database.lower()
