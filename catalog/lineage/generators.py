"""Whatever makes rows out of values: UNNEST, EXPLODE, table functions and VALUES."""

from collections.abc import Sequence

from sqlglot import exp

from catalog.lineage import functions
from catalog.lineage.calls import arguments
from catalog.lineage.expressions import evaluate
from catalog.lineage.nested import ELEMENT, KEY, layout, part, struct_fields
from catalog.lineage.scope import Scope
from catalog.lineage.tables import renamed
from catalog.lineage.values import Field, Rows, Table, Value, opaque

_DECLARING = (exp.JSONTable, exp.XMLTable, exp.OpenJSON)


def function_table(
    calls: Sequence[exp.Expr], alias: exp.Expr | None, ordinality: exp.Expr | bool | None, scope: Scope
) -> Table:
    """An item of FROM that calls one function or, in PostgreSQL's ROWS FROM, several."""
    context = scope.context
    names = list(alias.args.get("columns") or ()) if alias else []
    if isinstance(ordinality, exp.Expr) and names:
        names.append(ordinality)
    wanted = max(len(names) - bool(ordinality), 0) if len(calls) == 1 else 0
    tables = [generated_columns(call, call, wanted, scope) for call in calls]
    table = Table([f for t in tables for f in t.fields], openings=[o for t in tables for o in t.openings])
    if table.openings and names and not table.fields and len(calls) == 1:
        whole = table.openings[0].whole
        listed = [name.this if isinstance(name, exp.ColumnDef) else name for name in names[:wanted]]
        table = Table(
            [context.field(n, whole or table.openings[0].column(context.spelling(n))) for n in listed]
        )
    if context.dialect.alias_names_column and alias and len(table.fields) == 1 and not table.fields[0].named:
        table = renamed(table, [alias.this], scope)
    if ordinality:
        count = Value([f.value for f in table.fields] + [o.whole for o in table.openings if o.whole])
        table.fields.append(context.field("ordinality", count))
    return renamed(table, names, scope)


def unnested_value(
    array: Value, name: exp.Expr | None, position: exp.Expr | None, node: exp.Expr, scope: Scope
) -> Table:
    """Where the alias is the element itself, and a struct's fields are columns too: BigQuery, Redshift."""
    context = scope.context
    scope.use("rows", array, node)
    element = scope.stepped(part(array, ELEMENT, context.dialect), node)
    fields = struct_fields(element, context.dialect) if context.dialect.unnest == "value" else []
    table = Table(fields or [], element=element)
    if fields is None:
        table.openings = [opaque(_quoted(node, scope), context.text.line(node), Value([element]))]
    elif not fields:
        table.fields.append(context.field(name or "f0_", element))
    if position is not None:
        table.fields.append(context.field(position, scope.stepped(Value([array]), node)))
    return table


def generated_columns(call: exp.Expr, item: exp.Expr, wanted: int, scope: Scope) -> Table:
    """The columns of one call under their own names. `wanted` is how many the SQL goes on to name, if any."""
    context = scope.context
    window = (
        [evaluate(node, scope) for node in call.iter_expressions() if node is not call.this]
        if isinstance(call, exp.Window)
        else []
    )
    if isinstance(call, exp.Anonymous) and call.name.lower() == "table" and call.expressions:
        call = call.expressions[0]
    while isinstance(call, exp.Dot | exp.Window):
        call = call.expression or call.this
    name = "unnest" if isinstance(call, exp.Unnest) else call.name.lower()
    if isinstance(call, _DECLARING):
        values, declared = _declared_columns(call, scope)
        columns = declared or functions.table_function_columns(context.dialect.name, call.key)
    elif isinstance(call, exp.Anonymous | exp.Unnest):
        values = arguments(name, [_without_name(argument) for argument in call.expressions], scope)
        columns = functions.table_function_columns(context.dialect.name, name)
    else:
        values, columns = [evaluate(call, scope)], None
    values += window
    step, everything = scope.step(item), Value(values)
    scope.use("rows", everything, call)
    if name in functions.EXPLODERS and values:
        fields = _exploded(name, call, values, wanted, scope)
    elif columns is not None:
        fields = [context.field(column, everything) for column in columns] or [
            _unnamed(name, everything, scope)
        ]
    else:
        fields = [] if name == "generator" else None
    if fields is None:
        return _unknown_function(call, Value(values, step=step), scope)
    return Table([Field(f.name, f.key, Value(same=[f.value], step=step), f.named) for f in fields])


def unnested_struct(call: exp.Anonymous, item: exp.Expr, scope: Scope) -> Table | None:
    """In DuckDB's select list UNNEST also spreads a struct into columns. None if it yields just one."""
    if call.name.lower() not in ("unnest", "unlist") or not call.expressions:
        return None
    dialect = scope.context.dialect
    options = {option.this.name.lower(): option.args.get("expression") for option in call.expressions[1:]}
    depth = 64 if options.get("recursive") == exp.true() else 1
    if (limit := options.get("max_depth")) and limit.is_int:
        depth = int(limit.name)
    whole = value = evaluate(call.expressions[0], scope)
    while depth and ELEMENT in (layout(value, dialect) or ()):
        scope.use("rows", whole, call)
        value, depth = part(value, ELEMENT, dialect), depth - 1
    if not depth or layout(value, dialect) == []:
        return None
    value = scope.stepped(value, item)
    if layout(value, dialect) is None:
        scope.use("rows", whole, call)
        opening = opaque(_quoted(item, scope), scope.context.text.line(item), Value([value]))
        return None if isinstance(item, exp.Alias) else Table(openings=[opening])
    return Table(_spread(value, depth, options.get("keep_parent_names") == exp.true(), scope))


def values_table(node: exp.Values, scope: Scope) -> Table:
    rows = [_cells(row) for row in node.expressions]
    pattern, first = scope.context.dialect.values_column
    fields = []
    for number, cells in enumerate(zip(*rows, strict=False), first):
        values = [(evaluate(cell, scope), cell) for cell in cells]
        same = [
            v if isinstance(cell, exp.Column) or not cell.find(exp.Column) else scope.stepped(v, cell)
            for v, cell in values
        ]
        fields.append(
            scope.context.field(cells[0].args.get("alias") or pattern.format(number), Value(same=same))
        )
    return Table(fields, Rows())


def _cells(row: exp.Expr) -> list[exp.Expr]:
    cells: list[exp.Expr] = row.expressions
    is_row = len(cells) == 1 and isinstance(cells[0], exp.Anonymous) and cells[0].name.lower() == "row"
    return cells[0].expressions if is_row else cells


def _spread(struct: Value, depth: int, keep_parent_names: bool, scope: Scope) -> list[Field]:
    fields = []
    for field in struct_fields(struct, scope.context.dialect) or ():
        inner = _spread(field.value, depth - 1, keep_parent_names, scope) if depth > 1 else []
        if keep_parent_names:
            inner = [scope.context.field(f"{field.name}.{each.name}", each.value) for each in inner]
        fields += inner or [field]
    return fields


def _exploded(
    name: str, call: exp.Expr, values: list[Value], wanted: int, scope: Scope
) -> list[Field] | None:
    field, dialect = scope.context.field, scope.context.dialect
    if name == "unnest":
        return _unnested(values, wanted, call, scope)
    if name == "stack":
        count = call.expressions[0]
        if not count.is_int or not int(count.name):
            return None
        width = -(-(len(values) - 1) // int(count.name))
        return [field(f"col{at}", Value(same=values[1 + at :: width])) for at in range(width)]
    if name.endswith("_tuple"):
        return [field(f"c{at}", Value([values[0], key])) for at, key in enumerate(values[1:])]
    element = part(values[0], ELEMENT, dialect)
    if name.startswith("inline"):
        return struct_fields(element, dialect) or None
    fields = [field("pos", Value(values))] if name.startswith("pos") else []
    names = layout(values[0], dialect)
    if KEY in (names or ()) or wanted - len(fields) == 2:
        return [*fields, field("key", part(values[0], KEY, dialect)), field("value", element)]
    return [*fields, field("col", element)] if names or wanted else None


def _unnested(arrays: list[Value], wanted: int, call: exp.Expr, scope: Scope) -> list[Field] | None:
    dialect, field = scope.context.dialect, scope.context.field
    elements = [_unnamed("unnest", part(array, ELEMENT, dialect), scope) for array in arrays]
    if dialect.unnest != "fields" or wanted == len(arrays):
        return elements
    fields = []
    for array, element in zip(arrays, elements, strict=True):
        if KEY in (layout(array, dialect) or ()):
            fields += [field("key", part(array, KEY, dialect)), field("value", element.value)]
        else:
            fields += struct_fields(element.value, dialect) or [element]
    if wanted <= len(fields):
        return fields
    if len(arrays) > 1:
        problem = scope.context.problem(
            "the types of these arrays are needed to tell their columns apart", call
        )
        return [field("unnest", problem)] * wanted
    return None


def _declared_columns(call: exp.Expr, scope: Scope) -> tuple[list[Value], list[exp.Expr]]:
    """JSON_TABLE and its like list their own columns."""
    definitions = (exp.JSONColumnDef, exp.ColumnDef, exp.OpenJSONColumnDef)
    nodes = call.dfs(prune=lambda node: isinstance(node, exp.DataType | exp.Query))
    names = [node.this for node in nodes if isinstance(node, definitions) and node.this]
    inputs = [call.this, call.args.get("path"), *(call.args.get("passing") or ())]
    return [evaluate(node, scope) for node in inputs if isinstance(node, exp.Expr)], names


def _unknown_function(call: exp.Expr, value: Value, scope: Scope) -> Table:
    context, step = scope.context, scope.step(call)
    if relation := context.parents.rendered_in(step.sql):
        return context.parents.table(relation, step.line)
    nested = call.find(exp.Query, exp.Table)
    if (
        nested
        and call.name.lower() not in functions.EXPLODERS
        and not isinstance(call, exp.Unnest | exp.Cast)
    ):
        value = context.unsupported("a function that takes a table", call)
    elif call.name.lower() in ("query", "query_table", "result_scan"):
        value = context.unsupported("a query that is built at run time", call)
    elif call.name.lower().startswith(("read_", "external_")) or call.name.lower().endswith(
        ("_scan", "_query")
    ):
        return context.parents.external(call.sql(context.dialect.name, comments=False), step.line)
    return Table(openings=[opaque(_quoted(call, scope), step.line, value)])


def _without_name(argument: exp.Expr) -> exp.Expr:
    """DuckDB's table functions take options as `name = value`."""
    is_option = isinstance(argument, exp.EQ) and isinstance(argument.this, exp.Column) and argument.index
    return argument.expression if is_option or isinstance(argument, exp.Kwarg) else argument


def _unnamed(function: str, value: Value, scope: Scope) -> Field:
    field = scope.context.field(function, value)
    field.named = False
    return field


def _quoted(node: exp.Expr, scope: Scope) -> str:
    return f"`{' '.join(scope.step(node).sql.split())[:60]}`"
