"""Which output columns each clause, and each table that is read, governs.

Whatever the query's own rows lead to governs every column. A left-joined side or a subquery is reached only
through its values, so it governs the columns that use them, or all columns if a filter does.
"""

from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from catalog.artifacts.lineage import ROLES, Clause, ColumnRef, Input, Step, Under
from catalog.lineage.forms import CONDITIONS
from catalog.lineage.parse.alignment import Template
from catalog.lineage.resolve.values import RowClause, RowUses, Value


class Reads(NamedTuple):
    """What a value is computed from."""

    columns: dict[ColumnRef, None]
    rows: dict[RowUses, None]  # the subqueries and optional sides
    steps: list[Step]


class Governance:
    def __init__(
        self, every: list[RowUses], reads: Callable[[Value], Reads], own: str, template: Template | None
    ) -> None:
        """`every` holds all the queries that the output leads to. Only an incremental model has a `template`."""
        self._every, self._own = every, own
        self._reads = {clause: reads(clause.value) for rows in every for clause in rows.clauses}
        self._whole: dict[RowUses, Under | None] = {}  # those that govern every column
        self._under: dict[RowUses, Under | None] = {}
        self._columns: dict[RowUses, list[str]] = {}
        self._reached: dict[tuple[RowUses, ...], dict[RowUses, Under | None]] = {}
        self._windows: set[RowClause] = set()
        if template:
            self._windows = self._load_windows(template)

    def govern_all(self, rows: RowUses) -> None:
        self._whole = self._reach([(rows, None)])
        self._under = dict(self._whole)

    def govern(self, column: str, used: Iterable[RowUses]) -> None:
        if (start := tuple(used)) not in self._reached:
            self._reached[start] = self._reach((rows, rows.under or "subquery") for rows in start)
        for rows, under in self._reached[start].items():
            self._under.setdefault(rows, under)
            self._columns.setdefault(rows, []).append(column)

    def records(self) -> tuple[list[Clause], list[Input]]:
        repeating = {side for rows in self._whole for side in rows.repeating}
        clauses, inputs = [], []
        for rows in self._every:
            governs = None if rows in self._whole else self._columns.get(rows, [])
            under = self._under.get(rows, rows.under)
            if rows.table and rows.table != (self._own, None):
                read = Input(*rows.table, governs=governs, under=under)
                inputs += [] if read in inputs else [read]
            for clause in rows.clauses:
                clauses.append(record := self._record(clause, governs, under))
                if clause.side is rows:  # an outer join is not under itself
                    record.repeats = rows in repeating
                    record.under = None if under == rows.under else under
        return sorted(clauses, key=lambda clause: clause.line), inputs

    def _record(self, clause: RowClause, governs: list[str] | None, under: Under | None) -> Clause:
        step, reads = clause.step, self._reads[clause]
        return Clause(
            kind=clause.kind,
            role=ROLES[clause.kind],
            sql=step.sql,
            line=step.line,
            file_line=step.file_line,
            scope=step.scope,
            columns=list(reads.columns),
            steps=reads.steps,
            governs=governs,
            under=under,
            load_window=clause in self._windows,
            join=clause.join,
        )

    def _reach(self, start: Iterable[tuple[RowUses, Under | None]]) -> dict[RowUses, Under | None]:
        """Each query that `start` leads to, beyond those that govern every column. Direct paths come first."""
        found: dict[RowUses, Under | None] = {}
        waiting = deque(start)
        while waiting:
            rows, under = waiting.popleft()
            if rows in found or rows in self._whole:
                continue
            found[rows] = under
            for other in rows.inputs:
                if other.under is None:
                    waiting.appendleft((other, under))
                else:
                    waiting.append((other, under or other.under))
            for clause in rows.clauses:
                if clause not in self._windows:
                    waiting += [(o, under or o.under or "subquery") for o in self._reads[clause].rows]
        return found

    def _load_windows(self, template: Template) -> set[RowClause]:
        """The conditions that are under `is_incremental()`, or that compare with the node's own table."""
        own = {rows for rows in self._every if rows.table == (self._own, None)}

        def is_window(clause: RowClause) -> bool:
            if clause.kind not in CONDITIONS:
                return False
            if clause.step.sql and template.depends_on_load(clause.step):
                return True
            return bool(own) and not own.isdisjoint(
                self._reach((rows, None) for rows in self._reads[clause].rows)
            )

        return set(filter(is_window, self._reads))


def repeating_sides(start: Iterable[RowUses]) -> list[RowUses]:
    """The optional sides that may add to the number of rows, and so to `count(*)`."""
    waiting, sides = list(start), []
    seen = set(waiting)
    for rows in waiting:  # the list grows
        sides += rows.repeating
        more = [other for other in (*rows.inputs, *rows.repeating) if other not in seen]
        seen.update(more)
        waiting += more
    return sides
