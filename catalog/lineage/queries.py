"""A query, clause by clause in the order that SQL gives them meaning."""

from collections.abc import Callable
from functools import partial

from sqlglot import exp

from catalog.errors import CatalogError
from catalog.lineage.clauses import add_filters, add_ordering
from catalog.lineage.dialects import Aliases, words
from catalog.lineage.generators import values_table
from catalog.lineage.joins import is_joined_table, read_from
from catalog.lineage.names import required_column, row_of
from catalog.lineage.nested import struct_fields
from catalog.lineage.pivots import apply_pivot
from catalog.lineage.projection import offer_later_aliases, project
from catalog.lineage.row_patterns import match_recognize
from catalog.lineage.scope import Scope
from catalog.lineage.set_operations import combine
from catalog.lineage.tables import renamed, without_duplicates
from catalog.lineage.values import Field, Rows, Table, Value, opaque

_MAX_COLUMNS = 50_000  # stars over self-joins can double them at every CTE
# Anything else that sqlglot hangs on a SELECT is reported, so that new syntax can't be skipped in silence.
_UNDERSTOOD = words("""
    with_ kind expressions hint distinct into from_ operation_modifiers exclude match laterals joins connect
    prewhere where group having qualify windows distribute sort cluster order limit offset locks sample
    settings format options
""")


def resolve_query(node: exp.Expr, outer: Scope, on_anchor: Callable[[Table], None] | None = None) -> Table:
    if with_ := node.args.get("with_"):
        outer = outer.child()
        _define_ctes(with_, outer)
    scope = outer.child()
    if isinstance(node, exp.Select):
        return _select(node, scope)
    if isinstance(node, exp.SetOperation):
        table = combine(node, scope, on_anchor)
    elif isinstance(node, exp.Values):
        table = values_table(node, scope)
    elif isinstance(node, exp.Pivot):
        read_from(node.this, (), scope)
        table = apply_pivot(node, scope)
    elif isinstance(node, exp.Subquery) and not is_joined_table(node):
        table = resolve_query(node.this, outer, on_anchor)
    elif isinstance(node, exp.Subquery):
        read_from(node, (), scope)
        table = scope.table
    else:
        value = scope.context.unsupported(node.key.upper(), node)
        table = Table(openings=[opaque("a statement", scope.context.text.line(node), value)])
    if table.rows and table.rows is not scope.rows:
        scope.rows.inputs.append(table.rows)
    scope.table, scope.sources = table, {}
    result = Table(table.fields, scope.rows, table.openings, element=table.element)
    add_ordering(node, result, scope)
    return result


def _select(select: exp.Select, scope: Scope) -> Table:
    context, args = scope.context, select.args
    for clause in args.keys() - _UNDERSTOOD:
        if args[clause]:
            context.unsupported(f"the {clause.strip('_').upper()} clause", select)
    if context.dialect.aliases_in_joins:
        offer_later_aliases(select, scope)
    if from_ := args.get("from_"):
        read_from(from_.this, [*(args.get("joins") or ()), *(args.get("laterals") or ())], scope)
    elif laterals := args.get("laterals"):
        read_from(laterals[0], laterals[1:], scope)
    if match := args.get("match"):
        match_recognize(match, scope)
    for window in args.get("windows") or ():
        scope.windows[context.key(window.this)] = window
    scope.precedence = context.dialect.select_aliases
    if scope.precedence is not Aliases.FIRST:
        scope.later_aliases = {}
    _offer_time_windows(select, scope)
    output, items = project(select, scope)
    for window in scope.windows.values():  # even one that nothing uses must resolve
        for part in window.iter_expressions():
            context.evaluate(part, scope)
    if len(output.fields) > _MAX_COLUMNS:
        raise CatalogError(f"a query has more than {_MAX_COLUMNS} columns", line=context.text.line(select))
    add_filters(select, output, items, scope)
    output.rows = scope.rows
    if args.get("kind") == "STRUCT":
        output.element = row_of(output, scope)
    elif args.get("kind") == "VALUE" and output.fields:
        element = output.fields[0].value
        fields = struct_fields(element, context.dialect)
        openings = [opaque("SELECT AS VALUE", context.text.line(select), element)] if fields is None else []
        return Table(
            fields or ([] if openings else output.fields), scope.rows, openings, output.ordering, element
        )
    return output


def _offer_time_windows(select: exp.Select, scope: Scope) -> None:
    """In Spark, `group by window(at, '1 day')` makes a column called `window`."""
    for key in select.args["group"].expressions if select.args.get("group") else ():
        if isinstance(key, exp.Anonymous) and key.name.lower() in ("window", "session_window"):
            field = scope.context.field(key.name, scope.stepped(scope.context.evaluate(key, scope), key))
            scope.aliases[field.key] = field


def _define_ctes(with_: exp.With, scope: Scope) -> None:
    context = scope.context
    ctes = [cte for cte in with_.expressions if not context.parents.is_injected(cte.alias)]
    if with_.args.get("recursive"):  # which also lets a CTE read a later one
        scope.ctes = {_key(cte, scope): partial(_define, cte, scope) for cte in reversed(ctes)}
    promised = dict(scope.ctes)
    for cte in ctes:
        key = _key(cte, scope)
        if promised.pop(key, None) is None or not isinstance(scope.ctes[key], Table):
            _define(cte, scope)


def _key(cte: exp.CTE, scope: Scope) -> str:
    return scope.context.key(cte.args["alias"].this)


def _define(cte: exp.CTE, scope: Scope) -> Table:
    context, alias = scope.context, cte.args["alias"]
    key = _key(cte, scope)
    with_ = cte.parent or cte
    if not isinstance(scope.ctes.get(key), Table):
        scope.ctes.pop(key, None)  # until it has a first branch, its name means whatever it meant outside
    if cte.args.get("scalar"):  # ClickHouse's `with 1 as x`
        scope.table = Table(
            [*scope.table.fields, context.field(alias.this, context.evaluate(cte.this, scope))]
        )
        return scope.table
    earlier = Table(rows=Rows())
    loops: list[list[Value]] = []

    def on_anchor(anchor: Table) -> None:
        """The rows so far are the anchor's and, once those are resolved, every other branch's."""
        anchor = renamed(anchor, alias.columns, scope)
        loops.extend([] for _ in anchor.fields)
        pairs = zip(anchor.fields, loops, strict=True)
        earlier.fields = [
            Field(f.name, f.key, Value(loop, [f.value], carried=f.value.carried)) for f, loop in pairs
        ]
        earlier.openings = anchor.openings
        scope.ctes[key] = earlier

    may_recur = with_.args.get("recursive") or context.dialect.implicit_recursion
    table = resolve_query(cte.this, scope.child(alias.name), on_anchor if may_recur else None)
    table = renamed(table, alias.columns, scope)
    for loop, field in zip(loops, table.fields, strict=False):
        loop.append(field.value)
    for name in cte.args.get("key_expressions") or ():  # DuckDB's USING KEY
        if table.rows:
            inner = Scope(context, scope, alias.name, rows=table.rows)
            inner.use("rows", required_column(table, name, scope).value, name)
    if context.dialect.renames_duplicates:
        table = without_duplicates(table, context.dialect)
    scope.ctes[key] = table
    return table
