"""Which documents match every part of a query, and how well. static/search/ranking.js does the same."""

import re
from collections.abc import Container
from fnmatch import translate
from itertools import chain

from catalog.dictionary.search import terms, typos
from catalog.dictionary.search.english import FILLERS, STOP_WORDS
from catalog.dictionary.search.index import Index
from catalog.dictionary.search.query import (
    ANYWHERE,
    FACETS,
    And,
    Boost,
    Not,
    Or,
    Part,
    Query,
    Term,
    is_filter,
)
from catalog.dictionary.search.readings import Reader, Scores, Word, scores_of
from catalog.dictionary.search.terms import FIELD_WEIGHTS
from catalog.dictionary.search.text import joined, name_words, words


class Matcher:
    """Scores one query, and records what its hits need: the words, highlights, corrections and filters."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.words: list[Word] = []  # the plain words that matter
        self.required_words: list[Word] = []  # those of them that are under no operator
        self.minor_words: list[Word] = []  # a sentence's fillers and numbers
        self.highlights: set[str] = set()
        self.corrections: dict[str, str] = {}
        self.filters: list[tuple[Part | None, Scores]] = []  # each with the documents that pass it
        self.allowed: Scores | None = None  # by all but the query's plain words; None if it has only those

    def match_query(self, query: Query) -> Scores:
        """Unless the query has operators, a word that is found nowhere is left out."""
        plain = [part for part in query.parts if isinstance(part, Term) and _is_plain(part)]
        others = [part for part in query.parts if not _is_plain(part)]
        text = " ".join(part.text for part in plain)
        if not words(text):
            return self._all_of(others)
        scores = self._plain(text, query.is_sentence, is_lenient=is_loose(query))
        self.required_words = list(self.words)
        if not others:
            return scores
        self.allowed = self._all_of(others)
        return _common([scores, self.allowed])

    def match(self, part: Part) -> Scores:
        if isinstance(part, Term):
            return self._plain(part.text) if _is_plain(part) else self._term(part)
        if isinstance(part, Boost):
            return {number: score * part.factor for number, score in self.match(part.part).items()}
        if isinstance(part, Or):
            scores: Scores = {}
            for each in map(self.match, part.parts):
                scores |= {number: score + scores.get(number, 0) for number, score in each.items()}
            return scores
        return self._all_of(part.parts if isinstance(part, And) else [part])

    def _all_of(self, parts: list[Part]) -> Scores:
        text = " ".join(part.text for part in parts if isinstance(part, Term) and _is_plain(part))
        found = [self._plain(text)] if words(text) else []
        unwanted: set[int] = set()
        for part in parts:
            if isinstance(part, Not):
                unwanted |= self._unwanted(part.part)
            elif not _is_plain(part):
                found.append(self.match(part))
                if is_filter(part):
                    self.filters.append((part, found[-1]))
        if not found and any(isinstance(part, Not) for part in parts):
            found = [dict.fromkeys(range(len(self._index.boosts)), 0)]
        scores = _common(found)
        if unwanted:
            scores = {number: score for number, score in scores.items() if number not in unwanted}
            self.filters.append((None, dict.fromkeys(set(range(self._index.nodes)) - unwanted, 0)))
        return scores

    def _unwanted(self, part: Part) -> set[int]:
        """An excluded word must match exactly. A facet excludes a column only if it excludes all of its tables."""
        aside = Matcher(self._index)  # so that excluded words aren't highlighted
        if not isinstance(part, Term):
            return set(aside.match(part))
        found = set(aside._term(part))
        if part.field not in ("layer", "tag", "owner", "project"):
            return found
        return {
            n for n in found if found.issuperset(self._index.tables.places(n)) or self.is_own_tag(part, n)
        }

    def is_own_tag(self, part: Part | None, number: int) -> bool:
        """Whether this is a `tag:` that the column has itself, rather than through a table."""
        tags = self._index.tables.tags.get(number, ())
        return isinstance(part, Term) and part.field == "tag" and part.text.lower() in tags

    def _plain(self, text: str, is_sentence: bool = False, is_lenient: bool = False) -> Scores:
        """Every word but a stop word must match. Outside a sentence, a column's table may have some of them."""
        meant = Reader(self._index, is_sentence).read(text)
        uncommon = list({word.text: word for word in meant if word.text not in STOP_WORDS}.values()) or meant
        minor = [word for word in uncommon if is_sentence and (word.text in FILLERS or _is_number(word.text))]
        if not any(word.scores for word in uncommon if word not in minor):
            minor = [word for word in minor if not word.scores]
        needed = [word for word in uncommon if word not in minor]
        self.words += needed
        self.minor_words += minor
        self.highlights.update(term for word in uncommon for term in word.terms)
        self.corrections |= {word.typed: word.text for word in meant if word.text != word.typed}

        required = [word.scores for word in needed if word.scores or not is_lenient]
        extras = [self._whole_names([word.text for word in meant])]
        extras += [word.scores for word in meant if word.text in STOP_WORDS and word not in needed]
        extras += [word.scores for word in minor]
        scores = _common(required) if is_sentence or len(required) < 2 else self._with_tables(required)
        for extra in extras:
            for number in extra.keys() & scores.keys():
                scores[number] += extra[number]
        return scores

    def _with_tables(self, found: list[Scores]) -> Scores:
        """As `_common`, but a column that has one of the words may take the others from its tables."""
        places, nodes = self._index.tables.places, self._index.nodes
        scores: Scores = dict.fromkeys(chain(*found), 0)
        for each in found:
            named = {number for number, score in each.items() if number < nodes and score > terms.DESCRIPTION}
            scores = {
                number: score + each.get(number, terms.TABLE)
                for number, score in scores.items()
                if number in each or not named.isdisjoint(places(number))
            }
        return scores

    def _whole_names(self, meant: list[str]) -> Scores:
        """The words together may be one name, or a table's name and then a column's."""
        if len(meant) < 2:
            return {}
        if whole := self._exactly(["".join(meant)]):
            return whole
        names, first_column = (terms.WHOLE_NAME, terms.OTHER_NAME), self._index.nodes
        columns = [
            "".join(meant[at:])
            for at in range(1, len(meant))
            if any(number < first_column for number in self._exactly(["".join(meant[:at])], names))
        ]
        found = {n: score for n, score in self._exactly(columns, names, 2).items() if n >= first_column}
        for at in range(1, len(meant)):
            tables = self._exactly(["".join(meant[:at])], [terms.WHOLE_NAME]).keys()
            if not tables:
                continue
            for number in self._exactly(["".join(meant[at:])], [terms.WHOLE_NAME]):
                if number >= first_column and not tables.isdisjoint(self._index.tables.places(number)):
                    found[number] = terms.FULL_NAME
        return found

    def _term(self, part: Term) -> Scores:
        """Any term but a plain word. These match exactly, with no stems, prefixes or corrections."""
        if part.field in FACETS:
            return self._facet(part)
        weights = FIELD_WEIGHTS[part.field]
        if part.kind == "wildcard":
            return self._wildcard(part.text, weights)
        phrase = name_words(part.text)
        self.highlights.update(phrase)
        if part.kind == "fuzzy" and len(phrase) == 1:
            near = typos.within(self._index.vocabulary, phrase[0], min(part.distance, 2))
            self.highlights.update(near)
            return scores_of(self._index, dict.fromkeys(near, 0.7) | {phrase[0]: 1}, weights)
        needed = [word for word in phrase if word not in STOP_WORDS] or phrase
        scores = _common([self._exactly([word], weights) for word in needed])
        if len(phrase) < 2:
            return scores
        whole = self._exactly(["".join(phrase)], weights)
        return {
            number: scores[number] + whole.get(number, 0)
            for number, texts in zip(scores, self._index.texts(list(scores)), strict=True)
            if _has_phrase(texts, phrase, max(part.distance, 1))
        }

    def _facet(self, part: Term) -> Scores:
        wanted = part.text.lower()
        fits = re.compile(_glob(wanted) if part.kind == "wildcard" else re.escape(wanted)).fullmatch
        values = [
            value
            for value in self._index.filters[part.field]
            if fits(value) or (part.field == "owner" and any(map(fits, words(value))))
        ]
        return {number: 0 for value in values for number in self._index.with_facet(part.field, value)}

    def _wildcard(self, text: str, weights: Container[int]) -> Scores:
        """Punctuation is dropped. Names are also indexed without it, so `stg_ord*` finds `stg_orders`."""
        pattern = re.sub(r"[^*?]+", lambda letters: joined(letters[0]), text)
        if not words(pattern):
            return {}
        start, fits = re.split(r"[*?]", pattern)[0], re.compile(_glob(pattern)).match
        found = list(filter(fits, self._index.terms_from(start)))
        self.highlights.update(found)
        return self._exactly(found, weights, 0.8)

    def _exactly(self, found: list[str], weights: Container[int] | None = None, factor: float = 1) -> Scores:
        return scores_of(self._index, dict.fromkeys(found, factor), weights)


def is_loose(query: Query) -> bool:
    """Whether a partial match will do: in a sentence, or among plain words and filters."""
    return query.is_sentence or all(_is_plain(part) or is_filter(part) for part in query.parts)


def _has_phrase(texts: list[str], phrase: list[str], slop: int) -> bool:
    """Whether one of the texts has these words in order, each at most `slop` positions after the one before."""
    name, *prose = texts
    for text in (name_words(name), *map(words, prose)):
        ends = [at for at, word in enumerate(text) if word == phrase[0]]
        for wanted in phrase[1:]:
            following = {at for end in ends for at in range(end + 1, min(end + slop + 1, len(text)))}
            ends = [at for at in following if text[at] == wanted]
        if ends:
            return True
    return False


def _glob(pattern: str) -> str:
    return translate(pattern.replace("[", "[[]"))  # only `*` and `?` are special


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit()


def _is_plain(part: Part) -> bool:
    return isinstance(part, Term) and part.kind == "word" and part.field == ANYWHERE


def _common(found: list[Scores]) -> Scores:
    """The documents in all of them, with their scores summed in order, so that rounding is the browser's."""
    scores: Scores = dict.fromkeys(min(found, key=len, default=()), 0)
    for other in found:
        scores = {number: score + other[number] for number, score in scores.items() if number in other}
    return scores
