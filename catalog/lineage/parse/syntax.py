"""Parsing a node's SQL with sqlglot, within limits on its size."""

import logging
from contextlib import suppress

import sqlglot
from sqlglot import exp
from sqlglot.errors import ParseError, TokenError
from sqlglot.tokenizer_core import Token, TokenType

from catalog import limits
from catalog.lineage.dialects.rules import Dialect
from catalog.lineage.parse.markers import add_comments
from catalog.lineage.parse.repairs import repair_misread, repair_refused
from catalog.lineage.parse.source_text import SourceText
from catalog.lineage.parse.tokens import Tokens
from catalog.lineage.problems import Untraceable, place
from catalog.lineage.validation.syntax import certain_error, forgiven_errors

# The parser backtracks, exponentially for some nestings. Ordinary SQL needs about one node per token.
_NODES_PER_TOKEN = 200
_SHORT = 1_500  # tokens, too few for any chain to be slow
_STAGES = frozenset({TokenType.PIPE_GT, TokenType.PIVOT, TokenType.UNPIVOT})
_OPENERS = frozenset({TokenType.L_PAREN, TokenType.L_BRACKET})
_CLOSERS = frozenset({TokenType.R_PAREN, TokenType.R_BRACKET})
# On SQL that stops in the middle of a clause, sqlglot may raise any of these.
_REFUSALS = (ParseError, AssertionError, AttributeError, IndexError, TypeError, ValueError)
_QUERIES = (exp.Query, exp.Pivot, exp.Values)

# Keep sqlglot's warnings off the terminal: we report them as problems of the node.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())


def parse(sql: str, dialect: Dialect) -> tuple[exp.Expr, SourceText]:
    if len(sql) > limits.LINEAGE_SQL_CHARACTERS:
        raise Untraceable("too_large", f"the SQL is longer than {limits.LINEAGE_SQL_CHARACTERS:,} characters")
    grammar = sqlglot.Dialect.get_or_raise(dialect.name)
    try:
        # dbt leaves a file's byte order mark in the SQL, where some warehouses take it for a space.
        tokens = Tokens(grammar.tokenize(sql.replace("\ufeff", " ")), sql, grammar)
    except TokenError:
        reason = "the SQL has a string, name or comment that never ends"
        raise Untraceable("syntax_error", reason, *_opening_quote(sql, grammar)) from None
    if len(tokens.list) > _SHORT:
        _refuse_long_chains(tokens.list)
    written = list(tokens.list)  # repairs edit the list
    try:
        query, text = _repaired_query(tokens, sql, dialect, grammar)
    except Untraceable as error:
        if error.problem.code == "unparsed":
            error.problem = certain_error(written, sql, dialect) or error.problem
        raise
    text.mistakes = forgiven_errors(written, sql, dialect)
    return query, text


def _opening_quote(sql: str, grammar: sqlglot.Dialect) -> tuple[int, int]:
    """The error's own position is only roughly right, but what never ends follows the last whole token."""
    tokenizer = grammar.tokenizer()
    with suppress(TokenError):
        tokenizer.tokenize(sql)
    end = tokenizer.tokens[-1].end + 1 if tokenizer.tokens else 0
    return place(sql, len(sql) - len(sql[end:].lstrip()))


def _repaired_query(
    tokens: Tokens, sql: str, dialect: Dialect, grammar: sqlglot.Dialect
) -> tuple[exp.Expr, SourceText]:
    try:
        repair_misread(tokens, sql, dialect)
        with suppress(*_REFUSALS):
            return _query(tokens.list, sql, grammar)
        repair_refused(tokens)
        return _query(tokens.list, sql, grammar)
    except _REFUSALS as error:
        detail = error.errors[0] if isinstance(error, ParseError) and error.errors else {}
        near = f" near `{detail['highlight'][:40]}`" if detail.get("highlight") else ""
        raise Untraceable("unparsed", f"the SQL could not be parsed{near}", detail.get("line")) from None


def _refuse_long_chains(tokens: list[Token]) -> None:
    """Chains such as `a[1].b[2]`, pipes and pivots escape the limit on brackets, and parse in quadratic time."""
    links, stages, before = 0, 0, None
    outer: list[tuple[int, int]] = []
    dot, from_ = TokenType.DOT, TokenType.FROM
    for token in tokens:
        type_ = token.token_type
        if type_ in _OPENERS:
            outer.append((links + 1 if type_ is TokenType.L_BRACKET else links, stages))
            links = stages = 0
        elif type_ in _CLOSERS:
            links, stages = outer.pop() if outer else (0, 0)
        elif type_ is dot:
            links += 1
        elif before is not dot:
            links = 0
            if type_ is from_:
                stages = 0
            elif type_ in _STAGES:
                stages += 1
        if links + stages > limits.LINEAGE_SQL_DEPTH:
            chained = f"more than {limits.LINEAGE_SQL_DEPTH} subscripts, fields, pipes or pivots"
            raise Untraceable("too_large", f"the SQL chains {chained}", token.line)
        before = type_


def _query(tokens: list[Token], sql: str, grammar: sqlglot.Dialect) -> tuple[exp.Expr, SourceText]:
    text = SourceText(sql, tokens)
    if text.depth > limits.LINEAGE_SQL_DEPTH:
        raise Untraceable("too_large", f"the SQL nests more than {limits.LINEAGE_SQL_DEPTH} brackets deep")
    add_comments(tokens)
    statements = grammar.parser(max_nodes=_NODES_PER_TOKEN * len(tokens) + 10_000).parse(tokens, sql)
    queries = [statement for statement in statements if isinstance(statement, _QUERIES)]
    if len(queries) != 1:
        raise Untraceable("unparsed", f"the SQL holds {len(queries) or 'no'} queries, where one was expected")
    return queries[0], text
