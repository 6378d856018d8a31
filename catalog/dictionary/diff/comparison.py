"""How two versions of one table differ. Whatever may change its rows is listed, if only as `rewritten`."""

from collections.abc import Callable, Iterator
from functools import cached_property

from catalog.dictionary.diff.difference import Difference
from catalog.dictionary.diff.masked_values import Values, revealed
from catalog.dictionary.diff.queries import Queries
from catalog.dictionary.diff.settings import setting_differences
from catalog.dictionary.diff.version import Version
from catalog.dictionary.entries import Dictionary, Entry, EntryColumn, Use
from catalog.masking.redaction import LABEL


class Comparison:
    def __init__(self, old: Dictionary, new: Dictionary, id_: str) -> None:
        self._old, self._new = Version(old, id_), Version(new, id_)
        self.old, self.new = self._old.entry, self._new.entry

    def differences(
        self, *, is_same_target: bool, values: Callable[[], Values] | None
    ) -> Iterator[Difference]:
        """`values` gives the outside values that may be shown unmasked."""
        old, new = self._old.columns, self._new.columns
        pairs = self.pairs
        paired = {column.name for pair in pairs for column in pair}
        found = []
        if self.old.all_columns_known and self.new.all_columns_known:
            found += [Difference("removed", c.name, c.type) for c in old if c.name not in paired]
            found += [Difference("added", c.name, "", c.type) for c in new if c.name not in paired]
        found += self._code_differences(pairs, found)
        found += setting_differences(self._old, self._new, is_same_target=is_same_target)
        for each in _with_rows_together(found):
            is_a_type = each.change == "removed" and any(column.name == each.column for column in old)
            if values and LABEL.search(each.before + each.after):
                before = revealed(each.before, self._old, values())
                yield each._replace(before=before, after=revealed(each.after, self._new, values()))
            elif self._new.masked and not self._old.is_ours and not is_a_type:
                yield each._replace(before="")  # dbt's artifacts may hold the very values that ours mask
            else:
                yield each

    @cached_property
    def pairs(self) -> list[tuple[EntryColumn, EntryColumn]]:
        """The old and new versions of the columns that both have."""
        return _paired(self._old.columns, self._new.columns)

    @property
    def has_other_code(self) -> bool:
        """Whether its code, a macro, a var or a parent's name has changed."""
        has_other_parents = self.old.parents != self.new.parents
        return self.is_edited or has_other_parents or bool(self._new.changed_vars(self._old))

    @property
    def has_other_seed(self) -> bool:
        return self.new.kind == "seed" and any(setting_differences(self._old, self._new, is_same_target=True))

    def _code_differences(
        self, pairs: list[tuple[EntryColumn, EntryColumn]], listed: list[Difference]
    ) -> list[Difference]:
        if not (self.old.sql and self.new.sql and self.new.details.language == "sql"):
            return [Difference("rewritten")] if self.is_edited else []
        queries = Queries(
            self._old, self._new, is_edited=self.is_edited or self.old.parents != self.new.parents
        )
        is_traced = "unavailable" not in (self.old.lineage, self.new.lineage)
        found = list(queries.differences(pairs)) if is_traced else []
        remainder = queries.remainder(listed + found)
        return [*found, remainder] if remainder else found

    def still_has(self, parent: str, column: EntryColumn, use: Use) -> bool:
        """Whether the new version uses a parent's column as the old one did, even if that column is gone."""
        if not self.is_edited or not use.required:
            return True
        if self.new.stage == "exposure" and self.new.lineage:
            return column.name.lower() in _stated(self.new).lower()
        if self.new.lineage is None or not self.new.sql:  # a metric, say
            texts = [self.new.details.source_code, *self.new.details.facts.values()]
            texts += [each.expression or each.name for each in self.new.details.elements]
            return any(column.name.lower() in text.lower() for text in texts)
        if not self._new.shape.mentions(column.name):
            return False
        # Lineage is complete only if it found every column that is named.
        entries = self._new.entries
        now = entries[parent].column(column.name) if parent in entries else None
        return self.new.lineage != "complete" or any(u.node == use.node for u in (now.uses if now else ()))

    @cached_property
    def is_edited(self) -> bool:
        """Whether its file, or a macro that it calls, has changed. Compiled SQL can differ without that."""
        if self.new.stage == "exposure" and _stated(self.old) != _stated(self.new):
            return True
        if (self.old.details.elements, self.old.reads) != (self.new.details.elements, self.new.reads):
            return True
        # dbt and Catalog record different macros as called, so both sides' calls are compared.
        return any(self._new.differs_in(id_, self._old) for id_ in {*self._old.callees, *self._new.callees})


def _stated(entry: Entry) -> str:
    """All the SQL of a consumer, or of an exposure."""
    return repr(entry.details.consumer or [entry.details.meta.get(key) for key in ("sql", "columns")])


def _paired(old: list[EntryColumn], new: list[EntryColumn]) -> list[tuple[EntryColumn, EntryColumn]]:
    exact = {column.name: column for column in new}
    kept = exact.keys() & {column.name for column in old}
    folded = {name.lower(): column for name, column in exact.items() if name not in kept}
    return [(c, found) for c in old if (found := exact.get(c.name) or folded.get(c.name.lower()))]


def _with_rows_together(found: list[Difference]) -> list[Difference]:
    rows = [each for each in found if each.change == "rows"]
    if len(rows) < 2:
        return found
    before = "\n".join(each.before for each in rows if each.before)
    after = "\n".join(each.after for each in rows if each.after)
    return [*(each for each in found if each.change != "rows"), Difference("rows", None, before, after)]
