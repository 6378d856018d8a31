"""The author's own text for a node of the tree.

sqlglot records positions for little but names and literals. So we start at one such token of the node, move
out of the enclosing brackets to the level of its clause, then extend both ways to a comma or keyword.
"""

import re
from bisect import bisect_left, bisect_right

from sqlglot import exp
from sqlglot.tokenizer_core import Token
from sqlglot.tokenizer_core import TokenType as T

from catalog.artifacts.lineage import Problem, Step
from catalog.lineage.parse.alignment import Template
from catalog.lineage.parse.markers import select_token
from catalog.lineage.parse.tokens import CLOSERS, OPENERS
from catalog.lineage.problems import place

_BRACKETS = OPENERS | CLOSERS
_WORD_BRACKETS = frozenset({T.CASE, T.END})
_BEFORE_NAME = frozenset({T.DOT, T.COLON, T.ALIAS})
_STRUCTURAL = _BRACKETS | {T.SELECT, T.JOIN, T.BETWEEN, T.AND, T.STRUCT, T.ARRAY}
# Brackets hold clauses, not an expression, if they follow or start with one of these.
_BEFORE_CLAUSES = frozenset({T.PIVOT, T.UNPIVOT, T.MATCH_RECOGNIZE, T.MATCH_CONDITION})
_FIRST_OF_CLAUSES = frozenset({T.FROM, T.PIVOT, T.UNPIVOT, T.VALUES})
_STARTS = frozenset(
    {T.COMMA, T.SELECT, T.FROM, T.JOIN, T.ON, T.USING, T.WHERE, T.PREWHERE, T.GROUP_BY, T.HAVING, T.QUALIFY}
    | {T.ORDER_BY, T.PARTITION_BY, T.CONNECT_BY, T.SORT_BY, T.CLUSTER_BY, T.DISTRIBUTE_BY, T.FOR}
    | {T.LATERAL, T.APPLY, T.UNION, T.SEMICOLON, T.PIPE_GT, T.ORDER_SIBLINGS_BY, T.PIVOT, T.UNPIVOT}
)
# These end an item, but are also names of columns or functions.
_MAY_END = frozenset(
    {T.LEFT, T.RIGHT, T.INNER, T.FULL, T.CROSS, T.OUTER, T.NATURAL, T.ASOF, T.POSITIONAL, T.SEMI, T.ANTI}
    | {T.LIMIT, T.OFFSET, T.FETCH, T.WINDOW, T.EXCEPT, T.INTERSECT, T.INTO, T.STRAIGHT_JOIN}
)
_BEFORE_OPERAND = frozenset(
    {T.DOT, T.PLUS, T.DASH, T.SLASH, T.DPIPE, T.EQ, T.NEQ, T.LT, T.LTE, T.GT, T.GTE, T.MOD, T.COLON}
    | {T.AND, T.OR, T.NOT, T.LIKE, T.BETWEEN, T.ALIAS}
)
_MAY_DIVIDE = _STARTS | {T.AND, T.VAR, T.WITH}
_MAY_STOP = _MAY_DIVIDE | _MAY_END
_PATTERN_WORDS = frozenset({"measures", "one", "after", "pattern", "define"})
Span = tuple[int, int]  # the first and last token


class SourceText:
    def __init__(self, sql: str, tokens: list[Token]) -> None:
        self._sql = sql
        self._tokens = tokens
        self._types = [token.token_type for token in tokens]
        self._starts = [token.start for token in tokens]
        self._newlines = [match.start() for match in re.finditer("\n", sql)]
        self._brackets: list[int] = []
        self._inside: list[int] = []  # for each bracket, the innermost one that is open after it, or -1
        self._partner: dict[int, int] = {}  # each bracket's matching bracket
        self._clause_levels = {-1}  # the opening brackets that hold clauses
        self._range_ands: set[int] = set()  # the ANDs that belong to a BETWEEN
        self._spans: dict[int, Span] = {}
        self.depth = 0
        self.mistakes: list[Problem] = []  # the syntax errors that sqlglot forgave
        self.template: Template | None = None  # what the SQL was compiled from
        self._match_brackets()

    def step(self, scope: str | None, node: exp.Expr, last: exp.Expr | None = None) -> Step:
        """The text of the list item or predicate that holds `node`, without its alias; through `last` if given."""
        span = self._item(node)
        if span is None:  # sqlglot made this node up
            return Step(scope, node.sql(comments=False), self.line(node) or 1)
        first, end = span
        if isinstance(node, exp.Alias | exp.Aliases):
            first, end = self._without_alias(node, first, end)
        if node.arg_key == "windows" and (name := self._anchor(node.this)):  # `w as (...)`
            first, end = name[0], self._partner.get(name[0] + 2, end)
        is_using = node.arg_key == "using" and isinstance(node.parent, exp.Join)
        if is_using and self._types[first - 1] == T.USING:
            first -= 1
        if last:
            _, end = self._item(last) or span
        return self._step(scope, first, end)

    def natural_join(self, scope: str | None, join: exp.Join) -> Step:
        end = first = max((self._item(join.this) or (1, 1))[0] - 1, 0)
        while first and self._types[first] != T.NATURAL:
            first -= 1
        return self._step(scope, first, end)

    def worded(self, scope: str | None, sql: str, node: exp.Expr | None) -> Step:
        """`sql` at the line of `node`. The file's line is given only if the node has a position of its own."""
        anchor = node and self._anchor(node)
        line = self.line(node) or 1
        return Step(scope, sql, line, self._file_line(line) if anchor else None)

    def line(self, node: exp.Expr | None) -> int | None:
        while node is not None:
            if (anchor := self._anchor(node)) is not None:
                return self.line_at(self._starts[anchor[0]])
            node = node.parent
        return None

    def place(self, node: exp.Expr | None) -> tuple[int | None, int | None]:
        """The line and column of the node's first name or literal, or else of what holds it."""
        while node is not None:
            if (anchor := self._anchor(node)) is not None:
                return place(self._sql, self._starts[anchor[0]])
            node = node.parent
        return None, None

    def line_at(self, offset: int) -> int:
        return bisect_left(self._newlines, offset) + 1

    def _step(self, scope: str | None, first: int, last: int) -> Step:
        start = self._starts[first]
        line = self.line_at(start)
        return Step(scope, self._sql[start : self._tokens[last].end + 1], line, self._file_line(line))

    def _file_line(self, line: int) -> int | None:
        return self.template.file_line(line) if self.template else None

    def _match_brackets(self) -> None:
        types, stack = self._types, [-1]
        ranges = set()  # the levels at which a BETWEEN awaits its AND
        for at in [at for at, type_ in enumerate(types) if type_ in _STRUCTURAL]:
            type_ = types[at]
            if type_ in _BRACKETS:
                self._bracket(at, stack)
            elif type_ == T.BETWEEN:
                ranges.add(stack[-1])
            elif type_ == T.AND and stack[-1] in ranges:
                ranges.remove(stack[-1])
                self._range_ands.add(at)
            elif type_ in (T.SELECT, T.JOIN):
                self._clause_levels.add(stack[-1])
            elif type_ != T.AND:
                self._match_angles(at + 1)

    def _bracket(self, at: int, stack: list[int]) -> None:
        types = self._types
        type_ = types[at]
        if type_ in _WORD_BRACKETS and not self._is_keyword(at, stack[-1]):
            return  # a column called `end`
        if type_ in OPENERS:
            stack.append(at)
            self.depth = max(self.depth, len(stack))
            if self._holds_clauses(at):
                self._clause_levels.add(at)
        elif len(stack) > 1:
            self._partner[at] = opener = stack.pop()
            self._partner[opener] = at
        self._brackets.append(at)
        self._inside.append(stack[-1])

    def _is_keyword(self, at: int, opener: int) -> bool:
        return self._types[at - 1] not in _BEFORE_NAME and T.CASE in (self._types[at], self._types[opener])

    def _holds_clauses(self, opener: int) -> bool:
        before = self._types[opener - 1]
        return (
            before in _BEFORE_CLAUSES
            or self._type(opener + 1) in _FIRST_OF_CLAUSES
            or (before == T.ON and self._type(opener - 2) == T.DISTINCT)
            or (opener > 2 and self._types[opener - 3] == T.UNPIVOT and before == T.VAR)  # include nulls
        )

    def _match_angles(self, first: int) -> None:
        """The commas of `struct<a int, b int>` separate no items."""
        if self._type(first) != T.LT or first in self._partner:
            return
        stack = []
        for at in range(first, len(self._types)):
            if self._types[at] == T.LT:
                stack.append(at)
                self.depth = max(self.depth, len(stack))
            elif self._types[at] == T.GT:
                self._partner[at] = opener = stack.pop()
                self._partner[opener] = at
                if not stack:
                    return

    def _type(self, at: int) -> T | None:
        return self._types[at] if 0 <= at < len(self._types) else None

    def _opener(self, at: int) -> int:
        before = bisect_left(self._brackets, at)
        return self._inside[before - 1] if before else -1

    def _anchor(self, node: exp.Expr) -> tuple[int, bool] | None:
        """The index of one of the node's tokens, and whether that lies in a query nested in it."""
        waiting = [(node, False)]
        for current, is_nested in waiting:
            if type(current) is exp.Select and (at := select_token(current)) is not None:
                return at, True
            if (start := current.meta_get("start")) is not None:
                return bisect_right(self._starts, start) - 1, is_nested
            is_nested = is_nested or type(current) is exp.Select
            waiting += [(child, is_nested) for child in current.iter_expressions()]
        return None

    def _item(self, node: exp.Expr) -> Span | None:
        span = self._spans.get(id(node))
        if span is None and (at := self._token_in_clause(node)) is not None:
            span = self._spans[id(node)] = self._widen(at, type(node.parent) is exp.And)
        return span

    def _token_in_clause(self, node: exp.Expr) -> int | None:
        if type(node) is exp.Alias and (start := node.args["alias"].meta_get("start")) is not None:
            return bisect_right(self._starts, start) - 1
        anchor = self._anchor(node)
        if anchor is None:
            return self._token_after_neighbour(node)
        at, is_nested = anchor
        if is_nested:
            at = max(self._opener(at), 0)
        while (opener := self._opener(at)) not in self._clause_levels:
            at = opener
        return at

    def _token_after_neighbour(self, node: exp.Expr) -> int | None:
        """An item such as `null` has no position, so it is found from the item or SELECT before it."""
        select = node.parent
        if not isinstance(select, exp.Select) or node.index is None:
            return None
        if node.index:
            previous = self._item(select.expressions[node.index - 1])
            return min(previous[1] + 2, len(self._types) - 1) if previous else None
        anchor = self._anchor(select)
        return self._after_modifiers(anchor[0] + 1) if anchor and anchor[1] else None

    def _widen(self, at: int, is_conjunct: bool) -> Span:
        types, partner = self._types, self._partner
        first, last = at, max(at, partner.get(at, at))
        while first and (further := partner.get(first - 1, first - 1)) < first:
            if types[first - 1] in _MAY_DIVIDE and self._divides(first - 1, is_conjunct):
                break
            first = further
        while last + 1 < len(types) and (further := partner.get(last + 1, last + 1)) > last:
            after = last + 1
            if types[after] in _MAY_STOP and (self._divides(after, is_conjunct) or self._ends(after)):
                break
            last = further
        return min(self._after_modifiers(first), at), last

    def _divides(self, at: int, is_conjunct: bool) -> bool:
        type_ = self._types[at]
        if type_ == T.COMMA:
            return True
        if type_ in _STARTS:
            before = self._type(at - 1)
            is_comparison = type_ == T.FROM and before == T.DISTINCT and self._type(at - 2) in (T.IS, T.NOT)
            return not is_comparison and before not in (T.DOT, T.COLON)
        if type_ == T.AND:
            return is_conjunct and at not in self._range_ands
        if type_ == T.VAR:
            return self._tokens[at].text.lower() in _PATTERN_WORDS and self._in_row_pattern(at)
        return type_ == T.WITH and self._tokens[at - 1].text.lower() == "start"

    def _in_row_pattern(self, at: int) -> bool:
        return self._type(self._opener(at) - 1) == T.MATCH_RECOGNIZE

    def _ends(self, at: int) -> bool:
        type_, before, after = self._types[at], self._types[at - 1], self._type(at + 1)
        if type_ == T.VAR:
            return after == T.WITH and self._tokens[at].text.lower() == "start"
        if type_ not in _MAY_END or before in _BEFORE_OPERAND:
            return False
        return after != T.L_PAREN or (type_ not in (T.LEFT, T.RIGHT) and before != T.STAR)

    def _after_modifiers(self, at: int) -> int:
        """Skip words such as DISTINCT or TOP 10, which come between a keyword and its first item."""
        before = self._type(at - 1)
        if before == T.ON and self._type(at - 2) == T.DISTINCT and self._type(at) == T.L_PAREN:
            return self._partner[at] + 1
        if before == T.PIPE_GT or (before == T.LATERAL and self._type(at) == T.VIEW):
            return at + 2 if self._type(at + 1) == T.OUTER else at + 1
        while before == T.SELECT:
            type_ = self._type(at)
            if type_ in (T.HINT, T.DISTINCT, T.ALL):
                at += 1
            elif type_ in (T.TOP, T.ON, T.ALIAS):
                at = self._partner.get(at + 1, at + 1) + 1
            else:
                break
        return at

    def _without_alias(self, node: exp.Expr, first: int, last: int) -> Span:
        if isinstance(node, exp.Aliases):
            last = self._partner.get(last, last)
        elif node.args["alias"].meta_get("start") == self._starts[first] and first < last:
            return first + 2, last  # `name: expression`, `name = expression`, `name as condition`
        elif node.args["alias"].meta_get("start") not in (self._starts[last], None):
            last = bisect_right(self._starts, node.args["alias"].meta["start"]) - 1
        return first, max(first, last - 2 if self._types[last - 1] == T.ALIAS else last - 1)
