"""The select list."""

import re
from contextlib import suppress

from sqlglot import exp

from catalog.lineage import functions
from catalog.lineage.calls import is_unpacked
from catalog.lineage.dialects import Aliases
from catalog.lineage.expressions import evaluate
from catalog.lineage.generators import generated_columns, unnested_struct
from catalog.lineage.names import descend, lookup, path_of
from catalog.lineage.patterns import Unreadable, regex
from catalog.lineage.scope import Scope
from catalog.lineage.stars import expand_star, is_star, matched_columns, without
from catalog.lineage.tables import renamed
from catalog.lineage.values import Field, Table, Value, opaque

Items = dict[Field, exp.Expr]  # the item of the select list that each column came from


def project(select: exp.Select, scope: Scope) -> tuple[Table, Items]:
    nodes = select.expressions
    if len(nodes) == 1 and type(nodes[0]) is exp.Star and not any(nodes[0].args.values()):
        whole = scope.table
        if not select.args.get("exclude"):
            return Table(whole.fields, openings=whole.openings, index=whole.index), {}
    table, items = Table(), Items()
    for node in nodes:
        before = scope.aggregates
        several = _several(node, scope)
        fields = several.fields if several else [_single(node, table.fields, scope)]
        if several:
            table.openings = [*table.openings, *several.openings]
        for field in fields:
            items[field] = node
            if scope.aggregates > before:
                scope.aggregated.add(field.value)
            if isinstance(node, exp.Alias | exp.Aliases):
                scope.aliases[field.key] = field
        table.fields += fields
    return without(table, select.args["exclude"], scope) if select.args.get("exclude") else table, items


def _single(item: exp.Expr, earlier: list[Field], scope: Scope) -> Field:
    context = scope.context
    alias = item.args["alias"] if type(item) is exp.Alias else None
    node = item.this if alias else item
    if alias and scope.later_aliases:
        scope.later_aliases.pop(context.key(alias), None)
    while type(node) is exp.Paren:
        node = node.this
    if type(node) is exp.Column and type(node.args["this"]) is exp.Identifier:
        column, rest = lookup(path_of(node), scope)
        if not rest and not alias:
            return Field(column.name, column.key, column.value)
        value = scope.stepped(descend(column.value, rest, scope), item) if rest else column.value
    else:
        value = evaluate(node, scope)
        if not isinstance(node, exp.PositionalColumn | exp.Parameter) or not value.origin:
            value = scope.stepped(value, item)
    return context.field(alias, value) if alias else _unnamed(node, value, earlier, scope)


def _several(item: exp.Expr, scope: Scope) -> Table | None:
    """The columns of an item that may yield more than one."""
    node = item.this if type(item) is exp.Alias or type(item) is exp.Aliases else item
    table = None
    if is_star(node) and (node is item or isinstance(item, exp.Aliases) or type(node) in _FILTERED):
        table = expand_star(node, scope)
        if isinstance(item, exp.Alias):
            table = Table([_templated(item, node.expression, field, scope) for field in table.fields])
    elif scope.context.has_columns_calls and (call := _repeating_call(node)):
        return _repeated(item, call, scope)
    elif type(node) is exp.Anonymous and node.name.lower() in functions.EXPLODERS:
        if scope.context.dialect.name == "duckdb":
            return unnested_struct(node, item, scope)
        if node.name.lower() != "unnest" and not isinstance(item, exp.Alias):
            table = generated_columns(node, item, len(item.expressions) if node is not item else 0, scope)
        elif node.name.lower() == "stack":
            table = renamed(generated_columns(node, item, 1, scope), [item.args["alias"]], scope)
    elif isinstance(node, exp.Apply | exp.QueryTransform):
        return Table(
            openings=[opaque("a transformation", scope.context.text.line(node), evaluate(node, scope))]
        )
    return renamed(table, item.expressions, scope) if table and isinstance(item, exp.Aliases) else table


_FILTERED = (exp.Like, exp.ILike, exp.Glob, exp.RegexpFullMatch, exp.SimilarTo)


def _repeating_call(node: exp.Expr) -> exp.Columns | None:
    calls = node.walk(prune=lambda child: isinstance(child, exp.Query | exp.Columns))
    return next((call for call in calls if isinstance(call, exp.Columns) and not is_unpacked(call)), None)


def _repeated(item: exp.Expr, call: exp.Columns, scope: Scope) -> Table:
    """An expression over COLUMNS(...) is one expression for each column that matches."""
    matched, fields = matched_columns(call, scope), []
    for scope.each, column in enumerate(matched.fields):
        value = evaluate(item, scope)
        field = Field(
            column.name, column.key, value if item.unalias() is call else scope.stepped(value, item)
        )
        fields.append(_templated(item, call.this, field, scope) if isinstance(item, exp.Alias) else field)
    scope.each = None
    return Table(fields, openings=matched.openings)


def _templated(item: exp.Alias, pattern: exp.Expr | None, field: Field, scope: Scope) -> Field:
    r"""In such an alias `\0` is the column's name, and `\1` the first group of the pattern."""
    groups: tuple[str | None, ...] = (field.name,)
    with suppress(Unreadable):
        if pattern and pattern.is_string and (match := regex(pattern.name).search(field.name)):
            groups += match.groups()
    name = re.sub(r"\\(\d)", lambda number: (*groups, *[""] * 9)[int(number[1])] or "", item.alias)
    return scope.context.field(name or field.name, field.value)


def _unnamed(node: exp.Expr, value: Value, earlier: list[Field], scope: Scope) -> Field:
    context, style = scope.context, scope.context.dialect.unnamed_column
    if name := _implied_name(node, scope):
        return context.field(name, value)
    if isinstance(node, exp.PositionalColumn) and value.origin:
        return context.field(value.origin.column, value)
    if style == "function":
        made_up = "?column?"
    elif style == "text":
        made_up = value.step.sql if value.step else node.sql(context.dialect.name)
    else:
        made_up = style.format(sum(not field.named for field in earlier) if style == "f{}_" else len(earlier))
    field = context.field(made_up, value)
    field.named = False
    return field


def _implied_name(node: exp.Expr, scope: Scope) -> exp.Expr | str | None:
    dialect = scope.context.dialect
    if isinstance(node, exp.Column | exp.Dot):
        last = node.this if isinstance(node, exp.Column) else node.expression
        if isinstance(last, exp.Identifier) or dialect.unnamed_column != "function":
            return last if isinstance(last, exp.Identifier) else None
        return _implied_name(last, scope)
    if dialect.name in ("spark", "databricks") and isinstance(node, exp.Cast):
        return _implied_name(node.this, scope)
    if dialect.name in ("spark", "databricks") and node.args.get("variant_extract"):
        return str(node.expression.expressions[-1].this)
    if dialect.unnamed_column != "function":
        return None
    if isinstance(node, _NAMED_BY_OPERAND):
        inner = _implied_name(node.this, scope)
        return inner or (node.to.sql(dialect.name).partition("(")[0] if isinstance(node, exp.Cast) else None)
    if isinstance(node, exp.Subquery) and node.selects:
        return node.selects[0].args.get("alias") or _implied_name(node.selects[0], scope)
    if isinstance(node, exp.Case):
        return (node.args.get("default") and _implied_name(node.args["default"], scope)) or "case"
    if isinstance(node, exp.Anonymous):
        return node.name
    if isinstance(node, exp.GroupConcat):
        return "listagg" if dialect.name == "redshift" else "string_agg"
    return node.sql_name() if isinstance(node, exp.Func) and not isinstance(node, exp.Binary) else None


_NAMED_BY_OPERAND = (exp.Cast, exp.Paren, exp.Window, exp.Filter, exp.WithinGroup, exp.Bracket, exp.Collate)


def offer_later_aliases(select: exp.Select, scope: Scope) -> None:
    """For the dialects in which an alias can be used before the select list defines it."""
    aliases = (item for item in select.expressions if isinstance(item, exp.Alias))
    scope.later_aliases = {scope.context.key(item.args["alias"]): item for item in aliases}
    scope.precedence = Aliases.AFTER_COLUMNS
