"""Function calls, and the structs and arrays that they build or take apart."""

from collections.abc import Callable, Sequence
from functools import partial

from sqlglot import exp

from catalog.artifacts.lineage import ANY, ELEMENT, KEY
from catalog.lineage.dialects import functions
from catalog.lineage.parse.json_paths import key_or_index
from catalog.lineage.parse.markers import PLAIN_CALL, WITH_CALL, WITHOUT_OPTIONS
from catalog.lineage.resolve import json_reads, json_writes
from catalog.lineage.resolve.json_tables import json_rows
from catalog.lineage.resolve.lambdas import over_elements
from catalog.lineage.resolve.names import descend, expand, search
from catalog.lineage.resolve.nested import (
    alternatives,
    array_of,
    at_path,
    layout,
    map_of,
    part,
    read_by_function,
    read_whole,
    shape,
    struct_fields,
)
from catalog.lineage.resolve.nested_types import JSON, TEXT
from catalog.lineage.resolve.passing import choosing
from catalog.lineage.resolve.scope import Scope
from catalog.lineage.resolve.stars import expand_star, is_star, matched_columns
from catalog.lineage.resolve.values import Field, Strength, Value


def call(node: exp.Anonymous, scope: Scope) -> Value:
    name = node.name.lower().removeprefix(WITHOUT_OPTIONS)
    if (
        scope.definitions
        and (defined := scope.definitions.get(node.name))
        and defined.body.name == PLAIN_CALL
    ):
        return Value([*arguments(name, node.expressions, scope), expand(defined, scope)])
    if name in scope.context.parents.reading_functions:
        unseen = scope.context.unsupported(f"what the function `{node.name}` reads", node)
        return Value([*arguments(name, node.expressions, scope), unseen])
    if functions.is_aggregate(scope.context.dialect, name):
        value = aggregate(lambda: result(name, node.expressions, scope), scope)
        if name in functions.OTHER_ROW:
            value.passes = "value"
        return value
    if functions.makes_rows(scope.context.dialect, name):
        values = arguments(name, node.expressions, scope)
        return _row_function(name, node, values, scope)
    if name == WITH_CALL:
        for variable in node.expressions[:-1]:
            scope = scope.binding([variable.this], scope.context.evaluate(variable.expression, scope))
        return scope.context.evaluate(node.expressions[-1], scope)
    if name == "identifier":
        return scope.context.unsupported("a name that is chosen at run time", node)
    return result(name, node.expressions, scope)


def _row_function(name: str, node: exp.Anonymous, values: list[Value], scope: Scope) -> Value:
    """A call in a select list that makes rows. If it has several columns, they are the fields of one value."""
    context = scope.context
    columns = functions.table_function_columns(context.dialect, name) or ()
    if json := json_rows(name, node, values, scope):
        scope.makes_rows(json.rows, node)
        if len(columns) < 2:
            return json.column("value")
        return Value(parts=[context.field(column, json.column(column)) for column in columns])
    if name in ("unnest", "explode", "explode_outer") and values:
        scope.makes_rows(Value([shape(values[0], context.dialect), *values[1:]]), node)
        return part(values[0], ELEMENT, context.dialect)
    scope.makes_rows(Value(values), node)
    return Value(values, parts=[context.field(column, Value()) for column in columns] or None)


def aggregate(compute: Callable[[], Value], scope: Scope) -> Value:
    was_inside, scope.in_aggregate = scope.in_aggregate, True
    value = compute()
    scope.in_aggregate = was_inside
    scope.aggregates += 1
    return Value(same=(value,), strength=Strength.AGGREGATE)


def arguments(name: str, nodes: Sequence[exp.Expr], scope: Scope) -> list[Value]:
    keyword = scope.context.dialect.keyword_arguments.get((name, len(nodes)))
    return [
        Value() if at == keyword and _is_keyword(name, node, scope) else scope.context.evaluate(node, scope)
        for at, node in enumerate(nodes)
    ]


def is_date_part(node: exp.Expr, scope: Scope) -> bool:
    return scope.context.dialect.keyword_date_parts and _is_keyword("", node, scope)


def is_unpacked(node: exp.Columns) -> bool:
    """`*COLUMNS(...)` is several arguments of one call, where `COLUMNS(...)` repeats the call."""
    caller = node.find_ancestor(exp.Anonymous, exp.Select)
    return bool(node.args.get("unpack")) or (caller is not None and caller.name.lower() == "unpack")


def subscript(value: Value, indexes: Sequence[exp.Expr], scope: Scope) -> Value:
    dialect = scope.context.dialect
    inputs = [scope.context.evaluate(index, scope) for index in indexes]
    names = layout(value, dialect) or ()
    if len(indexes) != 1:
        return Value([value, *inputs])
    index = indexes[0]
    if isinstance(index, exp.Slice):
        return Value(inputs, [value]) if names else Value([value, *inputs])
    if index.is_string:
        is_struct = names and ELEMENT not in names and not any(each.is_json for each in alternatives(value))
        if is_struct:
            return descend(value, [index], scope)
        # PostgreSQL takes `['0']` for an index if the value is an array.
        return at_path(value, [key_or_index(index.name) if dialect.json_operators else index.name], dialect)
    if KEY in names:
        keys = read_whole(value, "computed key") if not index.is_number else part(value, KEY, dialect)
        return Value([*inputs, keys], [part(value, ELEMENT, dialect)])
    if ELEMENT in names or index.is_int or (index.parent and index.parent.args.get("offset") is not None):
        return Value(inputs, [part(value, ELEMENT, dialect)])
    return Value([read_whole(value, "computed key"), *inputs])


def array(items: Sequence[exp.Expr], scope: Scope) -> Value:
    return array_of(Value(same=[scope.context.evaluate(item, scope) for item in items]))


def struct(items: Sequence[exp.Expr], scope: Scope, *, takes_names: bool = True) -> Value:
    """With `takes_names`, a column gives its name to its field: `struct(a)`, but not `row(a)`."""
    context = scope.context
    fields: list[Field] = []
    for item in items:
        if is_star(item) or (isinstance(item, exp.Columns) and is_unpacked(item)):
            table = expand_star(item, scope) if is_star(item) else matched_columns(item, scope)
            if table.gaps:
                return Value([context.evaluate(each, scope) for each in items])
            fields += table.fields
            continue
        name = item.this.name if isinstance(item, exp.PropertyEQ | exp.Kwarg) else item.alias
        implied = item.name if isinstance(item, exp.Column | exp.Dot) else f"col{len(fields) + 1}"
        is_named = bool(name) or (takes_names and isinstance(item, exp.Column | exp.Dot))
        fields.append(Field(name or implied, "", context.evaluate(item, scope), named=is_named))
    return Value(parts=fields, is_json=takes_names and context.dialect.dots_read_json)


def result(name: str, nodes: Sequence[exp.Expr], scope: Scope) -> Value:
    if name in functions.STRUCTS:
        return struct(nodes, scope, takes_names=name.startswith("struct"))
    if name in functions.OVER_ELEMENTS and (value := over_elements(name, nodes, scope)):
        return value
    if name in functions.ARRAYS:
        return array(nodes, scope)
    if name in functions.SUBSCRIPTS and len(nodes) == 2:
        return subscript(scope.context.evaluate(nodes[0], scope), nodes[1:], scope)
    if name.startswith("count") and len(nodes) == 1 and _counts_rows(nodes[0], scope):
        return Value(parts=())
    values = arguments(name, nodes, scope)
    if not values:
        return Value()
    if json_reads.is_reader(name, scope.context.dialect):
        return json_reads.function(name, nodes, values, scope)
    if name in functions.TO_JSON:
        return Value(values[1:], values[:1], type=JSON)
    if name in functions.TO_JSON_TEXT:
        return Value(values[1:], values[:1], type=TEXT)
    if name in functions.SIZES:
        return Value([shape(values[0], scope.context.dialect), *values[1:]])
    if name in functions.ANY_ARGUMENT:
        return Value(same=values)
    if name in functions.CHOSEN_BY_SECOND:
        # With a third argument it gives an array of that many.
        return Value(choosing(values[1:]), [array_of(values[0])] if len(values) == 3 else values[:1])
    if name in functions.FIRST_ARGUMENT:
        return Value(values[1:], values[:1])
    if name in functions.CHOSEN_FROM_FIRST:
        return Value(values, values[:1])
    if name in functions.COLLECT:
        return Value(values[1:], [array_of(values[0])])
    if name in functions.PLAIN_ARRAYS:
        return Value(values, [array_of(Value(parts=()))])
    if name in functions.OTHER_ARRAYS:
        return array_of(Value(values))
    if name in functions.MAPPINGS and len(values) == 2:
        return Value(values[:1], [array_of(values[1])])
    if (builder := _BUILDERS.get(name)) and (value := builder(nodes, values, scope)):
        return value
    is_known = name.upper() in exp.FUNCTION_BY_NAME
    if scope.context.parents.has_nested_columns or not is_known:
        values = [read_by_function(value, is_known, scope.context.dialect) for value in values]
    return Value(values, passes=functions.HIDING.get(name))


def _concat(_: Sequence[exp.Expr], values: list[Value], scope: Scope) -> Value | None:
    """Of arrays, not of strings."""
    is_array = any(ELEMENT in (layout(value, scope.context.dialect) or ()) for value in values)
    return Value(same=values) if is_array else None


def _named_struct(nodes: Sequence[exp.Expr], values: list[Value], _: Scope) -> Value | None:
    if len(nodes) % 2 or not all(name.is_string for name in nodes[::2]):
        return None
    pairs = zip(nodes[::2], values[1::2], strict=True)
    return Value(parts=[Field(name.name, "", value) for name, value in pairs])


def _map(nodes: Sequence[exp.Expr], values: list[Value], scope: Scope) -> Value | None:
    if scope.context.dialect.map_takes_pairs:
        return map_of(Value(same=values[::2]), Value(same=values[1::2]))
    return _map_from_arrays(nodes, values, scope)


def _map_from_arrays(_: Sequence[exp.Expr], values: list[Value], scope: Scope) -> Value | None:
    return map_of(*(part(v, ELEMENT, scope.context.dialect) for v in values)) if len(values) == 2 else None


def _zip(nodes: Sequence[exp.Expr], values: list[Value], scope: Scope) -> Value:
    fields = []
    for at, (node, value) in enumerate(zip(nodes, values, strict=True)):
        is_named = isinstance(node, exp.Column)
        element = part(value, ELEMENT, scope.context.dialect)
        fields.append(Field(node.name if is_named else str(at), "", element, is_named))
    return array_of(Value(parts=fields))


def _entries(_: Sequence[exp.Expr], values: list[Value], scope: Scope) -> Value:
    key, value = (part(values[0], name, scope.context.dialect) for name in (KEY, ANY))
    return array_of(Value(parts=[Field("key", "", key), Field("value", "", value)]))


def _side_of_map(side: str, _: Sequence[exp.Expr], values: list[Value], scope: Scope) -> Value:
    return array_of(part(values[0], side, scope.context.dialect))


def _struct_insert(nodes: Sequence[exp.Expr], values: list[Value], scope: Scope) -> Value | None:
    fields = struct_fields(values[0], scope.context.dialect)
    added = [Field(node.name, "", value) for node, value in zip(nodes[1:], values[1:], strict=True)]
    return Value(parts=fields + added) if fields else None


def _nullif(nodes: Sequence[exp.Expr], values: list[Value], _: Scope) -> Value:
    """The result depends on every field of the first argument, unless the second is empty, like `'{}'`."""
    other = json_reads.unwrapped(nodes[-1])
    is_empty = other.is_string and other.name in ("", "{}", "[]", "null")
    return Value(values[1:] if is_empty else values, values[:1])


def _length(_: Sequence[exp.Expr], values: list[Value], scope: Scope) -> Value | None:
    """Of an array, not of a string."""
    dialect = scope.context.dialect
    return Value([shape(values[0], dialect)]) if ELEMENT in (layout(values[0], dialect) or ()) else None


def _if(_: Sequence[exp.Expr], values: list[Value], __: Scope) -> Value:
    return Value(values[:1], values[1:])


_BUILDERS: dict[str, json_writes.Builder] = {
    "named_struct": _named_struct,
    "concat": _concat,
    "map": _map,
    "map_from_arrays": _map_from_arrays,
    "arrays_zip": _zip,
    "zip": _zip,
    **json_writes.BUILDERS,
    "nullif": _nullif,
    "len": _length,
    "length": _length,
    "map_entries": _entries,
    "map_keys": partial(_side_of_map, KEY),
    "map_values": partial(_side_of_map, ANY),
    "struct_insert": _struct_insert,
    "if": _if,
    "iff": _if,
}


def _counts_rows(node: exp.Expr, scope: Scope) -> bool:
    """Whether this argument of `count` is a `*` or `t.*` that reads no column."""
    is_qualified = isinstance(node, exp.Column) and not scope.context.dialect.count_star_skips_nulls
    star = node.this if is_qualified else node
    return isinstance(star, exp.Star) and not any(star.args.values())


def _is_keyword(function: str, node: exp.Expr, scope: Scope) -> bool:
    if isinstance(node, exp.Anonymous):
        return node.name.lower() == "week"  # BigQuery's `week(monday)`
    if not isinstance(node, exp.Column) or node.table or node.name.lower() not in functions.DATE_PARTS:
        return False
    if function != "trunc" or node.parent is None or search([node.this], scope)[0] is None:
        return True
    # In `trunc(x, d)`, `d` is a date part if `x` is a date, and a column of decimal places if it is a number.
    type_ = str(scope.context.evaluate(node.parent.expressions[0], scope).type).lower()
    return "date" in type_ or "time" in type_
