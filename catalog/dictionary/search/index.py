"""Reads the shards that shards.py writes, each only when a query needs it. So does static/search/index.js."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from catalog.dictionary.search.packing import Lists, PackedLists, totals
from catalog.errors import CatalogError

TEXTS_PER_SHARD = 2_000


class TermGroup(msgspec.Struct):
    """The terms that start with the same two letters."""

    terms: str = ""  # with spaces between
    counts: bytes = b""  # each term has a list of documents for each of its weights
    weights: bytes = b""  # of each list
    lengths: bytes = b""  # of each list, in bytes
    lists: bytes = b""  # as gaps
    stems: dict[str, str] = {}  # by word


class _Terms(NamedTuple):
    lists: dict[str, range]  # which of its group's lists each term has
    starts: list[int]  # of each list


class _Head(msgspec.Struct):
    nodes: int
    prefixes: dict[str, int]  # the shard that has each group of terms
    filters: dict[str, list[str]]
    vocabulary: str
    boosts: bytes
    synonyms: dict[str, list[list[str]]]
    holders: dict[str, list[str]]


class StoredTables(msgspec.Struct, rename="camel"):
    places: PackedLists  # the tables of each column
    names: list[str]  # of columns, each once
    name_starts: bytes  # the first document with each name, as gaps
    tags: dict[int, list[str]]  # those that a column has itself
    sizes: bytes  # how many words each document's name has
    widths: bytes  # how many columns each node has
    joins: PackedLists  # the nodes that each joins to
    areas: list[list[int]]  # groups of tables that are kept together
    families: PackedLists  # one list, with the same number for nodes that lineage or an area connects


def prefix_of(term: str) -> str:
    """Names a term's group. A script with thousands of letters would otherwise make one for nearly every word."""
    return term[:2] if term[:2].isascii() else f"u{ord(term[0]) % 64}-"


class Tables:
    """How columns and tables relate to each other."""

    def __init__(self, stored: StoredTables, nodes: int) -> None:
        self.tags, self.sizes, self.widths = stored.tags, stored.sizes, stored.widths
        self.joins, self._places = Lists(stored.joins), Lists(stored.places)
        self._names, self._name_starts = stored.names, totals(stored.name_starts)
        self._nodes = nodes
        self.families = Lists(stored.families)[0]
        self.areas = {table: area for area in stored.areas for table in area}

    def places(self, number: int) -> Sequence[int]:
        """The tables that have a column, the defining one first. A node's place is itself."""
        return self._places[number - self._nodes] if number >= self._nodes else (number,)

    def column_name(self, number: int) -> str:
        return self._names[bisect_right(self._name_starts, number) - 1]


class Index:
    def __init__(self, shards: Mapping[str, bytes | memoryview]) -> None:
        self._shards = shards
        self._term_shards: dict[int, dict[str, TermGroup]] = {}
        self._decoded: dict[str, _Terms] = {}  # by prefix
        head: _Head = self._read("index", _Head)
        self.nodes, self.filters, self.boosts = head.nodes, head.filters, head.boosts
        self.synonyms, self.vocabulary = head.synonyms, head.vocabulary.split()
        self.holders, self._prefixes = head.holders, head.prefixes

    @cached_property
    def tables(self) -> Tables:
        return Tables(self._read("tables", StoredTables), self.nodes)

    def postings(self, term: str) -> list[tuple[int, Sequence[int]]]:
        """A term's documents, by weight."""
        group = self._group(prefix_of(term))
        lists, starts = self._terms(prefix_of(term))
        return [
            (group.weights[at], totals(group.lists[starts[at] : starts[at + 1]]))
            for at in lists.get(term, ())
        ]

    def has(self, term: str) -> bool:
        return term in self._terms(prefix_of(term)).lists

    def stems_near(self, word: str) -> dict[str, str]:
        """The stem of each word that starts with the same two letters."""
        return self._group(prefix_of(word)).stems

    def terms_from(self, start: str) -> list[str]:
        prefixes = list(self._prefixes)
        if len(start) > 1:
            prefixes = [prefix_of(start)]
        elif start:
            prefixes = [each for each in prefixes if each.startswith(start) or each == f"u{ord(start) % 64}-"]
        return [term for prefix in prefixes for term in self._terms(prefix).lists if term.startswith(start)]

    def with_facet(self, facet: str, value: str) -> list[int]:
        shard = self._read(f"filters/{facet}-{self.filters[facet].index(value)}", dict[str, bytes])
        return totals(shard["documents"])

    def texts(self, numbers: Sequence[int]) -> list[list[str]]:
        """The name and other texts of each of these documents."""
        needed = {number // TEXTS_PER_SHARD for number in numbers}
        shards = {at: self._read(f"texts/{at}", list[list[str]]) for at in needed}
        return [shards[number // TEXTS_PER_SHARD][number % TEXTS_PER_SHARD] for number in numbers]

    def _terms(self, prefix: str) -> _Terms:
        if prefix not in self._prefixes:
            return _Terms({}, [])
        if prefix not in self._decoded:
            group = self._group(prefix)
            ends = totals(group.counts)
            lists = dict(zip(group.terms.split(" "), map(range, [0, *ends], ends), strict=True))
            self._decoded[prefix] = _Terms(lists, [0, *totals(group.lengths)])
        return self._decoded[prefix]

    def _group(self, prefix: str) -> TermGroup:
        if (shard := self._prefixes.get(prefix)) is None:
            return TermGroup()
        if shard not in self._term_shards:
            self._term_shards[shard] = self._read(f"terms/{shard}", dict[str, TermGroup])
        return self._term_shards[shard][prefix]

    def _read(self, name: str, record: Any) -> Any:
        try:
            return msgspec.json.decode(self._shards[name], type=record)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise CatalogError("the search index is damaged. Run `catalog docs generate`.") from None
