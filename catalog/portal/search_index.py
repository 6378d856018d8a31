"""The search index that static/matching.js reads.

Documents are numbered, nodes first. A query loads `index` (the vocabulary, for typos, and each document's
boost), the postings of its words' first two letters, and the documents that it shows. Postings are in no
order and may repeat a document, which costs the browser nothing.
"""

import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator

from catalog.dictionary import search
from catalog.dictionary.entries import Dictionary, Entry
from catalog.dictionary.search import ColumnGroup, column_groups, label_terms, name_terms, node_boost, words
from catalog.dictionary.wording import summarize
from catalog.portal.addresses import SiteFile, safe_name, shard

_DOCUMENTS_PER_SHARD = 250
_PACKED_FROM = 32


class _Postings:
    def __init__(self) -> None:
        self.terms: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))  # by weight
        self.facets: dict[tuple[str, str], list[int]] = defaultdict(list)

    def add(self, terms: Iterable[tuple[str, int]], documents: list[int]) -> None:
        for term, weight in terms:
            self.terms[weight][term] += documents

    def describe(self, text: str, documents: list[int]) -> None:
        described = self.terms[search.DESCRIPTION]
        for word in set(words(text)) - search.STOP_WORDS:
            described[word] += documents

    def file_under(self, facet: str, values: Iterable[str], documents: list[int]) -> None:
        for value in values:
            self.facets[facet, value.lower()] += documents


def search_shards(dictionary: Dictionary) -> Iterator[SiteFile]:
    nodes = sorted(dictionary.listed(), key=lambda entry: (entry.name, entry.id))
    groups = column_groups(nodes)
    postings = _gather(nodes, groups)

    by_prefix: dict[str, dict[str, list[tuple[int, list[int] | bytes]]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for weight, terms in sorted(postings.terms.items()):
        for term in sorted(terms):
            by_prefix[_prefix(term)][term].append((weight, _packed(terms[term])))
    for prefix, terms_of_prefix in by_prefix.items():
        yield shard(f"search/terms/{safe_name(prefix)}", terms_of_prefix)
    for (facet, value), members in postings.facets.items():
        yield shard(f"search/filters/{safe_name(f'{facet}-{value}')}", _packed(members))

    # A column carries the node that it usually opens in, which saves the browser a round of requests.
    places = [(entry.name, entry.id, entry.kind, entry.layer, entry.stage, entry.label) for entry in nodes]
    documents = [
        *((summarize(entry.description), place) for entry, place in zip(nodes, places, strict=True)),
        *(
            (summarize(g.column.description), places[g.places[0]], g.column.name, g.places, g.tags)
            for g in groups
        ),
    ]
    for number, start in enumerate(range(0, len(documents), _DOCUMENTS_PER_SHARD)):
        yield shard(f"search/documents/{number}", documents[start : start + _DOCUMENTS_PER_SHARD])

    spoken = (search.NAME_PART, search.SYNONYM_PART, search.TAG, search.DESCRIPTION, search.WHOLE_NAME)
    vocabulary = {term for weight in spoken for term in postings.terms[weight] if term.isalpha()}
    index = {
        "nodes": len(nodes),
        "perShard": _DOCUMENTS_PER_SHARD,
        "tableWeight": search.TABLE,
        "descriptionWeight": search.DESCRIPTION,
        "nameWeight": search.OTHER_NAME,
        "stopWords": sorted(search.STOP_WORDS),
        "prefixes": sorted(by_prefix),
        "filters": {
            f: sorted(v for facet, v in postings.facets if facet == f) for f in ("type", "layer", "tag")
        },
        "vocabulary": " ".join(sorted(vocabulary)),
        "boosts": bytes([*map(node_boost, nodes), *(group.boost for group in groups)]),  # as base64
    }
    yield shard("search/index", index)


def _packed(documents: list[int]) -> list[int] | bytes:
    """A browser parses a string much faster than a long list of numbers."""
    return documents if len(documents) < _PACKED_FROM else struct.pack(f"<{len(documents)}I", *documents)


def _prefix(term: str) -> str:
    """A script with thousands of letters would make a file for nearly every word."""
    return term[:2] if term[:2].isascii() else f"u{ord(term[0]) % 64}-"


def _gather(nodes: list[Entry], groups: list[ColumnGroup]) -> _Postings:
    postings = _Postings()
    named: dict[str, list[int]] = defaultdict(list)
    described: dict[str, list[int]] = defaultdict(list)
    columns_of: list[list[int]] = [[] for _ in nodes]
    for number, group in enumerate(groups, len(nodes)):
        named[group.column.name].append(number)
        described[group.column.description].append(number)
        for place in group.places:
            columns_of[place].append(number)
        if group.tags or group.synonyms:
            postings.add(label_terms(group.synonyms, group.tags), [number])
            postings.file_under("tag", group.tags, [number])
    if groups:
        postings.file_under("type", ["column"], list(range(len(nodes), len(nodes) + len(groups))))

    for number, (entry, columns) in enumerate(zip(nodes, columns_of, strict=True)):
        named[entry.name].append(number)
        described[entry.description].append(number)
        postings.add(label_terms([entry.label, *entry.synonyms], entry.tags), [number])
        postings.add(((word, search.TABLE) for word in words(entry.name)), columns)
        postings.file_under("type", [entry.kind], [number])
        postings.file_under("layer", [entry.layer], [number, *columns])
        postings.file_under("tag", entry.tags, [number, *columns])
    for name, documents in named.items():
        postings.add(name_terms(name), documents)
    for text, documents in described.items():
        postings.describe(text, documents)
    return postings
