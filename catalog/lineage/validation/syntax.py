"""Telling a syntax error from syntax that sqlglot lacks, and finding the errors that sqlglot forgives."""

import json
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any

from sqlglot.tokenizer_core import Token
from sqlglot.tokenizer_core import TokenType as T

from catalog.artifacts.lineage import Problem
from catalog.lineage.dialects.rules import Dialect, words
from catalog.lineage.problems import place, problem
from catalog.spelling import distance

Slip = tuple[Token, str]

_PARTNERS = {T.R_PAREN: T.L_PAREN, T.R_BRACKET: T.L_BRACKET}
# These are reserved everywhere, so none can be a column or an alias.
_CLAUSES = frozenset({T.FROM, T.WHERE, T.GROUP_BY, T.ORDER_BY, T.HAVING, T.UNION})
_CONJUNCTIONS = frozenset({T.AND, T.OR})
_NEEDS_OPERAND = _CONJUNCTIONS | {T.WHERE, T.HAVING, T.EQ, T.NEQ, T.LTE, T.GTE, T.DPIPE, T.WHEN, T.THEN}
_STRUCTURE = _CLAUSES | {T.L_PAREN, T.R_PAREN, T.SELECT, T.PIPE_GT}
_NO_OPERAND = _CLAUSES | {T.EQ, T.COMMA, T.R_PAREN, T.THEN, T.ELSE}
_BEFORE_FIELD = frozenset({T.DOT, T.COLON, T.ALIAS})  # after these, even a keyword is a name
_NAMES = frozenset({T.VAR, T.IDENTIFIER})
_AFTER_A_NAME = frozenset({T.COMMA, T.ALIAS, T.FROM, T.PLUS, T.DASH, T.STAR, T.SLASH, T.DPIPE, T.DCOLON})
_COMMON_CALLS = words(
    "sum count avg min max coalesce cast round upper lower trim concat date_trunc rank row_number"
)
_PREFIXES = words("prior connect_by_root binary variadic value")  # words that an expression may follow


def forgiven_errors(tokens: list[Token], sql: str, dialect: Dialect) -> list[Problem]:
    """For SQL that sqlglot parsed. It forgives stray commas, empty or misplaced clauses, and an unclosed `cast(`."""
    slips = [*_stray_commas(tokens, dialect), *_misplaced_clauses(tokens)]
    if sql.count("(") != sql.count(")"):
        slips += _unpaired_brackets(tokens)
    return [_error(sql, *slip) for slip in slips]


def certain_error(tokens: list[Token], sql: str, dialect: Dialect) -> Problem | None:
    """For SQL that sqlglot refused: the first mistake that no warehouse of the dialect would accept."""
    if dialect.has_local_parser:
        return _duckdb_error(sql)
    slips = [
        *_stray_commas(tokens, dialect),
        *_missing_parts(tokens),
        *_missing_commas(tokens),
        *_misplaced_clauses(tokens),
        *_unpaired_brackets(tokens),
    ]
    if tokens and tokens[0].token_type is T.VAR:
        first = tokens[0].text
        meant = [word for word in ("select", "with") if distance(first.lower(), word) == 1]
        slips += [(tokens[0], f"`{first}` should be {word.upper()}") for word in meant]
    if not slips:
        return None
    token, reason = min(slips, key=lambda slip: slip[0].start)
    return _error(sql, token, f"the SQL could not be parsed: {reason}")


def _error(sql: str, token: Token, reason: str) -> Problem:
    return problem("syntax_error", reason, *place(sql, token.start))


def _stray_commas(tokens: list[Token], dialect: Dialect) -> Iterator[Slip]:
    comma = T.COMMA  # before Python 3.12, an enum's member is slow to look up
    for token, following in pairwise(tokens):
        if token.token_type is not comma:
            continue
        if following.token_type is comma:
            yield following, "there are two commas in a row"
        elif following.token_type in _CLAUSES and not dialect.trailing_commas:
            yield token, f"there is a comma before {following.text.upper()}"


def _misplaced_clauses(tokens: list[Token]) -> Iterator[Slip]:
    latest: list[Token | None] = [None]  # for each open bracket, its query's GROUP BY or ORDER BY so far
    opener, closer = T.L_PAREN, T.R_PAREN
    for at, token in enumerate(tokens):
        type_ = token.token_type
        if type_ not in _STRUCTURE:
            continue
        if type_ is opener:
            latest.append(None)
        elif type_ is closer:
            latest = latest[:-1] or [None]
        elif type_ in (T.SELECT, T.FROM, T.PIPE_GT):
            latest[-1] = None
        elif type_ is T.WHERE and (earlier := latest[-1]) and tokens[at - 1].token_type not in _BEFORE_FIELD:
            yield token, f"WHERE must come before {earlier.text.upper()}"
        elif type_ in (T.GROUP_BY, T.ORDER_BY):
            latest[-1] = token
            if at + 1 == len(tokens) or tokens[at + 1].token_type in (*_CLAUSES, T.R_PAREN):
                yield token, f"nothing follows {token.text.upper()}"


def _missing_parts(tokens: list[Token]) -> Iterator[Slip]:
    types: list[T | None] = [*(token.token_type for token in tokens), *[None] * 4]
    for at, token in enumerate(tokens):
        type_, following = types[at], types[at + 1]
        if types[at - 1] in _BEFORE_FIELD:
            continue
        # Some dialects have functions called `and` and `or`.
        is_doubled = following in _CONJUNCTIONS and types[at + 2] is not T.L_PAREN
        if type_ in _NEEDS_OPERAND and (following is None or following in _NO_OPERAND or is_doubled):
            yield token, f"nothing follows `{token.text}`"
        elif type_ is T.R_PAREN and following in _NAMES:
            if types[at + 2 : at + 5] == [T.ALIAS, T.L_PAREN, T.SELECT]:
                yield tokens[at + 1], f"a comma is missing before `{tokens[at + 1].text}`"
        elif type_ is T.R_PAREN and following is T.COMMA and types[at + 2] is T.SELECT:
            yield tokens[at + 1], "there is a comma before SELECT"
    cases = [token for at, token in enumerate(tokens) if types[at] is T.CASE and types[at + 1] is T.WHEN]
    if len(cases) > types.count(T.END):
        yield cases[-1], "a CASE has no END"


def _missing_commas(tokens: list[Token]) -> Iterator[Slip]:
    """In a select list: a line ends an item with its name, and the next line starts an expression."""
    in_list = [False]  # for each open bracket
    for at, token in enumerate(tokens[:-2]):
        type_, before = token.token_type, tokens[at - 1].token_type
        if type_ is T.L_PAREN:
            in_list.append(False)
        elif type_ is T.R_PAREN and len(in_list) > 1:
            in_list.pop()
        elif type_ is T.SELECT or type_ in _CLAUSES:
            in_list[-1] = type_ is T.SELECT
        elif in_list[-1] and type_ in _NAMES and tokens[at + 1].line > token.line:
            start, then = tokens[at + 1], tokens[at + 2].token_type
            if start.token_type not in _NAMES and start.token_type is not T.CASE:
                continue
            is_call = then is T.L_PAREN and start.text.lower() in _COMMON_CALLS
            is_item = is_call or then is T.DOT or start.token_type is T.CASE
            is_lone_name = before in (T.DOT, T.COMMA, T.SELECT) and token.text.lower() not in _PREFIXES
            if (before is T.ALIAS and (is_item or then in _AFTER_A_NAME)) or (is_lone_name and is_item):
                yield token, f"a comma is missing after `{token.text}`"


def _unpaired_brackets(tokens: list[Token]) -> Iterator[Slip]:
    opened: list[Token] = []
    for token in tokens:
        if token.token_type in _PARTNERS.values():
            opened.append(token)
        elif token.token_type in _PARTNERS and not opened:
            yield token, f"this `{token.text}` closes nothing"
        elif token.token_type in _PARTNERS:
            opened.pop()
    if opened:
        yield opened[-1], f"this `{opened[-1].text}` is never closed"


@cache
def _empty_database() -> Any:
    import duckdb

    return duckdb.connect(config={"threads": 1})


def _duckdb_error(sql: str) -> Problem | None:
    """DuckDB's own parser comes with Catalog. The SQL is only parsed, in memory."""
    with _empty_database().cursor() as parser:
        ((answer,),) = parser.execute("select json_serialize_sql(?)", [sql.replace("\ufeff", " ")]).fetchall()
    verdict = json.loads(answer)
    if verdict.get("error_subtype") != "SYNTAX_ERROR":
        return None
    before = sql.encode()[: int(verdict.get("position", len(sql.encode())))].decode(errors="ignore")
    reason = "the SQL could not be parsed: " + verdict["error_message"].partition("\n")[0][:100]
    return problem("syntax_error", reason, *place(sql, min(len(before), len(sql.rstrip()) - 1)))
