"""VALUES."""

from sqlglot import exp

from catalog.lineage.expressions import evaluate
from catalog.lineage.scope import Scope
from catalog.lineage.values import Rows, Table, Value


def values_table(node: exp.Values, scope: Scope) -> Table:
    pattern, first = scope.context.dialect.values_column
    fields = []
    for number, cells in enumerate(zip(*map(_cells, node.expressions), strict=False), first):
        name = cells[0].args.get("alias") or pattern.format(number)
        fields.append(scope.context.field(name, Value(same=[_cell(cell, scope) for cell in cells])))
    return Table(fields, Rows())


def _cells(row: exp.Expr) -> list[exp.Expr]:
    cells: list[exp.Expr] = row.expressions
    is_row = len(cells) == 1 and isinstance(cells[0], exp.Anonymous) and cells[0].name.lower() == "row"
    return cells[0].expressions if is_row else cells


def _cell(cell: exp.Expr, scope: Scope) -> Value:
    """A literal makes no step: a list of them can be thousands long."""
    value = evaluate(cell, scope)
    return scope.stepped(value, cell) if cell.find(exp.Column) not in (None, cell) else value
