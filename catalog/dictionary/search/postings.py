"""Which documents each word finds."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

from whoosh.lang.porter2 import stem  # its `porter` keeps `shipped` apart from `ship`

from catalog.dictionary.entries import TABLES, Dictionary
from catalog.dictionary.search import terms
from catalog.dictionary.search.english import STOP_WORDS
from catalog.dictionary.search.query import FACETS
from catalog.dictionary.search.terms import (
    column_groups,
    core_words,
    label_terms,
    meta_words,
    name_terms,
    node_boost,
    qualifier_words,
)
from catalog.dictionary.search.text import is_cjk, name_words, words


class Postings:
    """Documents are numbered, nodes first. Lists of documents are unsorted and may hold duplicates."""

    def __init__(self, dictionary: Dictionary) -> None:
        self.nodes = sorted(dictionary.listed(), key=lambda entry: (entry.name, entry.id))
        self.groups = column_groups(self.nodes)
        self.terms: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))  # by weight
        self.facets: dict[tuple[str, str], list[int]] = defaultdict(list)
        self.column_names: dict[str, list[int]] = defaultdict(list)
        self.sizes = bytearray(len(self.nodes) + len(self.groups))  # how many words each name has
        self._name_parts: set[str] = set()
        self._gather()
        self._words = self._single_words()
        self._split_compounds()
        self._add_last_letters()
        self.stems = {word: stem(word) for word in sorted(self._words)}
        self._known_stems = set(self.stems.values())

    def boosts(self) -> bytes:
        return bytes([*map(node_boost, self.nodes), *(group.boost for group in self.groups)])

    def texts(self) -> list[list[str]]:
        """Each document's name, then its other texts and description: where a phrase is looked for."""
        return [
            *([entry.name, entry.label, *entry.synonyms, entry.description] for entry in self.nodes),
            *([group.column.name, *group.synonyms, group.column.description] for group in self.groups),
        ]

    def column_tags(self) -> dict[int, list[str]]:
        numbered = enumerate(self.groups, len(self.nodes))
        return {number: [tag.lower() for tag in group.tags] for number, group in numbered if group.tags}

    def vocabulary(self) -> str:
        """The words that a typo may be corrected to, with spaces between."""
        spoken = set(terms.SENTENCE_WEIGHTS) - {terms.OTHER_NAME}
        return " ".join(sorted({term for weight in spoken for term in self.terms[weight] if term.isalpha()}))

    def filters(self) -> dict[str, list[str]]:
        return {name: sorted(value for facet, value in self.facets if facet == name) for name in FACETS}

    def has(self, term: str) -> bool:
        return any(term in of_weight for of_weight in self.terms.values())

    def may_find(self, word: str) -> bool:
        """Whether the index has the word in some form. A phrase needn't have its stop words."""
        return self.has(word) or word in STOP_WORDS or stem(word) in self._known_stems

    def joins(self) -> list[list[int]]:
        """The nodes that each node joins to, in either direction."""
        numbers = {entry.id: number for number, entry in enumerate(self.nodes)}
        joins: list[set[int]] = [set() for _ in self.nodes]
        for number, entry in enumerate(self.nodes):
            for id_ in {
                *(each.to for each in entry.relationships),
                *(link.to for link in entry.joining.links),
            }:
                if (other := numbers.get(id_, number)) != number:
                    joins[number].add(other)
                    joins[other].add(number)
        return list(map(sorted, joins))

    @cached_property
    def areas(self) -> list[list[int]]:
        """Tables that share a schema and a folder, where they are few enough for that to relate them."""
        areas: dict[tuple[str | None, ...], list[int]] = defaultdict(list)
        for number, entry in enumerate(self.nodes):
            if entry.kind in TABLES:
                areas[entry.database, entry.schema, entry.path.rpartition("/")[0]].append(number)
        return [members for members in areas.values() if 1 < len(members) <= terms.MOST_RELATED]

    def families(self) -> list[int]:
        """For each node, the first of those that lineage or a small folder connects it to, however indirectly."""
        numbers = {entry.id: number for number, entry in enumerate(self.nodes) if entry.kind in TABLES}
        pairs = [pair for area in self.areas for pair in pairwise(area)]
        for number in numbers.values():
            pairs += [(number, numbers[parent]) for parent in self.nodes[number].parents if parent in numbers]
        leads_to = list(range(len(self.nodes)))

        def first(number: int) -> int:
            while leads_to[number] != number:
                leads_to[number] = leads_to[leads_to[number]]  # which keeps chains short
                number = leads_to[number]
            return number

        for pair in pairs:
            earlier, later = sorted(map(first, pair))
            leads_to[later] = earlier
        return list(map(first, range(len(self.nodes))))

    def _single_words(self) -> set[str]:
        """Without initials, or names with their parts run together."""
        in_text = (self.terms[weight] for weight in (terms.SYNONYM_PART, terms.TAG, terms.DESCRIPTION))
        return {word for word in self._name_parts.union(*in_text) if word.isalpha() and word.isascii()}

    def _split_compounds(self) -> None:
        """`unitprice` is also found by `unit` and `price`, if both are words elsewhere, and `address2` by `address`."""
        known = self._words - STOP_WORDS
        for word in sorted(self._name_parts):
            halves = ([word[:at], word[at:]] for at in range(3, len(word) - 2))
            parts = next(filter(known.issuperset, halves), [])
            if not parts and (letters := word.rstrip("0123456789")) != word and len(letters) > 2:
                parts = [letters]
            for weight in terms.FIELD_WEIGHTS["name"] if parts else ():
                if documents := self.terms[weight].get(word):
                    self._add([(part, terms.SYNONYM_PART) for part in parts], documents)

    def _add_last_letters(self) -> None:
        """One CJK letter finds the pairs that it starts. This lets it find those that it ends."""
        for of_weight in self.terms.values():
            for pair in [term for term in of_weight if len(term) == 2 and is_cjk(term)]:
                of_weight[pair[1]] += of_weight[pair]

    def _gather(self) -> None:
        nodes, groups = self.nodes, self.groups
        node_names: dict[str, list[int]] = defaultdict(list)
        described: dict[str, list[int]] = defaultdict(list)
        columns_of: list[list[int]] = [[] for _ in nodes]
        for number, group in enumerate(groups, len(nodes)):
            self.column_names[group.column.name].append(number)
            described[group.column.description].append(number)
            for place in group.places:
                columns_of[place].append(number)
            if group.tags or group.synonyms or group.meta:
                self._add(label_terms(group.synonyms, [*group.tags, *group.meta]), [number])
                self._file_under("tag", group.tags, [number])
        if groups:
            self._file_under("type", ["column"], list(range(len(nodes), len(nodes) + len(groups))))

        for number, (entry, columns) in enumerate(zip(nodes, columns_of, strict=True)):
            node_names[entry.name].append(number)
            described[entry.description].append(number)
            labels = [*entry.tags, *meta_words(entry.details.meta), entry.owner or ""]
            self._add(
                label_terms([entry.label, *entry.synonyms, *(link.term for link in entry.terms)], labels),
                [number],
            )
            self._file_under("type", [entry.kind], [number])
            self._file_under("layer", [entry.layer], [number, *columns])
            self._file_under("tag", entry.tags, [number, *columns])
            if entry.project:
                self._file_under("project", [entry.project], [number, *columns])
            if entry.owner:
                self._file_under("owner", [entry.owner], [number, *columns])
        for name, documents in self.column_names.items():
            self._add_name(name, documents, set())
        for name, documents in node_names.items():
            self._add_name(name, documents, qualifier_words(name))
        in_text = self.terms[terms.DESCRIPTION]
        for text, documents in described.items():
            for word in words(text):
                if word not in STOP_WORDS:
                    in_text[word].extend(documents)

    def _add_name(self, name: str, documents: list[int], qualifiers: set[str]) -> None:
        parts, core = name_words(name), core_words(name)
        self._add(name_terms(name, parts, core, qualifiers), documents)
        self._name_parts.update(parts)
        size = min(len([word for word in core if word not in STOP_WORDS]), 255) or 1
        for number in documents:
            self.sizes[number] = size

    def _add(self, terms: Iterable[tuple[str, int]], documents: list[int]) -> None:
        for term, weight in terms:
            self.terms[weight][term] += documents

    def _file_under(self, facet: str, values: Iterable[str], documents: list[int]) -> None:
        for value in values:
            self.facets[facet, value.lower()] += documents
