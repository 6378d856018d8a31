"""Functions that yield rows."""

from collections.abc import Sequence

from msgspec.structs import replace
from sqlglot import exp

from catalog.errors import CatalogError
from catalog.lineage import functions
from catalog.lineage.calls import arguments
from catalog.lineage.expressions import evaluate
from catalog.lineage.scope import Scope
from catalog.lineage.tables import renamed
from catalog.lineage.unnesting import exploded
from catalog.lineage.values import Field, Table, Value, opaque

_DECLARING = (exp.JSONTable, exp.XMLTable, exp.OpenJSON)
_RUN_A_QUERY = ("query", "query_table", "result_scan")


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
        only = table.fields[0]
        table.fields = [replace(context.field(alias.this or only.name, only.value), former_key=only.key)]
    if ordinality:
        count = Value([f.value for f in table.fields] + [o.whole for o in table.openings if o.whole])
        table.fields.append(context.field("ordinality", count))
    return renamed(table, names, scope)


def generated_columns(node: exp.Expr, item: exp.Expr, wanted: int, scope: Scope) -> Table:
    """The columns of one call under their own names. `wanted` is how many the SQL goes on to name, if any."""
    context = scope.context
    call, partitioning = _unwrapped(node)
    name = call.name.lower() if isinstance(call, exp.Anonymous) else call.key
    columns: Sequence[exp.Expr | str] | None = functions.table_function_columns(context.dialect.name, name)
    if isinstance(call, _DECLARING):
        values, declared = _declared_columns(call, scope)
        columns = declared or columns
    elif isinstance(call, exp.Anonymous | exp.Unnest):
        values = arguments(name, [_without_name(argument) for argument in call.expressions], scope)
    else:
        values = [evaluate(call, scope)]
    step, everything = scope.step(item), Value(values + [evaluate(key, scope) for key in partitioning])
    scope.use("rows", everything, call)
    if name in functions.EXPLODERS and values:
        fields = exploded(name, call, values, wanted, scope)
    elif columns is not None:
        fields = [context.field(column, everything) for column in columns] or [
            context.made_up_field(name, everything)
        ]
    else:
        fields = [] if name == "generator" else None  # Snowflake's makes rows with no columns
    if fields is None:
        return _unknown_function(name, call, Value([everything], step=step), scope)
    return Table([Field(f.name, f.key, Value(same=[f.value], step=step), f.named) for f in fields])


def _unwrapped(node: exp.Expr) -> tuple[exp.Expr, list[exp.Expr]]:
    """The call in `table(schema.call(...) over (...))`, and the keys of that window."""
    if isinstance(node, exp.Anonymous) and node.name.lower() == "table" and node.expressions:
        node = node.expressions[0]
    keys = []
    if isinstance(node, exp.Window):
        node, keys = node.this, [key for key in node.iter_expressions() if key is not node.this]
    if isinstance(node, exp.Dot) and not node.expression:
        raise CatalogError("the SQL could not be parsed: no name follows a `.`")
    return node.expression if isinstance(node, exp.Dot) else node, keys


def _declared_columns(call: exp.Expr, scope: Scope) -> tuple[list[Value], list[exp.Expr]]:
    """JSON_TABLE and its like list their own columns."""
    definitions = (exp.JSONColumnDef, exp.ColumnDef, exp.OpenJSONColumnDef)
    nodes = call.dfs(prune=lambda node: isinstance(node, exp.DataType | exp.Query))
    names = [node.this for node in nodes if isinstance(node, definitions) and node.this]
    inputs = [call.this, call.args.get("path"), *(call.args.get("passing") or ())]
    return [evaluate(node, scope) for node in inputs if isinstance(node, exp.Expr)], names


def _unknown_function(name: str, call: exp.Expr, value: Value, scope: Scope) -> Table:
    context, step = scope.context, scope.step(call)
    if relation := context.parents.rendered_in(step.sql):
        return context.parents.table(relation, step.line)
    only_reshapes = name in functions.EXPLODERS or name.startswith(("json", "xml", "cast"))
    if name in _RUN_A_QUERY:
        value = context.unsupported("a query that is built at run time", call)
    elif not only_reshapes and call.find(exp.Query, exp.Table):
        value = context.unsupported("a function that takes a table", call)
    elif not only_reshapes and not any(
        _without_name(each).find(exp.Column) for each in call.iter_expressions()
    ):
        # It is given no data, so it finds its own: in a file, say.
        return context.parents.external(call.sql(context.dialect.name, comments=False), step.line)
    return Table(openings=[opaque(scope.quote(call), step.line, value)])


def _without_name(argument: exp.Expr) -> exp.Expr:
    """DuckDB's table functions take options as `name = value`."""
    is_option = isinstance(argument, exp.EQ) and isinstance(argument.this, exp.Column) and argument.index
    return argument.expression if is_option or isinstance(argument, exp.Kwarg) else argument
