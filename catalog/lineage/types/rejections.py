"""Type errors that the warehouse would raise on reading a query, whatever rows its tables have.

Only certain, plain types are judged. A quoted string never is, since it may be read as any type.
"""

import re
from collections.abc import Iterator, Sequence

from sqlglot import exp

from catalog.lineage.resolve.scope import JoinKey
from catalog.lineage.types.coercion import labels, operated
from catalog.lineage.types.datatypes import MOMENTS, NUMBERS, Family, Type, kinds
from catalog.lineage.types.inference import SIGNS, Inference, results_of
from catalog.lineage.types.spelling import written

Rejection = tuple[str, exp.Expr]  # the reason, and where

_PLAIN = frozenset(
    kinds(
        "text varchar smallint int bigint int128 decimal float double boolean date timestamp timestamptz interval"
    )
)
_ORDERINGS = (exp.LT, exp.LTE, exp.GT, exp.GTE)
_EQUALITIES = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ)
_CHOICES = ("coalesce", "ifnull")
_WORDS_FOR_VALUES = (
    "true",
    "false",
    "yes",
    "no",
    "on",
    "off",
    "nan",
    "infinity",
    "epoch",
    "now",
    "today",
    "tomorrow",
    "yesterday",
)
_JUDGED = (*SIGNS, exp.Predicate, exp.Func, exp.Not, exp.Where, exp.Having, exp.Join)


def rejections(query: exp.Expr, inference: Inference) -> Iterator[Rejection]:
    if not inference.rules.is_exact:
        return
    # Some warehouses never read a named window that nothing uses.
    for node in query.dfs(prune=lambda node: node.arg_key == "windows"):
        if isinstance(node, _JUDGED) and (reason := _reason(node, inference)):
            yield reason, node
    for union, value in inference.unions:
        if reason := _mismatch("union", inference.arms(value), inference):
            yield f"a column of this {union.key.upper()} mixes {reason}", union.expression


def _reason(node: exp.Expr, inference: Inference) -> str | None:
    if type(node) in SIGNS:
        return _arithmetic(node, inference)
    if isinstance(node, (*_ORDERINGS, *_EQUALITIES, exp.Between, exp.In)):
        return _comparison(node, inference)
    if reason := _condition(node, inference):
        return reason
    if isinstance(node, exp.Case):
        reason = _mismatch("choice", list(map(inference.of, results_of(node))), inference)
        return reason and f"the results of this CASE mix {reason}"
    if not (call := inference.call(node)):
        return None
    if call.name in _CHOICES:
        reason = _mismatch("choice", call.types, inference)
        return reason and f"`{call.name}` mixes {reason}"
    if isinstance(node, exp.Like | exp.ILike) and not _is_grouped_surely(node.this):
        return None
    rejected = str(inference.rules.rejected_arguments.get(call.name, "")).split()
    if _is_plain(call.operand) and any(label in rejected for label in labels(call.operand)):
        name = "string_agg" if call.name == "group_concat" else call.name
        return f"`{name}` can't take {written(call.operand, inference.rules)}"
    is_float = _is_plain(call.operand) and call.operand.family is Family.FLOAT
    if is_float and len(call.types) == 2 and inference.rules.functions.get(call.name) == "postgres rounding":
        return f"`{call.name}` with decimal places can't take {written(call.operand, inference.rules)}"
    return None


def _arithmetic(node: exp.Expr, inference: Inference) -> str | None:
    rules, sign = inference.rules, SIGNS[type(node)]
    left, right = inference.of(node.this), inference.of(node.expression)
    if sign not in "+-*/" or not (_is_plain(left) and _is_plain(right)) or operated(left, sign, right, rules):
        return None
    has_interval = any(isinstance(side, exp.Interval) for side in (node.this, node.expression))
    if has_interval and Family.TEXT not in (left.family, right.family):
        return None  # sqlglot may take what follows an interval for part of it
    return f"there is no {written(left, rules)} {sign} {written(right, rules)}"


def _comparison(node: exp.Expr, inference: Inference) -> str | None:
    if isinstance(node, exp.Between):
        others = [node.args["low"], node.args["high"]]
    elif isinstance(node, exp.In):
        others = [*node.expressions, *filter(None, [node.args.get("query")])]
    else:
        others = [node.expression]
    place = "order" if isinstance(node, (*_ORDERINGS, exp.Between)) else "equality"
    if not all(map(_is_grouped_surely, [node.this, *others])) or not _is_grouped_surely(node.parent):
        return None
    for other in others:
        if isinstance(other, exp.JSONExtract | exp.JSONExtractScalar):
            continue  # DuckDB 1.4 reads `a < b ->> 'c'` as `(a < b) ->> 'c'`
        if reason := _mismatch(place, [inference.of(node.this), inference.of(other)], inference):
            return f"this compares {reason}"
    return None


def _is_grouped_surely(node: exp.Expr | None) -> bool:
    """sqlglot and the warehouses group a chain such as `a = b is null` differently."""
    is_test = isinstance(node, exp.Predicate) and not isinstance(node, exp.Exists)
    return not is_test and not (isinstance(node, exp.Not) and isinstance(node.this, exp.Is))


def _condition(node: exp.Expr, inference: Inference) -> str | None:
    conditions: list[exp.Expr | None] = []
    if isinstance(node, exp.And | exp.Or):
        conditions = [node.this, node.expression]
    elif isinstance(node, exp.Not | exp.Where | exp.Having):
        conditions = [node.this]
    elif isinstance(node, exp.Join):
        conditions = [node.args.get("on")]
    elif isinstance(node, exp.Case) and node.this is None:
        conditions = [arm.this for arm in node.args["ifs"]]
    for type_ in (
        map(inference.of, filter(None, conditions)) if inference.rules.needs_boolean_conditions else ()
    ):
        if _is_plain(type_) and type_.family is not Family.BOOLEAN:
            return f"a condition must be boolean, and this one is {written(type_, inference.rules)}"
    return None


def _mismatch(place: str, types: Sequence[Type], inference: Inference) -> str | None:
    """Names two of the types that can't meet in this place."""
    rules = inference.rules
    rejected = rules.mismatches.get(place, ())
    plain = list({type_.kind: type_ for type_ in types if _is_plain(type_)}.values())
    for at, one in enumerate(plain):
        for other in plain[:at]:
            pairs = [
                f"{a} {b}" for x, y in ((one, other), (other, one)) for a in labels(x) for b in labels(y)
            ]
            if one.group != other.group and any(pair in rejected for pair in ("*", *pairs)):
                return f"{written(other, rules)} with {written(one, rules)}"
    return None


def _is_plain(type_: Type) -> bool:
    return type_.is_certain and type_.kind in _PLAIN and not type_.is_untyped


def unequal_keys(keys: Sequence[JoinKey], inference: Inference) -> Iterator[Rejection]:
    """The columns that USING pairs, which no expression compares."""
    for node, one, other in keys if inference.rules.is_exact else ():
        if reason := _mismatch("equality", [inference.of_value(one), inference.of_value(other)], inference):
            yield f"this join compares {reason}", node


def impossible_casts(query: exp.Expr, keys: Sequence[JoinKey], inference: Inference) -> Iterator[Rejection]:
    """Conversions that the warehouse may accept on reading the query, but that fail on any value but null."""
    rules = inference.rules
    if not rules.is_exact:
        return
    meetings: list[tuple[exp.Expr, str, list[Type]]] = [
        (node, "equality", [inference.of_value(one), inference.of_value(other)]) for node, one, other in keys
    ]
    meetings += [(union.expression, "union", inference.arms(value)) for union, value in inference.unions]
    for node in query.find_all(*_EQUALITIES, exp.In):
        others = node.expressions if isinstance(node, exp.In) else [node.expression]
        if not all(map(_is_grouped_surely, [node.this, *others, node.parent])):
            continue
        for other in (*others, *filter(None, [node.args.get("query")])):
            type_ = inference.of(node.this)
            meetings.append((node, "equality", [type_, inference.of(other)]))
            if other.is_string and _is_plain(type_) and _is_never_read_as(other.name, type_):
                yield f"'{other.name}' can't be read as {written(type_, rules)}", other
    for place, kind, types in meetings:
        number, moment = (
            next((t for t in types if _is_plain(t) and t.family in group), None)
            for group in (NUMBERS, MOMENTS)
        )
        # With a third kind of type, such as text, all of them may be converted to that.
        has_others = not all(_is_plain(t) and t.family in NUMBERS | MOMENTS for t in types)
        if number and moment and not has_others and not _mismatch(kind, types, inference):
            yield f"{written(number, rules)} can't be converted to {written(moment, rules)}", place


def _is_never_read_as(text: str, type_: Type) -> bool:
    """Only judges a word, such as 'sold'."""
    if not re.fullmatch("[A-Za-z_]+", text) or type_.family not in NUMBERS | MOMENTS | {Family.BOOLEAN}:
        return False
    return not any(word.startswith(text.lower()) for word in _WORDS_FOR_VALUES)
