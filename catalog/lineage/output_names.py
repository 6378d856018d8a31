"""What each warehouse calls a column that has no alias."""

from sqlglot import exp

from catalog.lineage.scope import Scope
from catalog.lineage.values import Field, Value

_NAMED_BY_OPERAND = (exp.Cast, exp.Paren, exp.Window, exp.Filter, exp.WithinGroup, exp.Bracket, exp.Collate)


def unaliased(node: exp.Expr, value: Value, earlier: list[Field], scope: Scope) -> Field:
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
    return context.made_up_field(made_up, value)


def _implied_name(node: exp.Expr, scope: Scope) -> exp.Expr | str | None:
    dialect = scope.context.dialect
    if isinstance(node, exp.Column | exp.Dot):
        last = node.this if isinstance(node, exp.Column) else node.expression
        if isinstance(last, exp.Identifier) or dialect.unnamed_column != "function":
            return last if isinstance(last, exp.Identifier) else None
        return _implied_name(last, scope)
    if dialect.name == "databricks" and isinstance(node, exp.Cast):
        return _implied_name(node.this, scope)
    if dialect.name == "databricks" and node.args.get("variant_extract"):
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
