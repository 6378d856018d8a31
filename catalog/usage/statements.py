"""Finding the queries in a logged text, which may be a script, and may wrap them in other statements."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import sqlglot
from sqlglot.tokenizer_core import Token, TokenType

from catalog.lineage.dialects.rules import Dialect
from catalog.table_names import TableName, table_name

_QUERIES = {"select", "with", "from", "(", "values", "pivot", "unpivot"}
_WRAPPERS = {"insert", "create", "copy", "export", "declare", "prepare"}  # a query may follow
_READING_NOTHING = {
    "abort", "alter", "analyze", "close", "comment", "commit", "deallocate", "desc", "describe", "discard", "drop",
    "end", "explain", "fetch", "grant", "lock", "refresh", "reindex", "reset", "revoke", "rollback", "savepoint",
    "show", "start", "truncate", "use", "vacuum",
}  # fmt: skip
_TARGET = re.compile(
    r"(?:insert\s+(?:into|overwrite)(?:\s+table)?|merge\s+into|update|delete\s+from"
    r"|create\s+(?:\w+\s+){0,4}?(?:table|view)(?:\s+if\s+not\s+exists)?)\s+",
    re.IGNORECASE,
)
_COPY_OUT = re.compile(r"copy\s+(?P<table>[^\s(]+)\s*(?:\((?P<columns>[^)]*)\)\s*)?\bto\b", re.IGNORECASE)
_PARAMETER = re.compile(r"(?<![\w$])\$\d+\b")


class Statement(NamedTuple):
    text: str
    query: str | None  # None if it may read tables, but not by a query that can be taken out of it
    target: TableName | None = None  # the table that it writes


def statements_in(sql: str, dialect: Dialect) -> Iterator[Statement]:
    """Those that may read a table. Raises sqlglot's TokenError."""
    grammar = sqlglot.Dialect.get_or_raise(dialect.name)
    if dialect.logs_dollar_parameters:
        sql = _PARAMETER.sub("'1'", sql)  # pg_stat_statements writes `interval $1`, which isn't SQL
    for is_end, group in groupby(grammar.tokenize(sql), lambda each: each.token_type is TokenType.SEMICOLON):
        if not is_end and (statement := _statement(list(group), sql, grammar)):
            yield statement


def _statement(tokens: list[Token], sql: str, grammar: sqlglot.Dialect) -> Statement | None:
    if len(tokens) == 2 and tokens[0].token_type in grammar.tokenizer_class.COMMANDS:
        # sqlglot takes all that follows some first words, such as PREPARE, for one string.
        command, rest = tokens[0].text.lower(), tokens[1].text
        if command not in _WRAPPERS:
            return None if command in _READING_NOTHING else Statement(rest, None)
        sql = f"create {rest}"  # any wrapper that is tokenized will do
        tokens = grammar.tokenize(sql)
    text = sql[tokens[0].start : tokens[-1].end + 1]
    verb = tokens[0].text.lower().partition(" ")[0]
    if verb in _READING_NOTHING:
        return None
    if verb in _QUERIES:
        return Statement(text, text)
    if verb == "table":
        return Statement(text, f"select * from {text[len(verb) :]}")
    if verb == "unload" and (quoted := [each for each in tokens[1:3] if each.token_type is TokenType.STRING]):
        return Statement(text, quoted[0].text)
    written = _TARGET.match(text)
    target = table_name(text[written.end() :].replace("(", " (", 1)) if written else None
    if verb not in _WRAPPERS:
        return Statement(text, None, target)
    if query := _inner_query(tokens, sql):
        return Statement(text, query, target)
    if copied := _COPY_OUT.match(text):
        return Statement(text, f"select {copied['columns'] or '*'} from {copied['table']}")
    may_read = re.search(r"\b(?:select|clone)\b|^copy\s+into\s+['@]", text, re.IGNORECASE)
    return Statement(text, None, target) if may_read else None


def _inner_query(tokens: list[Token], sql: str) -> str | None:
    """From the first SELECT or WITH to the end of the brackets around it."""
    start = next((at for at in range(len(tokens)) if _starts_query(tokens[at : at + 4])), None)
    if start is None:
        return None
    depth, end = 0, start
    for at in range(start, len(tokens)):
        kind = tokens[at].token_type
        depth += (kind is TokenType.L_PAREN) - (kind is TokenType.R_PAREN)
        if depth < 0 or _ends_query(tokens[at : at + 2]):
            break
        end = at
    if any(each.token_type is TokenType.SELECT for each in tokens[end + 1 :]):
        return None  # there are several
    return sql[tokens[start].start : tokens[end].end + 1]


def _starts_query(tokens: list[Token]) -> bool:
    """WITH also starts options, such as `with hold` and `with (format csv)`."""
    first, *rest = [each.token_type for each in tokens]
    is_cte = rest[:1] == [TokenType.RECURSIVE] or rest[1:] == [TokenType.ALIAS, TokenType.L_PAREN]
    is_cte = is_cte or (rest[1:2] == [TokenType.L_PAREN] and rest[0] is not TokenType.L_PAREN)
    return first is TokenType.SELECT or (first is TokenType.WITH and is_cte)


def _ends_query(tokens: list[Token]) -> bool:
    words = " ".join(each.text.lower() for each in tokens if each.token_type is not TokenType.STRING)
    return words in ("on conflict", "with no", "with data") or tokens[0].token_type is TokenType.RETURNING
