"""UNNEST, EXPLODE and their like, whose columns depend on their arguments' types."""

from sqlglot import exp

from catalog.lineage.expressions import evaluate
from catalog.lineage.nested import ELEMENT, KEY, layout, part, struct_fields
from catalog.lineage.scope import Scope
from catalog.lineage.values import Field, Table, Value, opaque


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
        table.openings = [opaque(scope.quote(node), context.text.line(node), Value([element]))]
    elif not fields:
        table.fields.append(context.field(name or "f0_", element))
    if position is not None:
        table.fields.append(context.field(position, scope.stepped(Value([array]), node)))
    return table


def unnested_struct(call: exp.Anonymous, item: exp.Expr, scope: Scope) -> Table | None:
    """In DuckDB's select list UNNEST also spreads a struct into columns. None if it yields just one."""
    if call.name.lower() not in ("unnest", "unlist") or not call.expressions:
        return None
    dialect = scope.context.dialect
    named = [option for option in call.expressions[1:] if isinstance(option.this, exp.Expr)]
    options = {option.this.name.lower(): option.args.get("expression") for option in named}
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
        opening = opaque(scope.quote(item), scope.context.text.line(item), Value([value]))
        return None if isinstance(item, exp.Alias) else Table(openings=[opening])
    return Table(_spread(value, depth, options.get("keep_parent_names") == exp.true(), scope))


def exploded(name: str, call: exp.Expr, values: list[Value], wanted: int, scope: Scope) -> list[Field] | None:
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


def _spread(struct: Value, depth: int, keep_parent_names: bool, scope: Scope) -> list[Field]:
    fields = []
    for field in struct_fields(struct, scope.context.dialect) or ():
        inner = _spread(field.value, depth - 1, keep_parent_names, scope) if depth > 1 else []
        if keep_parent_names:
            inner = [scope.context.field(f"{field.name}.{each.name}", each.value) for each in inner]
        fields += inner or [field]
    return fields


def _unnested(arrays: list[Value], wanted: int, call: exp.Expr, scope: Scope) -> list[Field] | None:
    dialect, field = scope.context.dialect, scope.context.field
    elements = [scope.context.made_up_field("unnest", part(array, ELEMENT, dialect)) for array in arrays]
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
