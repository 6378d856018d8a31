"""The type of each expression and value of a resolved query.

The resolver has already decided what every name means. It notes the value of each expression that it evaluates,
and this module follows those notes, so it knows nothing of scopes, stars or joins.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace
from sqlglot import exp

from catalog.artifacts.lineage import ELEMENT, KEY
from catalog.lineage.jobs import ColumnType
from catalog.lineage.resolve.values import Value
from catalog.lineage.types.coercion import collected, common, named, operated, settled, unsized
from catalog.lineage.types.datatypes import BOOLEAN, NULL, NUMBERS, UNKNOWN, Family, K, Type, map_of
from catalog.lineage.types.dialects import TypeRules
from catalog.lineage.types.functions import Call, result_of, struct_of
from catalog.lineage.types.spelling import differ, from_node, read_type
from catalog.masking.redaction import LABEL

SIGNS: dict[type[exp.Expr], str] = {
    exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.Mod: "%", exp.IntDiv: "//", exp.Pow: "^",
}  # fmt: skip
# Masking writes this and a zero in place of a number that came from outside the project.
_MASKED_NUMBER = re.compile(rf"{LABEL.pattern} \*/ (?=0)")
# These stand for a value that something else made.
_REFERENCES = (exp.Column, exp.Query, exp.PositionalColumn, exp.Parameter, exp.Columns, exp.Star, exp.Lambda)
_LEAVES = (*_REFERENCES, exp.DataType)
_WRAPPERS = (
    exp.Paren, exp.Alias, exp.Window, exp.Filter, exp.IgnoreNulls, exp.RespectNulls, exp.Order, exp.Ordered,
    exp.Limit, exp.HavingMax, exp.Collate, exp.SafeFunc,
)  # fmt: skip
_CONDITIONS = (exp.Predicate, exp.And, exp.Or, exp.Not, exp.Boolean, exp.RegexpLike, exp.RegexpILike)


class Inference:
    def __init__(
        self,
        notes: Sequence[tuple[exp.Expr, Value]],
        parents: Mapping[str, Mapping[str, ColumnType]],
        rules: TypeRules,
        sql: str,
    ) -> None:
        self.rules, self._parents = rules, parents
        self._masked = {match.end() for match in _MASKED_NUMBER.finditer(sql)}
        self._values: dict[int, Value] = {}  # by the id of an expression
        self._makers: dict[Value, exp.Expr] = {}
        self.unions: list[tuple[exp.SetOperation, Value]] = []  # each column of each set operation
        self._of_nodes: dict[int, Type] = {}
        self._of_values: dict[Value, Type] = {}
        seen: set[Value] = set()
        for node, value in notes:
            is_union = isinstance(node, exp.SetOperation) and not value.rows and not value.step
            if not is_union:
                self._values.setdefault(id(node), value)
            if value in seen:
                continue
            seen.add(value)
            if is_union and isinstance(node, exp.SetOperation):
                self.unions.append((node, value))
                self._makers[value] = node
            elif not (isinstance(node, _REFERENCES) or value.origin or value.part_of):
                self._makers[value] = node
        for _, value in notes:  # inputs come first, so no chain of CTEs recurses deeply
            self.of_value(value)

    def of_value(self, value: Value) -> Type:
        if value not in self._of_values:
            self._of_values[value] = UNKNOWN  # for a value that feeds itself
            self._of_values[value] = self._of_value(value)
        return self._of_values[value]

    def _of_value(self, value: Value) -> Type:
        maker = self._makers.get(value)
        if isinstance(maker, exp.SetOperation):
            return self._of_union(maker, value)
        if maker and isinstance(maker.parent, exp.Table | exp.Lateral):  # a series, which there makes rows
            return self.of(maker).element or self.of(maker)
        if maker:
            return self.of(maker)
        if value.part_of:
            return _part(self.of_value(value.part_of[0]), value.part_of[1])
        if (origin := value.origin) and not origin.path:
            known = self._parents.get(origin.node or "", {}).get(origin.column)
            type_ = read_type(known.text, self.rules.dialect) if known else UNKNOWN
            return type_ if known and known.is_certain else type_.doubted()
        if isinstance(value.type, str) and value.type and not value.rows:  # a column of its own, older table
            return read_type(value.type, self.rules.dialect).doubted()
        if len(value.same) == 1:
            return self.of_value(value.same[0])
        return common([self.of_value(each) for each in value.same], self.rules).doubted()

    def arms(self, union: Value) -> list[Type]:
        return [self.of_value(arm) for arm in (*union.same, *union.subtracted)]

    def _of_union(self, node: exp.SetOperation, value: Value) -> Type:
        arms = self.arms(value)
        type_ = common(arms, self.rules, is_union=True)
        with_ = node.find_ancestor(exp.With)
        is_recursive = with_ is not None and with_.args.get("recursive")
        if is_recursive and type_ and (differ(type_, arms[0]) or arms[0].kind is K.NULL):
            return UNKNOWN  # a recursive CTE keeps its first branch's type
        is_guess = not self.rules.is_exact and any(arm.kind is not type_.kind for arm in arms)
        return type_.doubted() if is_guess else type_

    def of(self, root: exp.Expr) -> Type:
        """Not recursive, since a thousand terms joined by `+` make a tree a thousand levels deep."""
        if (known := self._of_nodes.get(id(root))) is not None:
            return known
        waiting, order = [root], []
        while waiting:
            node = waiting.pop()
            if id(node) not in self._of_nodes:
                order.append(node)
                if not isinstance(node, _LEAVES):
                    waiting += node.iter_expressions()
        for node in reversed(order):
            type_ = self._of_node(node)
            is_sure = self.rules.is_exact or isinstance(node, (exp.Cast, exp.Paren, exp.Alias, *_REFERENCES))
            self._of_nodes[id(node)] = type_ if is_sure else type_.doubted()
        return self._of_nodes[id(root)]

    def _of_node(self, node: exp.Expr) -> Type:
        if isinstance(node, _REFERENCES):
            return self._referred_to(node)
        if handler := _HANDLERS.get(type(node)):
            return handler(self, node)
        if type(node) in SIGNS:
            return operated(self.of(node.this), SIGNS[type(node)], self.of(node.expression), self.rules)
        if isinstance(node, _WRAPPERS):
            return self.of(node.this) if isinstance(node.this, exp.Expr) else UNKNOWN
        if isinstance(node, _CONDITIONS):
            return BOOLEAN if self.rules.operators else UNKNOWN
        call = self.call(node)
        return result_of(call) if call else UNKNOWN

    def _referred_to(self, node: exp.Expr) -> Type:
        value = self._values.get(id(node))
        if value is None or not isinstance(node, exp.Column | exp.Query):
            return UNKNOWN
        type_ = self.of_value(value)
        if type_.kind is K.NULL:  # whether a column of NULLs still adapts depends on the warehouse's version
            return NULL.doubted()
        return settled(type_, self.rules)

    def call(self, node: exp.Expr) -> Call | None:
        """A function's name and arguments, whether or not sqlglot has a class for it."""
        if isinstance(node, exp.Anonymous):
            name, nodes = node.name.lower(), node.expressions
        elif isinstance(node, exp.Extract):
            name, nodes = (
                "date_part" if node.args.get("date_part") else "extract",
                [node.this, node.expression],
            )
        elif isinstance(node, exp.Like | exp.ILike):
            name, nodes = node.key, [node.this, node.expression]
        elif isinstance(node, exp.Func):
            name, nodes = node.sql_name().lower(), list(_arguments(node))
        else:
            return None
        # In `schema.f(x)` the function is the user's, and in `x.f(y)` it has one more argument.
        is_qualified = isinstance(node.parent, exp.Dot) and node.arg_key == "expression"
        if is_qualified or any(isinstance(each, exp.Columns) for each in nodes):
            return None
        return Call(name, nodes, [self.of(each) for each in nodes], self.rules)

    def _literal(self, node: exp.Literal) -> Type:
        text, rules = node.name.replace("_", "").lower(), self.rules
        if node.is_string:
            kind = rules.text
        elif self._masked and node.meta.get("start") in self._masked:
            return UNKNOWN
        elif text.isdecimal():
            bits = int(text[:100]).bit_length()
            kind = next((kind for most, kind in rules.integers if bits <= most), K.UNKNOWN)
        else:
            kind = rules.exponent if "e" in text else rules.fraction
        return Type(kind, is_literal=True) if kind is not K.UNKNOWN else UNKNOWN

    def _cast(self, node: exp.Cast) -> Type:
        to = node.args.get("to")
        type_ = from_node(to, self.rules.dialect) if isinstance(to, exp.DataType) else UNKNOWN
        is_operand = isinstance(node.parent, exp.Binary | exp.Unary | exp.Anonymous)
        # See _may_fold_to_null.
        return type_.doubted() if is_operand and isinstance(node.this, exp.Null) else type_

    def _negated(self, node: exp.Neg) -> Type:
        type_ = self.of(node.this)
        return replace(type_, sizes=()) if type_.family in (*NUMBERS, Family.INTERVAL) else UNKNOWN

    def _distinct(self, node: exp.Distinct) -> Type:
        return self.of(node.expressions[0]) if node.expressions else UNKNOWN

    def _case(self, node: exp.Case | exp.If) -> Type:
        results = [self.of(result) for result in results_of(node)]
        return common(results if len(results) > 1 else [*results, NULL], self.rules)

    def _within_group(self, node: exp.WithinGroup) -> Type:
        """The ordered column is the operand of a percentile."""
        call = self.call(node.this)
        if call and call.name.startswith(("percentile", "mode")):
            keys = node.expression.expressions
            is_list = any(type_.parts for type_ in call.types)
            return (
                UNKNOWN if is_list else result_of(replace(call, nodes=keys, types=list(map(self.of, keys))))
            )
        return self.of(node.this)

    def _concatenation(self, node: exp.DPipe) -> Type:
        nodes = [node.this, node.expression]
        sides = list(map(self.of, nodes))
        families = {side.family for side in sides}
        if self.rules.text is K.UNKNOWN or families & {Family.BINARY, Family.JSON}:
            return UNKNOWN
        if Family.ARRAY in families:
            return common(sides, self.rules) if len(families) == 1 else UNKNOWN
        if Family.TEXT not in families or any(side.kind is K.NULL for side in sides):
            return UNKNOWN
        if not all(sides) and any(each.is_string and each.name.startswith(("{", "[")) for each in nodes):
            return UNKNOWN  # the string may be read as an array or as JSON
        text = Type(self.rules.text).resting_on(*sides)
        return text.doubted() if any(map(_may_fold_to_null, nodes)) else text

    def _json(self, node: exp.Expr) -> Type:
        """DuckDB gives a list for several paths, and groups a chain of operators otherwise than sqlglot."""
        path, whole = node.expression, node.this
        if path is None or path.find(exp.Array, exp.JSONPathWildcard) or "*" in path.name:
            return UNKNOWN
        if isinstance(whole, (*SIGNS, *_CONDITIONS, exp.DPipe, exp.Neg)):
            return UNKNOWN
        if isinstance(node, exp.JSONExtractScalar | exp.JSONBExtractScalar):
            type_ = named("text", self.rules)
        elif self.rules.json_value == "first":
            type_ = self.of(whole) if self.of(whole).family is Family.JSON else UNKNOWN
        else:
            type_ = named(self.rules.json_value, self.rules)
        return type_.doubted() if _may_fold_to_null(node) else type_

    def _at_time_zone(self, node: exp.AtTimeZone) -> Type:
        nodes = [node.args["zone"], node.this]
        return result_of(Call("timezone", nodes, list(map(self.of, nodes)), self.rules))

    def _dot(self, node: exp.Dot) -> Type:
        return self.of(node.this).field(node.name) if isinstance(node.expression, exp.Identifier) else UNKNOWN

    def _subscript(self, node: exp.Bracket) -> Type:
        whole, indexes = self.of(node.this), node.expressions
        if len(indexes) != 1:
            return UNKNOWN
        if isinstance(indexes[0], exp.Slice):
            return unsized(whole) if whole.family in (Family.ARRAY, Family.TEXT) else UNKNOWN
        if whole.kind is K.STRUCT:
            return whole.field(indexes[0].name) if indexes[0].is_string else UNKNOWN
        return whole if whole.kind in (K.VARIANT, K.JSON, K.JSONB, K.SUPER) else whole.element

    def _array(self, node: exp.Array) -> Type:
        return collected(common(list(map(self.of, node.expressions)), self.rules), self.rules)

    def _struct(self, node: exp.Struct) -> Type:
        return struct_of(node.expressions, list(map(self.of, node.expressions)), self.rules)

    def _map(self, node: exp.ToMap) -> Type:
        pairs = node.this.expressions
        keys = common([self.of(pair.this) for pair in pairs], self.rules)
        values = common([self.of(pair.expression) for pair in pairs], self.rules)
        return map_of(settled(keys, self.rules), settled(values, self.rules))


def results_of(node: exp.Case | exp.If) -> list[exp.Expr]:
    arms = node.args["ifs"] if isinstance(node, exp.Case) else [node]
    results = [*(arm.args.get("true") for arm in arms), node.args.get("default") or node.args.get("false")]
    return [result for result in results if result is not None]


def _arguments(node: exp.Func) -> Iterator[exp.Expr]:
    for key in node.arg_types:
        given = node.args.get(key)
        yield from (
            each for each in (given if isinstance(given, list) else [given]) if isinstance(each, exp.Expr)
        )


def _may_fold_to_null(node: exp.Expr) -> bool:
    """DuckDB computes constants while it binds a query, and one that is null may lose its type."""
    return not isinstance(node, exp.Literal | exp.DPipe) and not node.find(exp.Column)


def _part(whole: Type, name: str) -> Type:
    if name == KEY:
        return whole.parts[0][1].resting_on(whole) if whole.kind is K.MAP and whole.parts else UNKNOWN
    return whole.element if name == ELEMENT else whole.field(name)


_HANDLERS: dict[type[exp.Expr], Callable[[Inference, Any], Type]] = {
    exp.Literal: Inference._literal,
    exp.Null: lambda *_: NULL,
    exp.Interval: lambda *_: Type(K.INTERVAL),
    exp.Neg: Inference._negated,
    exp.Distinct: Inference._distinct,
    exp.WithinGroup: Inference._within_group,
    exp.DPipe: Inference._concatenation,
    exp.AtTimeZone: Inference._at_time_zone,
    exp.Dot: Inference._dot,
    exp.Bracket: Inference._subscript,
    exp.Array: Inference._array,
    exp.Struct: Inference._struct,
    exp.ToMap: Inference._map,
    **dict.fromkeys((exp.PropertyEQ, exp.Kwarg), lambda inference, node: inference.of(node.expression)),
    **dict.fromkeys((exp.Cast, exp.TryCast), Inference._cast),
    **dict.fromkeys((exp.Case, exp.If), Inference._case),
    **dict.fromkeys((exp.JSONExtract, exp.JSONBExtract), Inference._json),
    **dict.fromkeys((exp.JSONExtractScalar, exp.JSONBExtractScalar), Inference._json),
}
