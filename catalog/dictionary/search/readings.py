"""What typed words may mean: other forms, synonyms, abbreviations, joined or split spellings, and corrections.

static/search/readings.js does the same, function by function. Only the index's words are stemmed, by Whoosh. A typed
word that the index lacks loses its ending until it is one of them, so the browser needs no stemmer to agree.
"""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, field

from catalog.dictionary.search import terms, typos
from catalog.dictionary.search.english import ENDINGS, FILLERS, INSTRUCTION, STOP_WORDS
from catalog.dictionary.search.index import Index
from catalog.dictionary.search.text import is_cjk, pairs, runs

Scores = dict[int, float]  # by document
Readings = dict[str, float]  # the terms that a word may mean, and how much each counts

_PLURAL, _SAME_STEM, _SYNONYM, _CORRECTED = 0.9, 0.8, 0.75, 0.7
_HINTED = 0.6  # a shortened word, or the column that may hold a value
_LONGEST_PHRASE = 4  # in words
_HIRAGANA = re.compile("[\u3041-\u3096]+")  # alone, these are Japanese grammar
_CONTRACTION = re.compile(r"(?<=[a-z])(?:n['\u2019]t|['\u2019](?:s|re|ve|ll|d|m))(?![a-z])")
_INSTRUCTION = re.compile(INSTRUCTION, re.IGNORECASE)
_CAPITALIZED = re.compile("(?<=[^.?! ]) +[\"'(]*([A-Z][a-z]+)")  # and not because a sentence starts
_YEAR = re.compile("^(?:19|20)[0-9]{2}$")


@dataclass(eq=False)
class Word:
    typed: str
    text: str  # as corrected
    scores: Scores = field(default_factory=dict)
    terms: list[str] = field(default_factory=list)  # to highlight
    is_name: bool = False  # in a sentence, of someone or something that is probably in the rows


def scores_of(index: Index, readings: Readings, weights: Container[int] | None = None) -> Scores:
    """Each document's best score, in the given weights or else in all."""
    found = [
        (weight * factor, documents)
        for term, factor in readings.items()
        for weight, documents in index.postings(term)
        if weights is None or weight in weights
    ]
    scores: Scores = {}
    for score, documents in sorted(found, key=lambda each: each[0]):
        scores.update(dict.fromkeys(documents, score))
    return scores


class Reader:
    """In a sentence, words are whole. Otherwise each may be the start of a term, or a name's initials."""

    def __init__(self, index: Index, is_sentence: bool) -> None:
        self._index, self._is_sentence = index, is_sentence
        self._weights = terms.SENTENCE_WEIGHTS if is_sentence else None

    def read(self, text: str) -> list[Word]:
        if self._is_sentence:
            text = _INSTRUCTION.sub(" ", text)
        typed = [piece for run in runs(_CONTRACTION.sub("", text)) for piece in self._pieces(run)]
        found = [self._word(word) for word in typed[: terms.MOST_WORDS]]
        for start in range(len(found)):
            for end in range(start + 1, min(start + _LONGEST_PHRASE, len(found)) + 1):
                self._add_phrase(found[start:end])
        names = {name.lower() for name in _CAPITALIZED.findall(text)}
        for word in found if self._is_sentence else ():
            word.is_name = word.typed in names
            self._add_hints(word)
        for word in found:
            if not word.scores and not _is_common(word.typed):
                self._guess(word)
        return found

    def _pieces(self, run: str) -> list[str]:
        """`lifetime` is two words if the index lacks it, and something has both `life` and `time`."""
        if is_cjk(run):
            return self._cjk_pieces(run)
        if _is_common(run) or self._forms(run) or self._synonyms(run):
            return [run]
        if self._index.terms_from(run) and not self._is_sentence:
            return [run]
        for at in range(3, len(run) - 3):
            if run[:at] in self._index.stems_near(run):
                first, second = (scores_of(self._index, self._forms(half)) for half in (run[:at], run[at:]))
                if not first.keys().isdisjoint(second):
                    return [run[:at], run[at:]]
        return [run]

    def _cjk_pieces(self, run: str) -> list[str]:
        """The pairs of letters that the index has, and the stretches between them."""
        if run in self._index.synonyms:
            return [run]
        pieces, covered = [], 0
        for at, pair in enumerate(pairs(run)):
            if self._index.has(pair) or pair in self._index.synonyms:
                pieces += [run[covered:at], pair]
                covered = at + 2
        pieces.append(run[covered:])
        pieces = [piece for piece in pieces if piece]
        return [piece for piece in pieces if not _HIRAGANA.fullmatch(piece)] or pieces

    def _word(self, typed: str) -> Word:
        word = Word(typed, typed)
        if self._is_sentence and typed in STOP_WORDS:
            return word
        readings = {} if typed in STOP_WORDS else self._forms(typed)
        if not self._is_sentence or is_cjk(typed):
            for term in self._index.terms_from(typed) if len(typed) > 1 or not typed.isascii() else []:
                readings[term] = max(readings.get(term, 0), 0.4 + 0.4 * len(typed) / len(term))
        readings[typed] = 1
        _add([word], scores_of(self._index, readings, self._weights), readings)
        return word

    def _forms(self, word: str) -> Readings:
        """The word, its singular or plural, and the words with its stem, where the index has them."""
        forms = dict.fromkeys(self._family(word), _SAME_STEM)
        if len(word) > 2:
            forms[f"{word}s"] = _PLURAL
        if len(word) > 3 and word.endswith("s"):
            forms[word[:-1]] = _PLURAL
        forms[word] = 1
        return {term: factor for term, factor in forms.items() if self._index.has(term)}

    def _family(self, word: str) -> list[str]:
        stems = self._index.stems_near(word)
        for base in _bases(word):
            stem = stems.get(base, base)
            if family := [known for known, its_stem in stems.items() if its_stem == stem]:
                return family
        return []

    def _synonyms(self, phrase: str) -> list[list[str]]:
        synonyms = self._index.synonyms
        return next((synonyms[base] for base in _bases(phrase) if base in synonyms), [])

    def _add_phrase(self, span: list[Word]) -> None:
        """Neighbouring words may be one term, as `life time` is, or have a synonym. Each is credited with the match."""
        if span[0].typed in STOP_WORDS or span[-1].typed in STOP_WORDS:
            return
        phrase = "".join(word.typed for word in span)
        if len(span) > 1:
            forms = self._forms(phrase)
            _add(span, scores_of(self._index, forms, terms.SENTENCE_WEIGHTS), forms)
        for synonym in self._synonyms(phrase):
            needed = [word for word in synonym if word not in STOP_WORDS] or synonym
            readings = [self._forms(word) for word in needed]
            first, *rest = (scores_of(self._index, each, terms.SENTENCE_WEIGHTS) for each in readings)
            for other in rest:
                first = {
                    number: min(score, other[number]) for number, score in first.items() if number in other
                }
            scores = {number: score * _SYNONYM for number, score in first.items()}
            _add(span, scores, [term for each in readings for term in each])

    def _add_hints(self, word: Word) -> None:
        """`Germany` may be in a column `country`, and `enrollment` may be shortened to `enr`."""
        holders, typed = self._index.holders, word.typed
        hints = next((holders[base] for base in _bases(_YEAR.sub("1999", typed)) if base in holders), [])
        if not word.is_name and not _is_common(typed):
            short = (each for each in _shortenings(typed) if not _is_common(each))
            hints = [*hints, *(each for each in short if each in self._index.vocabulary)]
        _add([word], scores_of(self._index, dict.fromkeys(hints, _HINTED), terms.NAME_WEIGHTS), hints)

    def _guess(self, word: Word) -> None:
        """For a word that found nothing: in a sentence, initials and longer words; failing those, near spellings."""
        if self._is_sentence:
            longer = self._index.terms_from(word.typed) if len(word.typed) > 3 else []
            readings = dict.fromkeys(longer, _CORRECTED) | {word.typed: _CORRECTED}
            _add([word], scores_of(self._index, readings), readings)
        if word.scores or word.is_name:
            return
        if near := typos.corrections(self._index.vocabulary, word.typed, self._is_sentence):
            word.text = near[0]
            _add([word], scores_of(self._index, dict.fromkeys(near, _CORRECTED), self._weights), near)


def _add(span: list[Word], scores: Scores, found_by: Iterable[str]) -> None:
    for word in span if scores else ():
        word.terms += found_by
        known = word.scores
        known.update({number: score for number, score in scores.items() if score > known.get(number, 0)})


def _is_common(word: str) -> bool:
    return word in STOP_WORDS or word in FILLERS


def _shortenings(word: str) -> list[str]:
    """Its first three to five letters, with their vowels or without: `dispatch` gives `disp` and `dspt`."""
    if not (word.isascii() and word.isalpha()):
        return []
    bare = word[0] + re.sub("[aeiouy]", "", word[1:])
    return [start[:size] for start in (word[:-2], bare) for size in (3, 4, 5) if size <= len(start)]


def _bases(word: str) -> list[str]:
    """The word, then what it may be without an ending: `shipping` gives `shippe`, `shipp` and `ship`."""
    bases = [word]
    for ending, replacement in ENDINGS:
        base = word.removesuffix(ending) + replacement
        if word.endswith(ending) and len(base) >= (3 if ending in ("s", "ed", "ing") else 4):
            bases.append(base)
            if base[-1] == base[-2]:
                bases.append(base[:-1])
    return bases
