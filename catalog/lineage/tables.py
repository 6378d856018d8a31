"""Giving a table's columns other names."""

from collections.abc import Sequence

from msgspec.structs import replace
from sqlglot import exp

from catalog.lineage.dialects import Dialect
from catalog.lineage.scope import Scope
from catalog.lineage.values import Field, Table, unknown


def renamed(table: Table, names: Sequence[exp.Expr], scope: Scope) -> Table:
    """A column list, as in `t (a, b)`. A short one renames only the first columns."""
    if not names:
        return table
    context = scope.context
    names = [name.this if isinstance(name, exp.ColumnDef) else name for name in names]
    values = [field.value for field in table.fields]
    if len(table.openings) == 1 and not values and table.openings[0].whole:
        return Table([context.field(name, table.openings[0].whole) for name in names], table.rows)
    if table.openings:
        context.need_all_columns(table, "a list of column names")
        values = []
    elif len(names) > len(values) and not context.dialect.renames_duplicates:
        context.problem(f"{len(names)} names are given to {len(values)} columns", names[0])
    elif len(names) > len(values):
        names = names[: len(values)]
    for value in values[: len(names)]:  # without one of these, the names would slip onto other columns
        context.require(value)
    values += [unknown() for _ in names[len(values) :]]
    fields = [context.field(name, value) for name, value in zip(names, values, strict=False)]
    return replace(table, fields=fields + table.fields[len(names) :], index=None)


def without_duplicates(table: Table, dialect: Dialect) -> Table:
    """A repeated name gets a number, as in DuckDB: `id`, `id_1`."""
    if len({field.key for field in table.fields}) == len(table.fields):
        return table
    counts: dict[str, int] = {}
    fields = []
    for field in table.fields:
        name = field.name
        while dialect.key(name) in counts:
            counts[field.key] += 1
            name = f"{field.name}_{counts[field.key]}"
        counts[dialect.key(name)] = 0
        fields.append(Field(name, dialect.key(name), field.value, field.named))
    return replace(table, fields=fields, index=None)
