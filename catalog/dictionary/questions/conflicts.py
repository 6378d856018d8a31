"""Where one name has different formulas in different marts."""

import re
from collections import defaultdict
from functools import lru_cache

from catalog.dictionary.answers import Conflict, Formula, NamedColumn
from catalog.dictionary.copies import Copies
from catalog.dictionary.entries import Entries, Entry, EntryColumn
from catalog.lineage.dialects.functions import HASHES

Place = tuple[Entry, EntryColumn]
_CALCULATED = ("expression", "aggregate", "window")
# A sum or a zero for null, spaced as `_plain` writes SQL.
_ROLLS_UP = re.compile(r"sum \( \w+ \)|(?:coalesce|ifnull|nvl) \( (?:\w+|sum \( \w+ \)) , 0 \)")
_CALLED = re.compile(r"(\w+)\s*\(")
_AGGREGATE = re.compile(r"(?i)\b(?:sum|count\w*|avg)\s*\(")
_TOKEN = re.compile(
    r"""('(?:[^']|'')*')|--.*|/\*(?s:.*?)\*/|(?:[^\W\d]\w*|"[^"]*"|`[^`]*`)\.|(\w+|[^\s"`])"""
)


def find_conflicts(entries: Entries) -> list[Conflict]:
    """Terms first, then figures, then other columns. A project with no marts has its final models compared."""
    models = [entry for entry in entries.values() if entry.kind == "model" and not entry.hidden]
    marts = [entry for entry in models if entry.stage == "marts"] or [
        entry for entry in models if not any(entries[child].kind == "model" for child in entry.children)
    ]
    by_name: dict[str, list[Place]] = defaultdict(list)
    by_term: dict[str, list[Place]] = defaultdict(list)
    for entry in marts:
        for column in entry.columns:
            if column.kind and not column.field_of:
                by_name[column.name.lower()].append((entry, column))
                for link in column.terms:
                    by_term[link.term].append((entry, column))
    finder, conflicts = _Finder(entries), []
    for term, places in sorted(by_term.items()):
        if formulas := finder.differing(places):
            conflicts.append(Conflict(name=term, is_term=True, formulas=formulas))
    for name, places in sorted(by_name.items()):
        if len(places) > 1 and not _share_a_term(places) and (formulas := finder.differing(places)):
            conflicts.append(Conflict(name=name, is_term=False, formulas=formulas))
    return sorted(conflicts, key=lambda each: (not each.is_term, not _is_figure(each)))


def _is_figure(conflict: Conflict) -> bool:
    return any(_AGGREGATE.search(step) for formula in conflict.formulas for step in formula.steps)


def _has_formula(column: EntryColumn) -> bool:
    """A surrogate key has none worth comparing: each table's is meant to differ."""
    if column.kind not in _CALCULATED or not column.steps or column.conversions or column.withheld:
        return False
    return HASHES.isdisjoint(_CALLED.findall(column.steps[-1].sql.lower()))


def _share_a_term(places: list[Place]) -> bool:
    return any(
        all(any(each.term == link.term for each in column.terms) for _, column in places)
        for link in places[0][1].terms
    )


class _Finder:
    def __init__(self, entries: Entries) -> None:
        self._entries, self._copies = entries, Copies(entries)
        self._origins: dict[int, Place] = {}

    def differing(self, places: list[Place]) -> list[Formula]:
        """Their formulas, the commonest first, if there are several and they are in more than one mart."""
        by_origin: dict[int, list[Place]] = defaultdict(list)
        for place in places:
            origin = self._origin(place)[1]
            if _has_formula(origin):
                by_origin[id(origin)].append(place)
        if len(by_origin) < 2:
            return []
        groups: dict[object, list[Place]] = defaultdict(list)
        for same in by_origin.values():
            groups[self._signature(self._origin(same[0])[1])] += same
        if len(groups) < 2 or len({entry.id for group in groups.values() for entry, _ in group}) < 2:
            return []
        return [self._formula(group) for group in sorted(groups.values(), key=len, reverse=True)]

    def _origin(self, place: Place) -> Place:
        """Where the value is calculated or loaded: past copies, conversions, and sums that keep the name or term."""
        passed = []
        while id(place[1]) not in self._origins:
            passed.append(place[1])
            self._origins[id(place[1])] = place  # which also ends a cycle
            place = self._parent(*place) or place
        origin = self._origins[id(place[1])]
        for column in passed:
            self._origins[id(column)] = origin
        return origin

    def _parent(self, entry: Entry, column: EntryColumn) -> Place | None:
        copy = self._copies.of_column(entry, column)
        if copy and copy.first_node and len(copy.parents) == 1:
            return self._entries[copy.first_node], copy.parents[0]
        if len(column.sources) != 1 or column.flows or column.withheld or not column.steps:
            return None
        ref = column.sources[0]
        is_same = ref.column.lower() == column.name.lower() or any(link.origin for link in column.terms)
        if is_same and ref.node and all(_ROLLS_UP.fullmatch(_plain(step.sql)) for step in column.steps):
            found = self._copies.find(ref)
            return (self._entries[ref.node], found) if found else None
        return None

    def _signature(self, column: EntryColumn) -> object:
        """Its SQL, and the name and SQL of each input: `sum(amount)` differs if `amount` is net in only one mart."""
        inputs = set()
        for ref in column.sources:
            if ref.node and (found := self._copies.find(ref)):
                origin = self._origin((self._entries[ref.node], found))[1]
                inputs.add(_words(origin) or origin.name.lower())
        return _words(column), frozenset(inputs)

    def _formula(self, places: list[Place]) -> Formula:
        entry, column = self._origin(places[0])
        return Formula(
            steps=list(dict.fromkeys(step.sql for step in column.steps)),
            inputs=[
                f"{self._entries[r.node].name if r.node else r.relation}.{r.column}" for r in column.sources
            ],
            calculated_in=_named(entry, column),
            columns=[_named(*place) for place in places],
        )


def _named(entry: Entry, column: EntryColumn) -> NamedColumn:
    owner = column.owner or entry.owner
    return NamedColumn(
        node=entry.id, name=entry.name, resource_type=entry.kind, owner=owner, column=column.name
    )


def _words(column: EntryColumn) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_plain(step.sql) for step in column.steps))


@lru_cache(maxsize=4096)
def _plain(sql: str) -> str:
    """Without layout, comments, letter case, quotes around names, or table aliases."""
    return " ".join([text or word.lower() for text, word in _TOKEN.findall(sql) if text or word])
