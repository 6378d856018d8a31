"""Masking the outside pieces of SQL token by token, so that it still parses and reads the same columns.

A string becomes `'[var start]'` and a number `/* [var days] */ 0`. Keywords, operators and names stay.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import sqlglot
from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import TokenType as T

from catalog.lineage.dialects.adapters import dialect_of
from catalog.masking.reads import Piece
from catalog.masking.redaction import REDACTED, label

_OPENING_QUOTE = re.compile(r"""[A-Za-z&]{,2}('''|\"\"\"|'|"|\$\w*\$)""")
_COMMENT_SYNTAX = re.compile(r"--|/\*|\*/|//|#|\n")
_NUMBERS = (T.NUMBER, T.HEX_STRING, T.BIT_STRING)
_BEFORE_A_NAME = (T.ALIAS, T.FROM, T.JOIN, T.DOT)
_AFTER_AN_OPERAND = (T.ALIAS, T.PLUS, T.DASH, T.STAR, T.SLASH, T.EQ, T.NEQ, T.LT, T.LTE, T.GT, T.GTE)
_BEFORE_ONE = (T.SELECT, T.COMMA, T.WHERE, T.AND, T.OR)
# Functions whose string argument names columns or a relation.
_TAKING_A_NAME = (
    "columns",
    "identifier",
    "table",
)
_DATE_PART = re.compile(r"(?:year|quarter|month|week|day|hour|minute|(?:milli|micro)?second)s?")


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


class MarkedSql:
    def __init__(self, pieces: list[Piece], adapter: str | None) -> None:
        self._sql = "".join(piece.text for piece in pieces)
        self._outside: list[_Edit] = []  # each with its label
        position = 0
        for piece in pieces:
            if piece.origin:
                self._outside.append(_Edit(position, position + len(piece.text), label(piece.origin)))
            position += len(piece.text)
        try:
            self._tokens = sqlglot.Dialect.get_or_raise(dialect_of(adapter).name).tokenize(self._sql)
        except TokenError:
            self._tokens = []
        self._ends = [token.end for token in self._tokens]

    def placed_names(self) -> Iterator[str]:
        """The outside words whose place shows that they name a relation, a column or a function."""
        for span in self._outside:
            for index in self._tokens_in(span):
                is_cte = self._type(index + 1) == T.ALIAS and self._type(index + 2) == T.L_PAREN
                is_qualifier_or_call = self._type(index + 1) in (T.DOT, T.L_PAREN)
                is_word = self._type(index) in (T.VAR, T.IDENTIFIER)
                if is_word and (self._type(index - 1) in _BEFORE_A_NAME or is_qualifier_or_call or is_cte):
                    yield self._tokens[index].text

    def masked(self, is_name: Callable[[str], bool], own_columns: Collection[str]) -> str:
        edits = self._outside  # for SQL that can't be read
        if self._tokens:
            edits = [edit for span in self._outside for edit in self._edits(span, is_name, own_columns)]
        parts, position = [], 0
        for start, end, text in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
            if start >= position:  # else it lies in a token or a comment that was replaced whole
                parts += [self._sql[position:start], text]
                position = end
        return "".join([*parts, self._sql[position:]])

    def _edits(
        self, span: _Edit, is_name: Callable[[str], bool], own_columns: Collection[str]
    ) -> Iterator[_Edit]:
        indexes = self._tokens_in(span)
        for index in range(indexes.start, indexes.stop + 1):
            yield from self._in_comment_before(index, span)
        for index in indexes:
            token, word = self._tokens[index], self._tokens[index].text.lower()
            space = " " if self._sql[token.start - 1 : token.start] in ("/", "*") else ""
            whole = _Edit(token.start, token.end + 1, f"{space}/* {span.text} */ ")
            if token.token_type in _NUMBERS:
                if not self._is_column_position(index):
                    # Lineage quotes an expression from its first token, so that must come before the comment.
                    starts_one = (
                        self._type(index + 1) in _AFTER_AN_OPERAND and self._type(index - 1) in _BEFORE_ONE
                    )
                    yield whole._replace(text=f"({whole.text}0)" if starts_one else f"{whole.text}0")
            elif token.token_type in (T.VAR, T.IDENTIFIER):
                if not (is_name(word) or _DATE_PART.fullmatch(word)):
                    yield whole._replace(text=whole.text + REDACTED)
            elif token.token_type.name.endswith("STRING") and not self._names_a_column(index, own_columns):
                yield self._in_string(index, span)

    def _in_string(self, index: int, span: _Edit) -> _Edit:
        token = self._tokens[index]
        quote = _OPENING_QUOTE.match(self._sql, token.start)
        if quote is None:  # the rest of a statement that sqlglot doesn't read
            return span
        start, end = max(span.start, quote.end()), min(span.end, token.end + 1 - len(quote[1]))
        return _Edit(start, end, span.text) if start < end else _Edit(start, start, "")

    def _in_comment_before(self, index: int, span: _Edit) -> Iterator[_Edit]:
        gap_start = self._tokens[index - 1].end + 1 if index else 0
        gap_end = self._tokens[index].start if index < len(self._tokens) else len(self._sql)
        start, end = max(span.start, gap_start), min(span.end, gap_end)
        if _COMMENT_SYNTAX.search(text := self._sql[start:end].strip()):
            yield _Edit(gap_start, gap_end, f" /* {span.text} */\n")
        elif text:
            yield _Edit(start, start + len(self._sql[start:end].rstrip()), span.text)

    def _is_column_position(self, index: int) -> bool:
        """As in `group by 1, 2`."""
        if self._type(index + 1) in (T.PLUS, T.DASH, T.STAR, T.SLASH):
            return False
        while self._type(index - 1) in (T.COMMA, T.NUMBER, T.ASC, T.DESC):
            index -= 1
        return self._type(index - 1) in (T.GROUP_BY, T.ORDER_BY)

    def _names_a_column(self, index: int, own_columns: Collection[str]) -> bool:
        if self._type(index - 1) == T.L_PAREN and self._tokens[index - 2].text.lower() in _TAKING_A_NAME:
            return True
        is_own = self._tokens[index].text.lower() in own_columns
        return is_own and any(token.token_type == T.PIVOT for token in self._tokens)

    def _tokens_in(self, span: _Edit) -> range:
        first = last = bisect_left(self._ends, span.start)
        while last < len(self._tokens) and self._tokens[last].start < span.end:
            last += 1
        return range(first, last)

    def _type(self, index: int) -> T | None:
        return self._tokens[index].token_type if 0 <= index < len(self._tokens) else None
