"""Valid SQL that sqlglot misreads or refuses, rewritten as SQL with the same lineage.

A repair is called at each occurrence of its word, from the end of the SQL backwards. It may edit from a few
tokens before that word onwards, so the indexes of earlier occurrences stay valid.
"""

import re
from collections.abc import Callable
from itertools import takewhile

from sqlglot.tokenizer_core import TokenType as T

from catalog.lineage.dialects.functions import DATE_PARTS, TAKE_LAMBDAS
from catalog.lineage.dialects.rules import Dialect, MisreadSyntax, words
from catalog.lineage.parse.markers import (
    APPLIED_LAMBDA,
    METHOD_OWNER,
    PLAIN_AGGREGATE,
    PLAIN_CALL,
    ROW_NUMBER_PATH,
    USING_ALIAS,
    WITH_CALL,
    WITHOUT_OPTIONS,
)
from catalog.lineage.parse.tokens import Tokens

Repairs = dict[str, Callable[[Tokens, int], None]]
_NAMES = (T.VAR, T.IDENTIFIER)
_NAME = re.compile(r'(?:[\w$.]|"[^"]+"|`[^`]+`)+')  # a table's, in a string


def repair_misread(tokens: Tokens, sql: str, dialect: Dialect) -> None:
    """For SQL that sqlglot would parse without an error, but wrongly."""
    lowered = sql.lower()
    possible = (pair for syntax in dialect.misread for pair in _MISREAD[syntax].items())
    repairs = {word: repair for word, repair in possible if word in lowered}
    if dialect.json_arrows and "->" in sql:
        repairs.setdefault("->", _json_arrow)
    if "connect" in lowered:
        repairs["prior"] = _prior
    if "ordinality" in lowered:
        repairs["ordinality"] = _numbering_column
    if "empty hex" in dialect.misread and "0x" in lowered:
        repairs[""] = _empty_hex
    if re.search(r"[)\]]\s*\.", sql):
        repairs["."] = _method_call
    if re.search(r"\[\s*:", sql):
        repairs[":"] = _open_slice
    if "[" in sql and ("list" in lowered or "array" in lowered) and not dialect.list_literals:
        repairs["["] = _subscript_of_list
    _apply(repairs, tokens)


def repair_refused(tokens: Tokens) -> None:
    """These run only once parsing has failed, so they can't spoil SQL that needs none."""
    _apply(_REFUSED, tokens)


def _apply(repairs: Repairs, tokens: Tokens) -> None:
    if not repairs:
        return
    for at in reversed(range(len(tokens.list))):
        if repair := repairs.get(tokens.word(at)):
            repair(tokens, at)


def _method_call(tokens: Tokens, at: int) -> None:
    """sqlglot takes all that precedes `.upper()` for a schema's name, and forgets the columns in it."""
    before = at - 1
    while tokens.type(before - 1) == T.DOT:
        before -= 2
    if tokens.type(at + 2) == T.L_PAREN and tokens.type(before) in (T.R_PAREN, T.R_BRACKET):
        tokens.insert(at, f"+ {METHOD_OWNER}")


def _subscript_of_list(tokens: Tokens, at: int) -> None:
    """sqlglot takes `list(a)[1]` and `t.array[1]` for the literal `array[1]`, and forgets what they read."""
    name = tokens.opener(at - 1) - 1 if tokens.type(at - 1) == T.R_PAREN else at - 1
    if name < 0 or tokens.type(name) == T.STRING or tokens.list[name].text.lower() not in ("list", "array"):
        return
    start = _operand_start(tokens, at - 1)
    is_literal = start == at - 1 and tokens.word(start) == "array"
    is_type = tokens.word(start - 1) in ("::", "as")
    if not (is_literal or is_type):
        tokens.wrap(start, at)


def _operand_start(tokens: Tokens, at: int) -> int:
    """The first token of the chain of names, calls and subscripts, such as `f(a).b[1]:c`, that ends at `at`."""
    while True:
        while tokens.type(at) == T.R_BRACKET:
            at = tokens.opener(at) - 1
        if tokens.type(at) == T.R_PAREN:
            at = tokens.opener(at)
            # A function's name may be a keyword, as `struct` is. Then it touches its bracket.
            touches = (
                tokens.word(at - 1).isidentifier() and tokens.list[at - 1].end + 1 == tokens.list[at].start
            )
            if touches or tokens.type(at - 1) in (*_NAMES, T.LIST, T.ARRAY):
                at -= 1
        # In a slice or a struct's literal, a colon starts no path.
        is_path = tokens.word(at - 1) == ":" and tokens.word(tokens.opener(at)) not in ("[", "{")
        if tokens.word(at - 1) != "." and not is_path:
            return max(at, 0)
        at -= 2


def _prior(tokens: Tokens, at: int) -> None:
    """CONNECT BY's `prior id` has the lineage of any other unary operator."""
    if tokens.type(at + 1) in (*_NAMES, T.L_PAREN) and tokens.word(at - 1) not in (".", "as"):
        tokens.replace(at, at + 1, "-")


def _approximate(tokens: Tokens, at: int) -> None:
    if tokens.word(at + 2) == "(":
        tokens.replace(at, at + 1, "-")


def _time_window(tokens: Tokens, at: int) -> None:
    """Spark's `group by window(...)` starts no WINDOW clause."""
    if tokens.word(at + 1) == "(":
        tokens.list[at].token_type = T.VAR


def _escape(tokens: Tokens, at: int) -> None:
    if tokens.type(at + 1) in _NAMES and tokens.type(at - 1) in (*_NAMES, T.STRING):
        tokens.replace(at, at + 1, "||")


def _pivot_longer(tokens: Tokens, at: int) -> None:
    tokens.list[at].token_type = T.UNPIVOT


def _open_slice(tokens: Tokens, at: int) -> None:
    """In `items[:n]` sqlglot sees a parameter `:n`."""
    if tokens.word(at - 1) == "[":
        tokens.insert(at, "1")


def _plural_value(tokens: Tokens, at: int) -> None:
    if [tokens.word(at - 3), tokens.word(at - 2)] == ["into", "name"]:
        tokens.replace(at, at + 1, "value")


def _numbering_column(tokens: Tokens, at: int) -> None:
    if tokens.word(at - 1) == "for":
        tokens.replace(at - 1, at + 1, f"int path '{ROW_NUMBER_PATH}'")


def _name_in_string(tokens: Tokens, at: int) -> None:
    """Snowflake's `identifier('a.b')` and `table('a.b')`."""
    if [tokens.type(at + n) for n in (1, 2, 3)] == [T.L_PAREN, T.STRING, T.R_PAREN]:
        name = tokens.list[at + 2].text
        if _NAME.fullmatch(name):
            tokens.replace(at, at + 4, name)


def _table_command(tokens: Tokens, at: int) -> None:
    starts_query = tokens.word(at - 1) in ("", "(", ")", "union", "all", "distinct", "except", "intersect")
    is_argument = tokens.word(at - 1) == "(" and tokens.type(at - 2) == T.VAR
    if starts_query and not is_argument and tokens.type(at + 1) in _NAMES:
        tokens.replace(at, at + 1, "select * from")


def _pipe(tokens: Tokens, at: int) -> None:
    """sqlglot folds BigQuery's pipe operators into one SELECT, even where their order matters."""
    operator, end = tokens.word(at + 1), tokens.until(at + 1, ("|>", ";"))
    if operator in ("limit", "distinct"):
        tokens.insert(end, "|> select *")
    elif operator in ("pivot", "unpivot"):
        tokens.insert(at, "|> select *")
    elif operator in ("drop", "rename", "set"):
        for start, stop in reversed(tokens.pieces(at + 2, end)):
            if operator == "set":
                tokens.insert(stop, f"as {tokens.text(start)}")
                tokens.replace(start, start + 2)
        tokens.insert(tokens.until(at + 1, ("|>", ";")), ")")
        modifier = {"drop": "except", "set": "replace"}.get(operator, operator)
        tokens.replace(at + 1, at + 2, f"select * {modifier} (")


def _nth_value(tokens: Tokens, at: int) -> None:
    after = tokens.until(at + 2) + 1
    if tokens.word(after) == "from" and tokens.word(after + 1) in ("first", "last"):
        tokens.replace(after, after + 2)


def _offset(tokens: Tokens, at: int) -> None:
    """`o.items as item with offset` in BigQuery; `unnest(...) with offset as t (item, n)` in Redshift."""
    if tokens.word(at - 1) != "with":
        return
    if tokens.word(at - 2) == ")" and tokens.word(tokens.skip(at + 1, "as") + 1) == "(":
        tokens.replace(at, at + 1, "ordinality")
        return
    end = at - 1
    while end > 0 and tokens.word(end - 2) not in (".", ")"):
        end -= 1
    start = end - 1
    while tokens.word(start - 1) == ".":
        start -= 2
    if start < end - 1:
        tokens.wrap(start, end, "unnest(")


def _constant_subscript(tokens: Tokens, at: int) -> None:
    """Redshift's `from o, o.items[0].parts p`."""
    if tokens.type(at + 1) == T.NUMBER and tokens.word(at + 2) == "]" and tokens.word(at - 2) == ".":
        tokens.replace(at, at + 3)


def _using(tokens: Tokens, at: int) -> None:
    """PostgreSQL's `using (id) as j`, and its `order by a using >`."""
    closer = tokens.until(at + 2)
    if tokens.word(at + 1) in ("<", ">"):
        tokens.replace(at, at + 2)
    elif tokens.word(at + 1) == "(" and tokens.word(closer + 1) == "as" and tokens.word(closer + 3) != "(":
        tokens.replace(closer, closer + 3, f', "{USING_ALIAS}{tokens.word(closer + 2)}")')


def _partitioned_join(tokens: Tokens, at: int) -> None:
    """Oracle's `a partition by (k) right join b on ...`: the keys go into the condition."""
    closer, on = tokens.until(at + 2), tokens.until(at, ("on",))
    if tokens.word(at + 1) == "(" and tokens.word(at - 1) != "(" and tokens.word(on) == "on":
        tokens.insert(on + 1, f"{PLAIN_CALL}({''.join(map(tokens.text, range(at + 2, closer)))}) +")
        tokens.replace(at, closer + 1)


def _pivot_statement(tokens: Tokens, at: int) -> None:
    """DuckDB's PIVOT statement: bracket its aggregates and aliased values, and move ORDER BY outside it."""
    if tokens.word(at - 1) not in ("", "(", ")") or tokens.word(tokens.until(at + 2, ("for",))) == "for":
        return
    tail = tokens.until(at, ("order by", "limit", ";"))
    using = min(tokens.until(at, ("using",)), tail)
    is_ordered = tokens.word(tail) in ("order by", "limit")
    if is_ordered:
        tokens.insert(tail, ")")
    if using < tail:
        for start, stop in reversed(tokens.pieces(using + 1, min(tokens.until(using, ("group by",)), tail))):
            tokens.wrap(start, min(tokens.until(start, ("as",)), stop))
    ins = [each for each in tokens.level(at) if each < using and tokens.word(each) == "in"]
    for keyword in reversed(ins):
        for start, stop in reversed(tokens.pieces(keyword + 2, tokens.until(keyword + 2))):
            if tokens.word(stop - 2) == "as":
                tokens.wrap(start, stop)
    if is_ordered:
        tokens.insert(at, "select * from (")


def _search_or_cycle(tokens: Tokens, at: int) -> None:
    """SEARCH and CYCLE add columns to a recursive CTE. A second CTE of the same name adds them instead."""
    is_search = tokens.word(at) == "search"
    set_ = tokens.until(at, ("set",))
    body_end = next((each for each in tokens.level(at, -1) if tokens.word(each) == ")"), None)
    if body_end is None or tokens.word(body_end + 1) not in ("search", "cycle") or tokens.word(set_) != "set":
        return
    keys = [tokens.text(start) for start, _ in tokens.pieces(at + (4 if is_search else 1), set_)]
    added, end = [tokens.text(set_ + 1)], set_ + 2
    if tokens.word(end) == "to":
        end = tokens.until(end, ("default",)) + 2
    if tokens.word(end) == "using":
        added, end = [*added, tokens.text(end + 1)], end + 2
    name = tokens.opener(body_end) - 1
    while tokens.word(name) in ("as", "not", "materialized"):
        name -= 1
    cte = tokens.text(tokens.opener(name) - 1 if tokens.word(name) == ")" else name)
    columns = ", ".join(f"concat({', '.join(keys)}) as {column}" for column in added)
    tokens.replace(at, end, f", {cte} as (select *, {columns} from {cte})")


def _empty_hex(tokens: Tokens, at: int) -> None:
    """sqlglot takes `0x` for a quoted name."""
    if tokens.type(at) == T.IDENTIFIER and tokens.text(at).lower() == "0x":
        tokens.list[at].token_type = T.STRING


def _string_as_alias(tokens: Tokens, at: int) -> None:
    """T-SQL's `select 'total' = a + b`."""
    if tokens.type(at - 1) == T.STRING and tokens.word(at - 2) in ("select", "distinct", ","):
        tokens.list[at - 1].token_type = T.IDENTIFIER


def _negated_comparison(tokens: Tokens, at: int) -> None:
    """T-SQL's `!<` and `!>`."""
    if tokens.word(at + 1) in ("<", ">"):
        tokens.replace(at, at + 2, "<>")


def _join_hint(tokens: Tokens, at: int) -> None:
    """Synapse's `inner replicate join`."""
    if tokens.word(at - 1) == "inner" and tokens.word(at + 1) == "join":
        tokens.replace(at, at + 1)


def _view(tokens: Tokens, at: int) -> None:
    """ClickHouse's `from view(select ...)`."""
    if tokens.word(at + 1) == "(" and tokens.word(at + 2) in ("select", "with"):
        tokens.replace(at, at + 1)


def _parameters(tokens: Tokens, at: int) -> None:
    """ClickHouse's `quantile(0.9)(x)`. Only aggregates have parameters, and sqlglot knows only some of them."""
    if tokens.word(at - 1) != ")" or tokens.word(at + 1) in ("select", "with"):
        return
    name = tokens.opener(at - 1) - 1
    if tokens.word(name).isidentifier() and tokens.word(name) not in ("in", "as", "on", "and", "or", "not"):
        tokens.replace(name, at, PLAIN_AGGREGATE)


def _named_lambda(tokens: Tokens, at: int) -> None:
    """ClickHouse's `with x -> x + 1 as next`, which sqlglot only reads as a lambda inside a call."""
    start = tokens.opener(at - 1) if tokens.word(at - 1) == ")" else at - 1
    clauses = (word for word in map(tokens.word, tokens.level(start - 1, -1)) if word in ("with", "select"))
    if tokens.word(start - 1) in ("with", ",") and next(clauses, None) == "with":
        tokens.wrap(start, tokens.until(at, ("as",)), f"{PLAIN_CALL}(")


def _json_arrow(tokens: Tokens, at: int) -> None:
    """sqlglot reads `f(payload -> 'a')` as a lambda, unless a sign such as `+` comes first."""
    start = at - 3 if [tokens.word(at - 3), tokens.word(at - 1)] == ["(", ")"] else at - 1
    if tokens.word(start - 1) in ("(", ",") and (opener := tokens.opener(start)) > 0:
        caller = tokens.word(opener - 1)
        if caller not in TAKE_LAMBDAS and caller != "columns" and tokens.word(start) not in (")", "]"):
            tokens.insert(start, "+")


def _arrow(tokens: Tokens, at: int) -> None:
    _unusual_key(tokens, at)
    _json_arrow(tokens, at)


def _unusual_key(tokens: Tokens, at: int) -> None:
    """In `a -> 'b.c'` or `a -> '0'` sqlglot takes the key for a path or an index. In brackets it stays a string."""
    if tokens.type(at + 1) == T.STRING and not tokens.list[at + 1].text.isidentifier():
        tokens.wrap(at + 1, at + 2)


def _apply_chain(tokens: Tokens, at: int) -> None:
    """ClickHouse's `* apply (x -> x + 1) apply sum`, repaired from its first APPLY. The brackets are optional."""
    before = takewhile(
        lambda each: tokens.word(each) not in (",", "select", "distinct"), tokens.level(at - 1, -1)
    )
    item = list(before)
    follows_columns = any(tokens.word(each) in ("*", "columns") for each in item)
    if not follows_columns or any(tokens.word(each) == "apply" for each in item):
        return
    while tokens.word(at) == "apply" and tokens.type(at + 1) in (T.L_PAREN, T.VAR):
        if tokens.word(at + 1) != "(":
            tokens.wrap(at + 1, tokens.until(at + 1, ("apply", ",", "from", "union", ";")))
        if tokens.word(at + 3) == "->":
            tokens.replace(at, at + 2, ",")
            tokens.insert(item[-1], f"{APPLIED_LAMBDA}(")
            at = tokens.until(item[-1] + 2) + 1
        else:
            at = tokens.until(at + 2) + 1


def _second_limit(tokens: Tokens, at: int) -> None:
    """In ClickHouse's `limit 1 by key limit 10`, the second limit goes to an outer query."""
    before = list(takewhile(lambda each: tokens.word(each) != "select", tokens.level(at - 1, -1)))
    if {"limit", "by"} <= set(map(tokens.word, before)):
        tokens.wrap(before[-1] - 1, at, "select * from (")


def _cte_called_stream(tokens: Tokens, at: int) -> None:
    """Where a CTE has that name, `from stream s` reads it, and not a table `s`."""
    if [tokens.word(at + 1), tokens.word(at + 2)] == ["as", "("]:
        for later in range(tokens.until(at + 3), len(tokens.list)):
            is_keyword = tokens.word(later + 1) == "(" or tokens.word(later + 2) in (".", "(")
            if tokens.type(later) == T.STREAM and not is_keyword:
                tokens.list[later].token_type = T.VAR


def _watermark(tokens: Tokens, at: int) -> None:
    """Databricks' `t watermark <time> delay of interval 1 hour`. A time with an alias is a new column."""
    delay = tokens.until(at, ("delay",))
    if [tokens.word(delay + n) for n in range(3)] != ["delay", "of", "interval"]:
        return
    if tokens.until(at + 1, ("watermark", "delay")) < delay:
        return  # this one is a column
    end = delay + 4
    while tokens.word(end) in DATE_PARTS or tokens.word(end) == "to" or tokens.type(end) == T.NUMBER:
        if len(tokens.word(end)) < 3 and tokens.type(end) == T.VAR:
            break  # an alias such as `s`, not a unit
        end += 1
    item = list(
        takewhile(lambda each: tokens.word(each) not in ("from", "join", ","), tokens.level(at - 1, -1))
    )
    name = at - 2 if tokens.word(at - 1) == ")" else at - 1
    has_alias = tokens.word(end) == "as" or tokens.type(end) in _NAMES
    tokens.replace(
        delay, end, ")" if has_alias or tokens.type(name) not in _NAMES else f") as {tokens.text(name)}"
    )
    # Without an alias the time is only a sort key: it is required, and decides which rows are aggregated.
    tokens.replace(at, at + 1, "select *," if tokens.word(delay - 2) == "as" else "select * order by")
    tokens.insert(min(item, default=at), "(from")


def _table_changes(tokens: Tokens, at: int) -> None:
    """Databricks' change feed is a table's columns, and three that it adds."""
    if (
        tokens.word(at + 1) == "("
        and tokens.type(at + 2) == T.STRING
        and _NAME.fullmatch(tokens.list[at + 2].text)
    ):
        added = "null as _change_type, null as _commit_version, null as _commit_timestamp"
        tokens.replace(at, tokens.until(at + 2) + 1, f"(select *, {added} from {tokens.list[at + 2].text})")


def _with(tokens: Tokens, at: int) -> None:
    """BigQuery's `with(x as a + 1, x * x)`, and a table's options in Spark, `t with (name = value)`."""
    if tokens.word(at + 1) != "(":
        return
    if tokens.word(at + 3) in ("=", ".", ")") or tokens.type(at + 2) == T.STRING:
        tokens.replace(at, tokens.until(at + 2) + 1)
    elif tokens.word(at + 3) == "as":
        for start, _ in tokens.pieces(at + 2, tokens.until(at + 2))[:-1]:
            tokens.replace(start + 1, start + 2, "=>")
        tokens.list[at].token_type = T.VAR
        tokens.list[at].text = WITH_CALL


# The SQL/JSON and SQL/XML functions have many options that sqlglot knows only in part. No option reads a
# column, so a call can be cut down to its expressions.
_FUNCTIONS_WITH_OPTIONS = words("""
    json_value json_query json_exists json_serialize json_scalar json_object json_objectagg json_array
    json_arrayagg json_mergepatch json_equal xmlquery xmlexists xmlserialize xmlcast xmlparse xmlelement
    validate_conversion to_number to_date to_timestamp to_timestamp_tz translate parse try_parse
""")
_BEFORE_EXPRESSION = words(", : value is passing default") | {"order by"}
_OPTIONS = words("""
    returning with without format null absent error empty true false unknown keep omit as on using strict
    pretty ascii wellformed indent no asc desc nulls
""")
_PREFIXES = words("key content document name evalname distinct by ref")


def _plain_call(tokens: Tokens, at: int) -> None:
    if tokens.word(at + 1) == "(":
        name = tokens.word(at)
        _keep_expressions(tokens, at + 2, tokens.until(at + 2), skip_first=name == "xmlelement")
        # Under another name the parser expects no special syntax.
        tokens.list[at].text = WITHOUT_OPTIONS + name


def _json_table(tokens: Tokens, at: int) -> None:
    columns = tokens.until(at + 2, ("columns",))
    if tokens.word(at + 1) == "(" and tokens.word(columns) == "columns":
        listed = _json_columns(tokens, columns)
        path = tokens.until(at + 2, (",",)) + 1
        if path < columns and tokens.type(path) == T.STRING and tokens.until(path, ("passing",)) > columns:
            tokens.replace(path + 1, tokens.until(columns), listed)
            _keep_expressions(tokens, at + 2, path - 1)
            return
        tokens.replace(columns, tokens.until(columns), f"), '$' {listed}")
        _keep_expressions(tokens, at + 2, columns)
        tokens.insert(at + 2, f"{PLAIN_CALL}(")


def _json_columns(tokens: Tokens, keyword: int) -> str:
    """JSON_TABLE's list of columns, with only their names and paths."""
    first = tokens.skip(keyword + 1, "(")
    columns = []
    for start, end in tokens.pieces(first, tokens.until(first)):
        nested = tokens.until(start, ("columns",))
        path = tokens.until(start + 1, ("path",)) + 1
        if tokens.word(start) == "nested" and nested < end:
            path = tokens.skip(start + 1, "path")
            columns.append(f"nested path {_path_literal(tokens, path)} {_json_columns(tokens, nested)}")
        elif path < end:
            columns.append(f"{tokens.text(start)} int path {_path_literal(tokens, path)}")
        else:
            columns.append(f"{tokens.text(start)} int")
    return f"columns ({', '.join(columns)})"


def _path_literal(tokens: Tokens, at: int) -> str:
    """Oracle also takes a path without quotes, which is traced as one that may match anything."""
    text = tokens.list[at].text if tokens.type(at) == T.STRING else "$..*"
    return "'" + text.replace("'", "''") + "'"


def _keep_expressions(tokens: Tokens, start: int, end: int, skip_first: bool = False) -> None:
    separators = [at for at in tokens.level(start) if at < end and _separates(tokens, at, start)]
    pieces = list(zip([start, *(at + 1 for at in separators)], [*separators, end], strict=True))
    for first, stop in reversed(pieces):
        options = (at for at in tokens.level(first) if at >= stop or _is_option(tokens, at))
        cut = first if skip_first and first == start else min(next(options, stop), stop)
        tokens.replace(cut, stop, "null" if cut == first else "")
        if cut - first > 1 and tokens.word(first) in _PREFIXES and _starts_operand(tokens, first + 1):
            tokens.replace(first, first + 1)
        if first > start:
            tokens.replace(first - 1, first, ",")


def _separates(tokens: Tokens, at: int, start: int) -> bool:
    """`value` may also be a column's name."""
    after_operand = at > start and tokens.word(at - 1) not in (*_BEFORE_EXPRESSION, ".", "by")
    return tokens.word(at) in _BEFORE_EXPRESSION and (after_operand or tokens.word(at) != "value")


def _starts_operand(tokens: Tokens, at: int) -> bool:
    return tokens.type(at) in (T.STRING, T.IDENTIFIER, T.L_PAREN) or tokens.word(at).isidentifier()


def _is_option(tokens: Tokens, at: int) -> bool:
    return tokens.word(at) in _OPTIONS and tokens.word(at - 1) != "." and tokens.word(at + 1) != "."


_MISREAD: dict[MisreadSyntax, Repairs] = {
    "identifier()": {"identifier": _name_in_string},
    "table()": {"table": _name_in_string},
    "table statement": {"table": _table_command},
    "view()": {"view": _view},
    "f(parameters)()": {"(": _parameters},
    "named lambda": {"->": _named_lambda},
    "apply lambda": {"apply": _apply_chain},
    "unusual keys": {"->": _arrow, "->>": _unusual_key},
    "streams": {"stream": _cte_called_stream, "table_changes": _table_changes},
    "string = value": {"=": _string_as_alias},
    "empty hex": {},  # `0x` is no word, so `repair_misread` adds its repair
    "pipes": {"|>": _pipe},
    "search and cycle": {"search": _search_or_cycle, "cycle": _search_or_cycle},
}
_REFUSED: Repairs = {
    "nth_value": _nth_value,
    "offset": _offset,
    "[": _constant_subscript,
    "using": _using,
    "values": _plural_value,
    "pivot_longer": _pivot_longer,
    "escape": _escape,
    "window": _time_window,
    "approximate": _approximate,
    "partition by": _partitioned_join,
    "with": _with,
    "watermark": _watermark,
    "limit": _second_limit,
    "!": _negated_comparison,
    **dict.fromkeys(("reduce", "replicate", "redistribute"), _join_hint),
    "json_table": _json_table,
    **dict.fromkeys(("pivot", "unpivot"), _pivot_statement),
    **dict.fromkeys(_FUNCTIONS_WITH_OPTIONS, _plain_call),
}
