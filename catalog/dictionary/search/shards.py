"""The search index, as pieces of JSON. The site has a file for each, and the store has a copy for Python.

Documents are numbered, nodes first. A query reads `index` (word lists, and each document's boost), the postings of
its words' first two letters, and the documents that it shows. Only a phrase reads `texts`. Several words, or
excluding a layer, tag or owner, read `tables`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import TypeVar

import msgspec

from catalog import limits
from catalog.dictionary.entries import Dictionary, Entry
from catalog.dictionary.search import english, terms
from catalog.dictionary.search.index import TEXTS_PER_SHARD, StoredTables, TermGroup, prefix_of
from catalog.dictionary.search.packing import PackedLists, gaps, pack
from catalog.dictionary.search.postings import Postings
from catalog.dictionary.search.text import joined, words
from catalog.dictionary.wording import summarize

T = TypeVar("T")

# A request costs a browser as much as a few hundred kB of a shard does, so small pieces share one.
_NODES_PER_SHARD = 2_000  # a question's hits are scattered among them
_COLUMNS_PER_SHARD = 500
_TERM_SHARD_BYTES = 40_000


def index_shards(dictionary: Dictionary) -> Iterator[tuple[str, object]]:
    """Each shard's name and data."""
    postings = Postings(dictionary)
    prefixes: dict[str, int] = {}
    for number, groups in enumerate(_term_shards(postings)):
        prefixes |= dict.fromkeys(groups, number)
        yield f"terms/{number}", groups
    for facet, values in postings.filters().items():
        for at, value in enumerate(values):
            yield f"filters/{facet}-{at}", {"documents": pack(gaps(postings.facets[facet, value]))}
    yield from _document_shards(postings)
    for number, texts in enumerate(_in_pieces(postings.texts(), TEXTS_PER_SHARD)):
        yield f"texts/{number}", texts
    yield "tables", _tables(postings)
    yield "index", _head(postings, dictionary.synonyms, prefixes)


def encoded_shards(dictionary: Dictionary) -> dict[str, bytes]:
    """For a store that is made without a site."""
    return {name: msgspec.json.encode(data) for name, data in index_shards(dictionary) if is_stored(name)}


def is_stored(name: str) -> bool:
    """Python shows a hit from its entry, so only the browser needs `documents`."""
    return not name.startswith("documents/")


def _in_pieces(items: list[T], size: int) -> Iterator[list[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _term_shards(postings: Postings) -> Iterator[dict[str, TermGroup]]:
    shard: dict[str, TermGroup] = {}
    size = 0
    for prefix, group in _term_groups(postings):
        more = len(group.terms) + len(group.lists) + 20 * len(group.stems)
        if shard and size + more > _TERM_SHARD_BYTES:
            yield shard
            shard, size = {}, 0
        shard[prefix] = group
        size += more
    yield shard


def _term_groups(postings: Postings) -> Iterator[tuple[str, TermGroup]]:
    by_term: dict[str, dict[int, bytes]] = defaultdict(dict)
    for weight, of_weight in sorted(postings.terms.items()):
        for term, documents in of_weight.items():
            by_term[term][weight] = pack(gaps(documents) if len(documents) > 1 else documents)
    groups: dict[str, dict[str, dict[int, bytes]]] = defaultdict(dict)
    for term in sorted(by_term):
        groups[prefix_of(term)][term] = by_term[term]
    stems: dict[str, dict[str, str]] = defaultdict(dict)
    for word, stem in postings.stems.items():
        stems[prefix_of(word)][word] = stem
    for prefix, group in groups.items():
        counts, weights = pack(map(len, group.values())), bytes(chain(*group.values()))
        lists = [each for by_weight in group.values() for each in by_weight.values()]
        yield (
            prefix,
            TermGroup(
                " ".join(group), counts, weights, pack(map(len, lists)), b"".join(lists), stems[prefix]
            ),
        )


def _document_shards(postings: Postings) -> Iterator[tuple[str, object]]:
    """A column carries the node that it usually opens in, which saves the browser a round of requests."""
    nodes = postings.nodes
    shapes = list(map(_shape, nodes))
    for number, piece in enumerate(_in_pieces(list(zip(nodes, shapes, strict=True)), _NODES_PER_SHARD)):
        used: dict[object, int] = {}
        rows: list[object] = [
            (summarize(entry.description), entry.name, used.setdefault(shape, len(used)))
            for entry, shape in piece
        ]
        yield f"documents/nodes-{number}", {"shapes": list(used), "rows": rows}
    for number, groups in enumerate(_in_pieces(postings.groups, _COLUMNS_PER_SHARD)):
        used, rows = {}, []
        for group in groups:
            column, place = group.column, group.places[0]
            summary = terms.noted(summarize(column.description), column)
            shape = used.setdefault(shapes[place], len(used))
            rows.append((summary, nodes[place].name, shape, column.name, group.places, *group.tags))
        yield f"documents/columns-{number}", {"shapes": list(used), "rows": rows}


def _shape(entry: Entry) -> tuple[object, ...]:
    """What many nodes have in common. An id is usually a shared start and then the name."""
    start = entry.id.removesuffix(entry.name)
    return start, start != entry.id, entry.kind, entry.layer, entry.stage, entry.label


def _tables(postings: Postings) -> StoredTables:
    return StoredTables(
        places=PackedLists.of([group.places for group in postings.groups]),
        names=list(postings.column_names),
        name_starts=pack(gaps(numbers[0] for numbers in postings.column_names.values())),
        tags=postings.column_tags(),
        sizes=bytes(postings.sizes),
        widths=bytes(min(len(entry.columns), 255) for entry in postings.nodes),
        joins=PackedLists.of(postings.joins()),
        areas=postings.areas,
        families=PackedLists.of([postings.families()]),
    )


def _head(postings: Postings, glossary: list[list[str]], prefixes: dict[str, int]) -> dict[str, object]:
    return {
        "nodes": len(postings.nodes),
        "prefixes": prefixes,
        "filters": postings.filters(),
        "vocabulary": postings.vocabulary(),
        "boosts": postings.boosts(),  # as base64
        "synonyms": _synonyms([*english.SYNONYMS, *glossary], postings),
        "holders": _holders(postings),
        # Constants, so that the browser needs no copy of them.
        "limits": {"characters": limits.SEARCH_CHARACTERS, "depth": limits.SEARCH_DEPTH},
        "mostWords": terms.MOST_WORDS,
        "mostRelated": terms.MOST_RELATED,
        "weights": terms.WEIGHTS,
        "sentenceWeights": terms.SENTENCE_WEIGHTS,
        "nameWeights": terms.NAME_WEIGHTS,
        "fieldWeights": terms.FIELD_WEIGHTS,
        "textsPerShard": TEXTS_PER_SHARD,
        "perShard": {"nodes": _NODES_PER_SHARD, "columns": _COLUMNS_PER_SHARD},
        "stopWords": sorted(english.STOP_WORDS),
        "openers": sorted(english.OPENERS),
        "fillers": sorted(english.FILLERS),
        "instruction": english.INSTRUCTION,
        "endings": english.ENDINGS,
    }


def _synonyms(groups: list[list[str]], postings: Postings) -> dict[str, list[list[str]]]:
    """From each phrase, without its spaces, to the words of the others in its groups.

    Those that the index lacks are left out, or the browser would load their shards to learn that.
    """
    others: dict[str, list[list[str]]] = defaultdict(list)
    for group in groups:
        held = {
            phrase: found
            for phrase in group
            if (found := words(phrase)) and all(map(postings.may_find, found))
        }
        for phrase in group:
            others[joined(phrase)] += [found for other, found in held.items() if other != phrase]
    return others


def _holders(postings: Postings) -> dict[str, list[str]]:
    """From a common value to the words of the index that may name its column or its table."""
    holders: dict[str, list[str]] = defaultdict(list)
    for names, values in english.VALUES:
        forms = [
            form for name in names for form in (name, re.sub("y$", "ie", name) + "s") if postings.has(form)
        ]
        for value in values if forms else ():
            holders[value] += forms
    return holders
