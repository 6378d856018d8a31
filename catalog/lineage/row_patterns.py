"""MATCH_RECOGNIZE."""

import re

from sqlglot import exp

from catalog.lineage.expressions import evaluate
from catalog.lineage.names import required_column
from catalog.lineage.scope import Scope, Source
from catalog.lineage.tables import renamed
from catalog.lineage.values import Field, Role, Strength, Table, Value


def match_recognize(node: exp.MatchRecognize, scope: Scope) -> None:
    """Replace the table in `scope` with its matches."""
    context, table, args = scope.context, scope.table, node.args
    for variable in re.findall(r"[^\W\d]\w*", args["pattern"].name if args.get("pattern") else ""):
        scope.sources[context.key(exp.to_identifier(variable))] = [Source(table)]

    def keys(role: Role, nodes: list[exp.Expr]) -> list[Field]:
        for key in nodes:
            scope.use(role, evaluate(key, scope), key)
        return [required_column(table, key.this, scope) for key in nodes if isinstance(key, exp.Column)]

    partition = keys("group", args.get("partition_by") or [])
    order = keys("order", [key.this for key in args["order"].expressions] if args.get("order") else [])
    for definition in args.get("define") or ():
        scope.use("filter", evaluate(definition.this, scope), definition)
    measures = []
    for item in (measure.this for measure in args.get("measures") or ()):
        value = Value([evaluate(item, scope)], strength=Strength.WINDOW, step=scope.step(item))
        measures.append(context.field(item.args.get("alias") or item.name, value))
    if not (args.get("rows") and args["rows"].name.startswith("ALL")):
        result = Table(partition + measures)
    elif context.dialect.name == "snowflake":
        result = Table(table.fields + measures, openings=table.openings)
    else:
        rest = [field for field in table.fields if field not in partition + order]
        result = Table(partition + order + measures + rest, openings=table.openings)
    alias = args.get("alias")
    scope.table = renamed(result, alias.columns if alias else (), scope)
    scope.sources = {context.key(alias.this): [Source(scope.table)]} if alias else {}
