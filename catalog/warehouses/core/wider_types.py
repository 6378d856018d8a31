"""Choosing the type of a stored column so that neither its values nor the incoming ones are rounded or cut.

The values decide, not the types: a column keeps its type while the new rows fit it. So a sum whose precision grows
with each run doesn't rewrite the table each time.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from catalog.errors import CatalogError, WarehouseError
from catalog.warehouses.core.column import Column
from catalog.warehouses.core.relation import Relation
from catalog.warehouses.core.session import Session, first_line
from catalog.warehouses.core.value_types import ValueType

_USUAL_PRECISION = 38  # every warehouse has decimals of this many digits


@dataclass(frozen=True)
class Retyping:
    old: Column
    new: Column

    @property
    def column(self) -> Column:
        """The stored name, with the new type."""
        if self.only_lengthens_text:
            return replace(self.new, column=self.old.name)
        return type(self.old)(self.old.name, self.new.value_type.sql)

    @property
    def only_lengthens_text(self) -> bool:
        return self.old.can_expand_to(self.new)


@dataclass(frozen=True)
class Values:
    """One column of one table."""

    session: Session
    table: Relation
    column: Column

    def exist(self) -> bool:
        return self._any(f"{self.column.quoted} is not null")

    def fit(self, holder: Column) -> bool:
        """Whether every value is unchanged by being stored in a column of that type."""
        own, other = self.column.value_type, holder.value_type
        if own == other or other.family in ("text", "document"):
            return True
        if own.has_zone and not other.has_zone:
            return not self.exist()
        if own.family == other.family == "number":
            if other.covers(own) and not (own.is_float or other.is_float):
                return True
            if not all(other.has_room_for(number) for number in self._extremes()):
                return False  # the cast below would fail, and end the transaction
        cast, name = self.session.statements.expressions.cast, self.column.quoted
        before, after = name, cast(self._stored_as(other), own.sql)
        if own.family in ("nested", "document", "other"):  # not all of these can be compared
            text = self.session.statements.expressions.type_string()
            before, after = (cast(each, text) for each in (before, after))
        return not self._any(self.session.statements.differs(before, after))

    def spell_numbers_of(self, holder: Column) -> bool:
        """Whether these are texts that such a number changes only by zeros after its point, as 10.5 to 10.50."""
        if (self.column.value_type.family, holder.value_type.family) != ("text", "number"):
            return False
        statements, kind, name = self.session.statements, holder.value_type, self.column.quoted
        sql = statements.expressions

        def without_last_zeros(text: str) -> str:
            with_point = sql.concat([text, "'.'"])
            pointed = f"case when {text} like '%.%' then {text} else {with_point} end"
            spaced = sql.replace(pointed, "'0'", "' '")  # not every warehouse can trim other characters
            marked = sql.concat(["'#'", spaced])  # so that no way of trimming takes a leading zero
            return f"rtrim({marked})"

        read_back = sql.cast(self._stored_as(kind), sql.type_string())
        return not self._any(statements.differs(without_last_zeros(name), without_last_zeros(read_back)))

    def _stored_as(self, kind: ValueType) -> str:
        stored = self.session.statements.expressions.cast(self.column.quoted, kind.sql)
        return f"round({stored}, {kind.scale})" if kind.scale else stored  # BigQuery's casts take no scale

    def _extremes(self) -> list[object]:
        name = self.column.quoted
        (row,) = self.session.query(f"select min({name}), max({name}) from {self.table}").rows
        return [number for number in row if number is not None]

    def _any(self, condition: str) -> bool:
        return bool(self.session.first_row(f"select 1 as found_row from {self.table} where {condition}"))


def type_for_both(stored: Values, incoming: Values, *, prefer_incoming: bool) -> Column:
    """The column as it must be to hold both. It is `stored.column` itself if nothing needs to change."""
    old, new = stored.column, incoming.column
    if old.value_type.family == new.value_type.family == "text":
        return new if old.can_expand_to(new) else old
    cause = ""
    try:
        if not _are_related(old, new):
            # A bare `null` gets an arbitrary type, on either side.
            if not prefer_incoming and not incoming.exist():
                return old
            if not stored.exist():
                return new
        for column in _candidates(old, new, prefer_incoming):
            if (incoming.fit(column) or incoming.spell_numbers_of(column)) and stored.fit(column):
                return column
    except WarehouseError as error:
        cause = f" ({first_line(error)})"
    raise CatalogError(
        f"the column {old.name} is {old.value_type.sql} in {stored.table} but {new.value_type.sql} in the new rows, "
        f"and converting would change some values{cause}. Nothing was changed: "
        "cast the column in the query, alter the table, or rebuild it"
    )


def _are_related(old: Column, new: Column) -> bool:
    return old.value_type.family == new.value_type.family


def _candidates(old: Column, new: Column, prefer_incoming: bool) -> Iterator[Column]:
    if prefer_incoming:
        yield new
    yield old
    held, wanted = old.value_type, new.value_type
    if held.bounds and wanted.bounds and not wanted.covers(held):
        scale = max(held.scale or 0, wanted.scale or 0)
        most = max(_USUAL_PRECISION, held.digits, wanted.digits)
        precision = min(max(held.whole_digits, wanted.whole_digits) + scale, most)
        yield type(old)(old.name, f"decimal({precision},{scale})")
    if _are_related(old, new) and not prefer_incoming:
        yield new
