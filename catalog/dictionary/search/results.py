"""From a query's scores to a page of hits, with excerpts and highlights."""

from catalog.dictionary.answers import Hit, SearchResults
from catalog.dictionary.search import terms
from catalog.dictionary.search.index import Index
from catalog.dictionary.search.query import Query
from catalog.dictionary.search.ranking import Matcher, is_loose
from catalog.dictionary.search.readings import Scores
from catalog.dictionary.search.tables import TableRanking, best_of
from catalog.dictionary.search.text import joined, word_spans, words
from catalog.dictionary.store.file import Store
from catalog.dictionary.wording import summarize

_OTHER_TABLES = 10
_LEAD_IN = 60  # characters of a description that are shown before a match deep inside it
_AHEAD_OF_TABLES = 2  # in a sentence, how many documents that have all its words come first
_PARTIAL_FROM = 3  # with fewer words, tables that lack one are listed only if nothing has them all
_MOST_COLUMNS = 4


class Finder:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._index = Index(store.search or _shards_of(store))
        listed = sorted((label.name, label.id) for label in store.labels if not label.hidden)
        self._nodes = [id_ for _, id_ in listed]

    def search(self, text: str, query: Query, limit: int, offset: int) -> SearchResults:
        """First come the documents that have every word themselves, then tables by their columns and joins."""
        matcher = Matcher(self._index)
        whole = matcher.match_query(query)
        tables = None
        by_table: Scores = {}
        if is_loose(query) and (query.is_sentence or len(matcher.required_words) > 1):
            tables = TableRanking(self._index, matcher.words, matcher.minor_words)
            whole, by_table = self._combined(whole, tables, matcher, query.is_sentence)
        whole = self._boosted(whole)
        # Scores fall down the list, so those of tables are scaled to stay under the others.
        floor, top = min(whole.values(), default=0), max(by_table.values(), default=0)
        scale = 0.99 * floor / top if whole and top > floor else 1
        wanted = max(offset + limit, 1)
        ranked = [(number, whole[number], None) for number in best_of(whole, wanted)]
        page = [
            *ranked,
            *((number, by_table[number] * scale, tables) for number in best_of(by_table, wanted)),
        ]
        hits = [self._hit(*each, matcher) for each in page[offset : offset + limit]]
        return SearchResults(
            query=text,
            corrections=matcher.corrections,
            missed=self._missed(matcher, page[0][0], page[0][2]) if page else _found_nowhere(matcher),
            total=len(whole) + len(by_table),
            hits=hits,
        )

    def _boosted(self, scores: Scores) -> Scores:
        boosts = self._index.boosts
        return {number: (1 + score) * boosts[number] / 100 for number, score in scores.items()}

    def _combined(
        self, whole: Scores, tables: TableRanking, matcher: Matcher, is_sentence: bool
    ) -> tuple[Scores, Scores]:
        """Which of the documents that have every word to keep, and the tables to list after them."""
        allowed = matcher.allowed
        by_table = {n: score for n, score in tables.scores().items() if allowed is None or n in allowed}
        if is_sentence and by_table:
            ahead = best_of(self._boosted(_specific(whole, matcher)), _AHEAD_OF_TABLES)
            whole = {number: whole[number] for number in ahead}
        elif whole and len(matcher.words) < _PARTIAL_FROM:
            by_table = {n: score for n, score in by_table.items() if tables.has_all(n)}
        elif not whole and not by_table:  # as under `type:column`
            for word in matcher.words:
                for number, score in word.scores.items():
                    if allowed is None or number in allowed:
                        whole[number] = whole.get(number, 0) + score
        return whole, {number: score for number, score in by_table.items() if number not in whole}

    def _hit(self, number: int, score: float, tables: TableRanking | None, matcher: Matcher) -> Hit:
        names = self._index.tables
        name = names.column_name(number) if number >= self._index.nodes else None
        place, *others = [number] if name is None else self._tables(number, name, matcher)
        entry = self._store[self._nodes[place]]
        column = None if name is None else entry.column(name)
        title = f"{entry.name}.{column.name}" if column else entry.name
        excerpt = _excerpt((column or entry).description, matcher.highlights)
        if column:
            excerpt = terms.noted(excerpt, column)
        columns = dict.fromkeys(map(names.column_name, tables.columns(number))) if tables else {}
        leader = tables.related_to.get(number) if tables else None
        return Hit(
            node=entry.id,
            name=entry.name,
            resource_type="column" if column else entry.kind,
            owner=entry.owner,
            column=name,
            title=title,
            excerpt=excerpt,
            title_matches=_matches(title, matcher.highlights),
            excerpt_matches=_matches(excerpt, matcher.highlights),
            project=entry.project,
            score=round(score, 2),
            also_in=[self._nodes[other] for other in others[:_OTHER_TABLES]],
            also_in_count=len(others),
            missed=self._missed(matcher, number, tables),
            matching_columns=list(columns)[:_MOST_COLUMNS],
            related_to=None if leader is None else self._store.names[self._nodes[leader]],
        )

    def _missed(self, matcher: Matcher, number: int, tables: TableRanking | None) -> list[str]:
        """The words that a hit lacks. A column has those that its tables have."""
        if tables:
            return [word.typed for word in tables.missed(number)]
        places = self._index.tables.places(number)
        return [
            word.typed
            for word in matcher.required_words
            if number not in word.scores
            and all(word.scores.get(each, 0) <= terms.DESCRIPTION for each in places)
        ]

    def _tables(self, number: int, column: str, matcher: Matcher) -> list[int]:
        """The column's tables that pass the filters. The first is the one that the query names, or else defines it."""
        places = list(self._index.tables.places(number))
        for part, passing in matcher.filters:
            if not matcher.is_own_tag(part, number):
                places = [place for place in places if place in passing] or places
        own = words(column)
        for_tables = [
            word.scores
            for word in matcher.words
            if not any(each.startswith(word.text) or each in word.terms for each in own)
        ]

        def naming(place: int) -> float:
            return sum(score for each in for_tables if (score := each.get(place, 0)) > terms.DESCRIPTION)

        best = max(places, key=naming) if for_tables else places[0]
        places.remove(best)
        return [best, *places]


def _shards_of(store: Store) -> dict[str, bytes]:
    """For a store that an earlier release wrote, which has none."""
    from catalog.dictionary.search.shards import encoded_shards

    return encoded_shards(store.whole)


def _specific(whole: Scores, matcher: Matcher) -> Scores:
    """Those that a sentence describes by two words or more. One word alone is more likely about a table."""
    if not all(word.scores for word in matcher.words):
        return {}
    if len(matcher.words) > 1:
        return whole
    return {n: score for n, score in whole.items() if any(n in word.scores for word in matcher.minor_words)}


def _found_nowhere(matcher: Matcher) -> list[str]:
    return [word.typed for word in matcher.required_words if not word.scores]


def _matches(text: str, wanted: set[str]) -> list[tuple[int, int]]:
    found: list[tuple[int, int]] = []
    for start, end in word_spans(text):
        if joined(text[start:end]) in wanted:
            first = found.pop()[0] if found and start < found[-1][1] else start  # CJK pairs overlap
            found.append((first, end))
    return found


def _excerpt(description: str, wanted: set[str]) -> str:
    summary = summarize(description)
    if summary == description or _matches(summary, wanted) or not (later := _matches(description, wanted)):
        return summary
    at = later[0][0]
    paragraph = description.rfind("\n\n", 0, at) + 1
    start = description.find(" ", at - _LEAD_IN, at) + 1 if at - paragraph > _LEAD_IN else paragraph
    return "…" + summarize(description[start or at :].strip())
