"""Ranks tables by their names, all their columns together, and the tables that they join to.

A word counts once for a table, by its best match there, and a rare word counts for more (BM25's inverse document
frequency). static/search/tables.js does the same.
"""

import heapq
from collections import Counter
from math import log
from typing import NamedTuple

from catalog.dictionary.search import terms
from catalog.dictionary.search.index import Index
from catalog.dictionary.search.readings import Scores, Word

# The numbers below were tuned with benchmarks/questions.py.
_MINOR = 0.2  # what a filler or a number counts for
_LESSER = 0.4  # of the weaker match, where both the table and a column have a word
_WIDE = 150  # with this many columns, a match in one counts half, since a wide table matches much by chance
_CANDIDATES = 30  # only the best tables are credited with their neighbours' words
_NEAR, _FAR = 0.55, 0.25  # what a word counts for in a table that is joined, or only related
_LEADERS = 5  # the best tables, which pull their neighbours up
_UNMOVED = 3  # the best tables, which no other is pulled past
_NEAR_PULL, _FAR_PULL = 4, 1
_CROWD = 5  # with this many neighbours, each is pulled half as hard


class _Worth(NamedTuple):
    in_name: float
    whole_name: float  # added in proportion to how much of the name the query has
    in_text: float


_OF_TABLE, _OF_COLUMN = _Worth(1, 1, 0.6), _Worth(0.7, 0.8, 0.35)


class _Found(NamedTuple):
    """Where one word is, by table."""

    points: Scores
    columns: dict[int, int]  # the column that matches best


class TableRanking:
    def __init__(self, index: Index, words: list[Word], minor: list[Word]) -> None:
        """`minor` words count for little."""
        self._index, self._tables = index, index.tables
        self._words = words
        every = [*words, *minor]
        # How many words of each document's name the query has.
        self._named = Counter(n for word in every for n, score in word.scores.items() if score > terms.TAG)
        self._found = [self._find(word, 1 if at < len(words) else _MINOR) for at, word in enumerate(every)]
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
        scores = dict(own)
        for table in best_of(own, _CANDIDATES):
            scores[table] = self._with_neighbours(table)
        for table in scores:
            scores[table] *= (100 + self._index.boosts[table]) / 200  # half of its layer's boost
        self._pull(scores)
        return scores

    def _with_neighbours(self, table: int) -> float:
        """A word that a table lacks still counts in part if a neighbour has it."""
        near, far = self._tables.joins[table], self._tables.related(table)
        total = 0.0
        for points, _ in self._found:
            total += max(
                points.get(table, 0),
                _NEAR * max((points.get(other, 0) for other in near), default=0),
                _FAR * max((points.get(other, 0) for other in far), default=0),
            )
        return total

    def _pull(self, scores: Scores) -> None:
        """An answer often needs the best tables' neighbours, though the question may not name them."""
        leaders = best_of(scores, _LEADERS)
        pulls: Scores = {}
        for leader in leaders:
            share = scores[leader] / scores[leaders[0]]
            near = self._tables.joins[leader]
            for neighbours, strength in ((near, _NEAR_PULL), (self._tables.related(leader), _FAR_PULL)):
                pull = strength * scores[leader] * share * share / (1 + len(neighbours) / _CROWD)
                for table in neighbours:
                    pulls[table] = pulls.get(table, 0) + pull
                    if table not in scores:
                        self.related_to.setdefault(table, leader)
        ceiling = min((scores[leader] for leader in leaders[:_UNMOVED]), default=0)
        for table, pull in pulls.items():
            score = scores.get(table, 0)
            scores[table] = score + max(ceiling - score, 0) * pull / (ceiling + pull)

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
        return _Found(
            {table: each * rarity * importance for table, each in points.items()},
            {table: -number for table, (_, number) in best.items()},
        )

    def _strength(self, number: int, score: float, worth: _Worth) -> float:
        if score <= terms.TAG:
            return worth.in_text * score / terms.DESCRIPTION
        share = min(self._named[number] / self._tables.sizes[number], 1)
        return (worth.in_name + worth.whole_name * share) * min(score / terms.NAME_PART, 1)


def best_of(scores: Scores, count: int) -> list[int]:
    """Scores are rounded, since the browser's logarithm may differ in its last digit."""
    return heapq.nsmallest(count, scores, key=lambda number: (-int(scores[number] * 1e6 + 0.5), number))
