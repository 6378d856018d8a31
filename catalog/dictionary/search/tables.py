"""Ranks tables by their names, all their columns together, and the tables that they join to.

A word counts once for a table, by its best match there, and a rare word counts for more (BM25's inverse document
frequency). An answer may need several tables, so routes of up to three are scored in the same way, as if each were
one table. A route is likelier the higher its score and the fewer other ways it could have gone, and a table ranks
by all the routes that it is on. That finds the table between two that a question names. Among the first few, a route
counts for less once one of its tables is listed, so that another reading of the question shows early too.

static/search/tables.js does the same.
"""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from math import exp, floor, log
from typing import NamedTuple

from catalog.dictionary.search import terms
from catalog.dictionary.search.index import Index
from catalog.dictionary.search.readings import Scores, Word

# The numbers below were tuned with benchmarks/questions.py.
_MINOR, _NAME = 0.15, 0.6  # what a filler or a number counts for, and a capitalized word
_LESSER = 0.2  # of the weaker match, where both the table and a column have a word
_TOGETHER = 1.5  # what a word counts for in a column's description, if the column has another of the words
_WIDE = 100  # with this many columns, a match in one counts half, since a wide table matches much by chance
_FULL_MATCH = 11  # a match in a name counts in proportion to its score, up to this
_CANDIDATES = 30  # how many of the best tables start a route
_EXTENDED = 10  # how many of those may step without a join, and how many routes get a third table
_SPREAD = 0.11  # a score that is lower by this share of the best table's is e times less likely
_JOIN, _AREA, _FAMILY = 0.3, 0.03, 0.12  # the odds of each kind of step
# The odds fall by these powers of how many such steps there are, and of how many joins the next table has.
_CHOICE, _HUB = 1.3, 0.5
_FIRST, _SHOWN = 10, 0.85  # how many tables are the first few, and the share that a route loses there


class _Worth(NamedTuple):
    in_name: float
    whole_name: float  # added in proportion to how much of the name the query has
    in_text: float


_OF_TABLE, _OF_COLUMN = _Worth(1, 1, 0.65), _Worth(0.7, 0.8, 0.5)


class _Found(NamedTuple):
    """Where one word is, by table."""

    points: Scores
    columns: dict[int, int]  # the column that matches best


class _Route(NamedTuple):
    tables: tuple[int, ...]
    odds: float  # of its steps, whatever the question
    chance: float


class TableRanking:
    def __init__(self, index: Index, words: list[Word], minor: list[Word]) -> None:
        """`minor` words count for little."""
        self._index, self._tables = index, index.tables
        self._words = words
        every = [*words, *minor]
        # How many words of each document's name the query has.
        self._named = Counter(n for word in every for n, score in word.scores.items() if score > terms.TAG)
        # And how many of the query's words each document has anywhere.
        self._matched = Counter(n for word in words for n in word.scores)
        self._found = [
            self._find(word, (1 if at < len(words) else _MINOR) * (_NAME if word.is_name else 1))
            for at, word in enumerate(every)
        ]
        self.related_to: dict[int, int] = {}  # for a table that is listed only as another's neighbour

    def missed(self, table: int) -> list[Word]:
        return [
            word for word, found in zip(self._words, self._found, strict=False) if table not in found.points
        ]

    def has_all(self, table: int) -> bool:
        """Of the words that are found anywhere."""
        return not any(word.scores for word in self.missed(table))

    def columns(self, table: int) -> list[int]:
        return [found.columns[table] for found in self._found[: len(self._words)] if table in found.columns]

    def scores(self) -> Scores:
        own: Scores = {}
        for found in self._found:
            for table, points in found.points.items():
                own[table] = own.get(table, 0) + points
        candidates = best_of(own, _CANDIDATES)
        top = own[candidates[0]] if own else 0
        chances: Scores = {}  # of the tables that are on a route
        routes, every = [_Route((table,), 1, 0) for table in candidates], []
        for _ in range(2):
            routes = [longer for route in routes for longer in self._extended(route, candidates, top)]
            every += routes
            for route in routes:
                for table in route.tables:
                    if table not in chances:
                        chances[table] = _chance(own[table], top) if table in own else 0
                    chances[table] += route.chance
                if route.tables[-1] not in own:
                    self.related_to.setdefault(route.tables[-1], route.tables[0])
            routes = heapq.nlargest(_EXTENDED, routes, key=lambda route: _rounded(route.chance))
        # The inverse of `_chance`, so that these compare with the scores of the other tables.
        scores = {table: top * (1 + _SPREAD * log(chance)) for table, chance in chances.items()}
        return _varied(own | {table: score for table, score in scores.items() if score > 0}, every, top)

    def _extended(self, route: _Route, candidates: list[int], top: float) -> Iterator[_Route]:
        points = [found.points for found in self._found]
        best = [max(each.get(table, 0) for table in route.tables) for each in points]
        for others, odds_of_kind in self._steps(route, candidates):
            for table in others:
                if table not in route.tables:
                    score = sum(map(max, best, [each.get(table, 0) for each in points]))
                    joins = len(self._tables.joins[table]) or 1
                    odds = route.odds * odds_of_kind / len(others) ** _CHOICE / joins**_HUB
                    yield _Route((*route.tables, table), odds, odds * _chance(score, top))

    def _steps(self, route: _Route, candidates: list[int]) -> Iterator[tuple[Sequence[int], float]]:
        """Where a route may go next. Many projects declare few joins, so a first step needn't follow one."""
        last, families = route.tables[-1], self._tables.families
        if len(joins := self._tables.joins[last]) <= terms.MOST_RELATED:
            yield joins, _JOIN
        else:
            yield [table for table in candidates if table in joins], _FAMILY
        if len(route.tables) == 1 and last in candidates[:_EXTENDED]:
            yield self._tables.areas.get(last, ()), _AREA
            yield [table for table in candidates if families[table] == families[last]], _FAMILY

    def _find(self, word: Word, importance: float) -> _Found:
        nodes, tables = self._index.nodes, self._tables
        own: Scores = {}
        of_columns = []
        for number, score in word.scores.items():
            if number < nodes:
                own[number] = self._strength(number, score, _OF_TABLE)
            else:
                of_columns.append((self._strength(number, score, _OF_COLUMN), -number))
        best: dict[int, tuple[float, int]] = {}
        for each in sorted(of_columns):
            best.update(dict.fromkeys(tables.places(-each[1]), each))
        points = dict(own)
        for table, (strength, _) in best.items():
            in_column = strength / (1 + tables.widths[table] / _WIDE)
            in_table = own.get(table, 0)
            points[table] = max(in_table, in_column) + _LESSER * min(in_table, in_column)
        rarity = log(1 + (nodes - len(points) + 0.5) / (len(points) + 0.5))
        worth, boosts = rarity * importance, self._index.boosts
        return _Found(
            # With half of its layer's boost.
            {table: each * worth * (100 + boosts[table]) / 200 for table, each in points.items()},
            {table: -number for table, (_, number) in best.items()},
        )

    def _strength(self, number: int, score: float, worth: _Worth) -> float:
        if score <= terms.TAG:
            is_together = number >= self._index.nodes and self._matched[number] > 1
            return worth.in_text * score / terms.DESCRIPTION * (_TOGETHER if is_together else 1)
        share = min(self._named[number] / self._tables.sizes[number], 1)
        return (worth.in_name + worth.whole_name * share) * min(score / _FULL_MATCH, 1)


def _varied(scores: Scores, routes: list[_Route], top: float) -> Scores:
    """Puts the first few in the order in which each adds most to those before it. Scores still fall down the list."""
    first, varied = best_of(scores, _FIRST), dict(scores)
    left = {table: _chance(scores[table], top) for table in first}
    for place in first:
        listed = max(left, key=lambda table: _rounded(log(left[table])))
        varied[listed] = scores[place]
        del left[listed]
        for route in (route for route in routes if listed in route.tables):
            for table in left.keys() & route.tables:
                left[table] -= _SHOWN * route.chance
        routes = [route for route in routes if listed not in route.tables]
    return varied


def _chance(score: float, top: float) -> float:
    return exp((score / top - 1) / _SPREAD)


def _rounded(score: float) -> int:
    """For comparing, since the browser's logarithms and powers may differ in their last digit."""
    return floor(score * 1e6 + 0.5)


def best_of(scores: Scores, count: int) -> list[int]:
    return heapq.nsmallest(count, scores, key=lambda number: (-_rounded(scores[number]), number))
