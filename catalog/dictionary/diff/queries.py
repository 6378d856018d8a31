"""How two versions of a table's query differ: in its columns' steps, in its clauses, and in whatever is left."""

from collections.abc import Iterator
from functools import cached_property

from catalog.artifacts.lineage import Clause, ColumnRef, Input, Step
from catalog.dictionary.diff.code_shape import Versions, as_written
from catalog.dictionary.diff.difference import Difference, unmatched
from catalog.dictionary.diff.fields import moved_fields, rebuilt_fields
from catalog.dictionary.diff.masked_values import Values, revealed, values_spelt_by
from catalog.dictionary.diff.version import Version
from catalog.dictionary.entries import EntryColumn
from catalog.dictionary.export.rows import qualified
from catalog.dictionary.fields import place_of
from catalog.dictionary.questions.clauses import as_filter
from catalog.masking.redaction import LABEL

_LINES_SHOWN = 12


class Queries:
    def __init__(self, old: Version, new: Version, *, is_edited: bool) -> None:
        self._old, self._new, self._is_edited = old, new, is_edited
        self._versions = Versions(old.shape, new.shape)
        self._is_complete = old.entry.lineage == new.entry.lineage == "complete"
        self._explained: list[str] = []  # the passages that differences account for

    @cached_property
    def is_same(self) -> bool:
        old, new = self._old, self._new
        if self._has_changed_value:
            return False
        if old.entry.sql == new.entry.sql or self._in_the_open.are_alike():
            return True
        if self._is_edited or old.reads_outside or new.reads_outside:
            return False
        # The same template still compiles differently for another kind of load, or with other built-in macros.
        return self._is_other_load or (old.is_ours != new.is_ours and not new.reads_warehouse)

    @cached_property
    def _values(self) -> Values:
        return {**values_spelt_by(self._old, self._new), **values_spelt_by(self._new, self._old)}

    @cached_property
    def _in_the_open(self) -> Versions:
        """The two versions, without the masks over values that the other one shows."""
        if not self._values:
            return self._versions
        return Versions(*(v.shape_of(revealed(v.entry.sql, v, self._values)) for v in (self._old, self._new)))

    @cached_property
    def _has_changed_value(self) -> bool:
        """Whether an outside value in its own SQL changed. One in an ephemeral parent is listed under that parent."""
        versions = (self._old, self._new)
        if not any(self._changed_labels(version.entry.sql) for version in versions):
            return False
        return any(self._changed_labels(version.shape.own_sql) for version in versions)

    @cached_property
    def _is_other_load(self) -> bool:
        """An incremental model compiles one way where its table exists and another where it doesn't."""
        old, new = self._old, self._new
        if not old.entry.materialized == new.entry.materialized == "incremental":
            return False
        if old.entry.details.form or new.entry.details.form:
            return old.entry.details.form != new.entry.details.form
        return old.entry.is_built != new.entry.is_built or old.has_window != new.has_window

    def differences(self, pairs: list[tuple[EntryColumn, EntryColumn]]) -> Iterator[Difference]:
        gone, come = self._changed_clauses()
        deciding = [clause for clause, _ in gone + come if self._decides_rows(clause)]
        # A left join made inner is one change, so its two forms are shown together.
        joins = {_joined(clause) for clause in deciding if clause.join}
        rows = [[text for c, text in side if c in deciding or _joined(c) in joins] for side in (gone, come)]
        for before, after in pairs:
            steps = self._changed_steps(before, after)
            old = steps[0] + [t for c, t in gone if t not in rows[0] and before.name in (c.governs or ())]
            new = steps[1] + [t for c, t in come if t not in rows[1] and after.name in (c.governs or ())]
            if not old and not new:
                continue
            if (old, new) == steps and (fields := rebuilt_fields(before, after, self._agree)):
                yield from fields
            else:
                yield Difference("recomputed", after.name, "\n".join(old), "\n".join(new))
                yield from moved_fields(before, after)
        if not any(clause.load_window for clause, _ in gone + come) and self._are_loads_edited():
            rows[0].append(f"load window: {self._old.load_branches}")
            rows[1].append(f"load window: {self._new.load_branches}")
        for side, tables in zip(rows, self._changed_tables(), strict=True):
            side += tables
        if rows[0] or rows[1]:
            yield Difference("rows", None, "\n".join(rows[0]), "\n".join(rows[1]))

    def remainder(self, listed: list[Difference]) -> Difference | None:
        """The lines that differ in a way that the `listed` differences don't account for."""
        if self.is_same:
            return None
        old, new = self._old, self._new
        is_untouched = not self._is_edited and not new.changed_vars(old)
        if is_untouched and (self._is_other_load or self._is_respelt()):
            return None
        passages = list(self._explained)
        for difference in listed:
            for version in (old, new):
                if column := version.entry.column(place_of(version.entry, difference.column or "").column):
                    passages += [column.name, *(ref.column for ref in column.sources)]
                    passages += [
                        step.sql
                        for step in column.steps
                        if difference.change != "recomputed" and column.name == difference.column
                    ]
        if self._is_other_load:
            passages += [old.load_branches, new.load_branches, new.entry.relation or ""]
            passages += [c.sql for c in old.entry.clauses + new.entry.clauses if c.load_window]
        numbers = self._in_the_open.changed_lines(passages if listed or self._is_other_load else None)
        before, after = old.shape.lines(numbers[0]), new.shape.lines(numbers[1])
        if listed and not before and not after:
            return None
        if not before and not after:  # only a masked value differs
            if self._is_other_load:
                return None
            lines = new.shape.own_sql.split("\n")
            after = [self._noted(line.strip()) for line in lines if self._changed_labels(line)]
        return Difference("rewritten", None, _first_lines(before), _first_lines(after))

    def _is_respelt(self) -> bool:
        """Whether the tools' built-in macros have only put the same words in another order."""
        return self._old.is_ours != self._new.is_ours and self._in_the_open.have_same_words()

    def _are_loads_edited(self) -> bool:
        old, new = self._old.load_branches, self._new.load_branches
        return self._new.entry.materialized == "incremental" and as_written(old, "sql") != as_written(
            new, "sql"
        )

    # Passages

    def _agree(self, old: str, new: str) -> bool:
        if self._changed_labels(old) or self._changed_labels(new):
            return False
        if LABEL.search(old + new):  # one side may have in the open what the other masks
            old, new = revealed(old, self._old, self._values), revealed(new, self._new, self._values)
        if self._versions.agree(old, new):
            return True
        is_generated = not (self._old.spells(old) or self._new.spells(new))
        return self._old.is_ours != self._new.is_ours and is_generated and self._versions.reorders(old, new)

    def _changed_labels(self, sql: str) -> list[str]:
        """Those of the passage's labels that stand for another value in the other version."""
        old, new = self._old.masked, self._new.masked
        changed = []
        for each in LABEL.findall(sql):
            if each in old and each in new:
                is_changed = {d.hash for d in old[each]} != {d.hash for d in new[each]}
            else:
                is_changed = any(d.hash not in self._values for d in old.get(each) or new.get(each) or ())
            changed += [each] if is_changed else []
        return changed

    def _noted(self, sql: str) -> str:
        changed = dict.fromkeys(self._changed_labels(sql))
        return f"{sql}  -- {' and '.join(each[1:-1] for each in changed)} changed" if changed else sql

    def _is_of_one_load(self, sql: str) -> bool:
        """Whether the passage is in the SQL only because of the kind of load that it was compiled for."""
        return (
            bool(sql)
            and self._is_other_load
            and sql in self._new.load_branches
            and sql in self._old.load_branches
        )

    # Columns

    def _changed_steps(self, old: EntryColumn, new: EntryColumn) -> tuple[list[str], list[str]]:
        if old.kind is None or new.kind is None:
            return [], []
        before, after = ([], []) if self.is_same else self._unmatched_steps(old.steps, new.steps)
        if before or after:
            return before, after
        # If a parent lost the column, that is reported as the parent's change.
        if _folded(old.sources) == _folded(new.sources) or "unknown" in (old.kind, new.kind):
            return [], []
        if self._is_other_load and not self._is_edited:
            return [], []
        return _names(self._old, old.sources), _names(self._new, new.sources)

    def _unmatched_steps(self, old: list[Step], new: list[Step]) -> tuple[list[str], list[str]]:
        sides = [[step.sql for step in steps] for steps in (old, new)]
        if len(old) == len(new):  # then their order counts too
            pairs = [pair for pair in zip(*sides, strict=True) if not self._agree(*pair)]
            gone, come = [one for one, _ in pairs], [other for _, other in pairs]
        else:
            gone, come = unmatched(sides[0], sides[1], self._agree)
        if all(map(self._is_of_one_load, gone + come)):
            return [], []
        self._explained += gone + come
        return gone, list(map(self._noted, come))

    # Clauses

    def _changed_clauses(self) -> tuple[list[tuple[Clause, str]], list[tuple[Clause, str]]]:
        """Those that went and those that came, each with its text."""
        old, new = (list(filter(self._is_compared, each.entry.clauses)) for each in (self._old, self._new))
        gone, come = unmatched(old, new, self._is_same_clause)
        before, after = (
            [_phrase(self._old, c) for c in gone],
            [self._noted(_phrase(self._new, c)) for c in come],
        )
        for at, clause in enumerate(gone):
            twin = next((i for i, other in enumerate(come) if self._reads_the_same(clause, other)), None)
            if twin is not None:
                old_cause, new_cause = self._cause(clause, come[twin])
                before[at] += old_cause
                after[twin] = _phrase(self._new, come[twin]) + new_cause
        for clause in gone + come:
            self._explained += [clause.sql, *(ref.column for ref in clause.columns)]
            self._explained += [step.sql for step in clause.steps]
            self._explained += [clause.join.table] if clause.join else []
            if clause.role in ("group", "order"):
                self._explained += map(str, range(1, len(self._old.columns) + len(self._new.columns)))
        return list(zip(gone, before, strict=True)), list(zip(come, after, strict=True))

    def _is_compared(self, clause: Clause) -> bool:
        is_of_a_load = clause.load_window or clause.governs == [] or self._is_of_one_load(clause.sql)
        if is_of_a_load and self._is_other_load and not self._are_loads_edited():
            return False
        if self.is_same:
            # A parent's new column can join a DISTINCT, move into `order by 2` or hide an outer query's column.
            return self._is_complete and bool(clause.columns) and not clause.load_window
        return True

    def _is_same_clause(self, old: Clause, new: Clause) -> bool:
        if old.kind != new.kind or (self._is_complete and _folded(old.columns) != _folded(new.columns)):
            return False
        if self.is_same:
            return True
        if not self._reads_the_same(old, new) or not self._versions.is_same_name(old.scope, new.scope):
            return False
        steps = zip(old.steps, new.steps, strict=False)
        return len(old.steps) == len(new.steps) and all(self._agree(a.sql, b.sql) for a, b in steps)

    def _reads_the_same(self, old: Clause, new: Clause) -> bool:
        one, other = old.join, new.join
        if (
            one
            and other
            and not (one.kind == other.kind and self._versions.is_same_name(one.table, other.table))
        ):
            return False
        return old.kind == new.kind and self._agree(old.sql, new.sql)

    def _cause(self, old: Clause, new: Clause) -> tuple[str, str]:
        """Why a clause with the same text differs."""
        before, after = self._unmatched_steps(old.steps, new.steps)
        if before or after:
            return "".join(f"\n  from {sql}" for sql in before), "".join(f"\n  from {sql}" for sql in after)
        if _folded(old.columns) != _folded(new.columns):
            names = _names(self._old, old.columns), _names(self._new, new.columns)
            return f"\n  from {''.join(names[0])}", f"\n  from {''.join(names[1])}"
        return f"\n  in {old.scope or 'the final query'}", f"\n  in {new.scope or 'the final query'}"

    def _decides_rows(self, clause: Clause | Input) -> bool:
        if clause.governs is None:
            return True
        if isinstance(clause, Clause) and clause.join and clause.under is None:
            return clause.repeats
        clauses = self._old.entry.clauses + self._new.entry.clauses
        sides = [set(each.governs or ()) for each in clauses if each.repeats]
        return clause.under == "outer join" and any(side.issuperset(clause.governs) for side in sides)

    def _changed_tables(self) -> tuple[list[str], list[str]]:
        """The tables that only one version reads, where they decide its rows."""
        if self.is_same or not self._is_complete or (self._is_other_load and not self._is_edited):
            return [], []

        def only_in(version: Version, other: Version) -> list[str]:
            known = {(each.node, each.relation) for each in other.entry.inputs}
            return [
                f"from {version.entries[each.node].name if each.node else each.relation}"
                for each in version.entry.inputs
                if (each.node, each.relation) not in known and each.governs is None
            ]

        return only_in(self._old, self._new), only_in(self._new, self._old)


def _phrase(version: Version, clause: Clause) -> str:
    return as_filter(version.entry, clause, clause.under).phrase


def _joined(clause: Clause) -> tuple[str | None, str] | None:
    return (clause.scope, clause.join.table) if clause.join else None


def _folded(refs: list[ColumnRef]) -> set[tuple[str | None, str]]:
    return {(ref.node or ref.relation, ref.column.lower()) for ref in refs}


def _names(version: Version, refs: list[ColumnRef]) -> list[str]:
    return [", ".join(qualified(version.entries, ref) for ref in refs)] if refs else []


def _first_lines(lines: list[str]) -> str:
    if len(lines) > _LINES_SHOWN:
        lines = [*lines[:_LINES_SHOWN], "…"]
    return "\n".join(lines)
