"""What is searched, the words that it is found by, and how much each counts.

A document is a node, or all the columns that share a name and a description. A column that is copied
through ten models is then one result, which opens where it is defined.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Set
from typing import Any

from catalog.dictionary.build.labels import is_yes
from catalog.dictionary.build.nodes import strings
from catalog.dictionary.entries import Entry, EntryColumn, Fact, Stage
from catalog.dictionary.search.english import STOP_WORDS
from catalog.dictionary.search.query import ANYWHERE
from catalog.dictionary.search.text import joined, name_words, words
from catalog.dictionary.wording import with_derivation

# The weight of a match, by where the word is. TAG is also for `meta`, owners and accepted values.
WHOLE_NAME, OTHER_NAME, NAME_PART, SYNONYM_PART, INITIALS, TAG, DESCRIPTION = 16, 14, 10, 8, 7, 5, 3
QUALIFIER = 4  # a word of the source or package that a name starts with, which many names share
TABLE = 1  # for a column whose table has the word. It isn't indexed, but follows from the table's own match
FULL_NAME = 128  # for a column named in full with its table, which then outranks its namesakes in any layer
WEIGHTS = {
    "fullName": FULL_NAME,
    "wholeName": WHOLE_NAME,
    "otherName": OTHER_NAME,
    "tag": TAG,
    "description": DESCRIPTION,
    "table": TABLE,
}
NAME_WEIGHTS = (WHOLE_NAME, OTHER_NAME, NAME_PART, SYNONYM_PART)
SENTENCE_WEIGHTS = (*NAME_WEIGHTS, TAG, QUALIFIER, DESCRIPTION)

# The weights that `name:`, `description:` and the operators without a field look in.
FIELD_WEIGHTS = {
    ANYWHERE: (WHOLE_NAME, OTHER_NAME, NAME_PART, SYNONYM_PART, INITIALS, TAG, QUALIFIER, DESCRIPTION),
    "name": (WHOLE_NAME, OTHER_NAME, NAME_PART, QUALIFIER),
    "description": (DESCRIPTION,),
}
MOST_RELATED = 30  # a folder with more tables, or a table with more joins, doesn't relate them to each other
MOST_WORDS = 60  # of the plain words in a query; later ones are ignored

_LAYER_PREFIXES = frozenset({"stg", "int", "fct", "fact", "dim", "rpt", "raw", "base", "mart"})
_SEARCHED_ELSEWHERE = ("owner", "synonyms", "layer")  # keys of `meta`
_QUALIFIER = re.compile(r"^[^.]*\.|^.+?__(?=.)")  # `shop.` or `stg_shop__`
_STAGE_BOOST: dict[Stage, int] = {
    "marts": 150,
    "semantic": 120,
    "exposure": 115,
    "staging": 105,
    "source": 95,
}
# The model that calculates a column outranks a mart that only copies it.
_DEFINING_BOOST: dict[str | None, int] = {
    "expression": 50,
    "aggregate": 50,
    "window": 50,
    "constant": 50,
    "rename": 5,
}
_FIELD_PENALTY = 20  # a column outranks the fields inside it, whose names hold its own


class ColumnGroup(Fact):
    column: EntryColumn
    places: list[int]  # positions among the nodes, the defining one first
    boost: int
    tags: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    meta: tuple[str, ...] = ()  # its words, and those of its accepted values


def core_words(name: str) -> list[str]:
    """The words of a name without its source or its layer's prefix."""
    core = name_words(_QUALIFIER.sub("", name, count=1))
    return core[1:] if len(core) > 1 and core[0] in _LAYER_PREFIXES else core


def qualifier_words(name: str) -> set[str]:
    """The words that a table's name has only in its source or package: `shop` of `stg_shop__orders`."""
    return set(name_words(name)).difference(name_words(_QUALIFIER.sub("", name, count=1)))


def name_terms(name: str, parts: list[str], core: list[str], qualifiers: Set[str]) -> list[tuple[str, int]]:
    """`dim_order_lines` is found whole, without its prefix, by each part and by its initials."""
    terms = {"".join([part[0] for part in each]): INITIALS for each in (parts, core) if len(each) > 1}
    terms |= dict.fromkeys(parts if name.islower() else [*parts, *words(name)], NAME_PART)
    terms |= dict.fromkeys(qualifiers, QUALIFIER)
    terms |= {"".join(core): OTHER_NAME, joined(name): WHOLE_NAME}
    return [(term, weight) for term, weight in terms.items() if term]


def label_terms(synonyms: Iterable[str], tags: Iterable[str]) -> list[tuple[str, int]]:
    return [
        *((word, TAG) for tag in tags for word in words(tag)),
        *((word, SYNONYM_PART) for synonym in synonyms for word in words(synonym)),
        *((whole, OTHER_NAME) for synonym in synonyms if (whole := joined(synonym))),
    ]


def meta_words(meta: dict[str, Any]) -> list[str]:
    """Of its keys and values. `pii: false` has none, or a search for pii would find it."""
    found = []
    for key, value in meta.items():
        if isinstance(value, dict):
            found += [*words(str(key)), *meta_words(value)]
        elif is_yes(value) and key not in _SEARCHED_ELSEWHERE:
            found += words(str(key) if value is True else f"{key} {value}")
    return [word for word in found if word not in STOP_WORDS]


def node_boost(entry: Entry) -> int:
    """A percentage that multiplies the score."""
    if entry.kind == "consumer":  # a view repeats its table's name and columns, and comes after it
        return 70 if entry.children else 90
    base = 60 if entry.kind == "macro" else _STAGE_BOOST.get(entry.stage, 100)
    return base + _read_boost(entry.usage.reads.named) if entry.usage else base


def _read_boost(reads: int) -> int:
    """20 for each tenfold of logged reads. A whole boost must fit in a byte."""
    return min(round(20 * math.log10(1 + reads)), 100)


def noted(excerpt: str, column: EntryColumn) -> str:
    """Says so if the description was written for a column of another name, and the value is converted since."""
    origin = column.inherited_from
    if column.derivation and origin and origin.column != column.name:
        return with_derivation(excerpt, origin, column.derivation)
    return excerpt


def column_groups(nodes: list[Entry]) -> list[ColumnGroup]:
    """Sorted by name, so that similar results fall in the same shard of the browser's index."""
    groups: dict[str, dict[str, ColumnGroup]] = defaultdict(dict)
    for position, entry in enumerate(nodes):
        base = node_boost(entry)
        for column in entry.columns_and_fields():
            if column.drift == "missing":
                continue
            key_boost = 20 if "primary" in column.keys else 0
            read_boost = _read_boost(column.usage.named) if column.usage else 0
            defining = 0 if entry.stage == "exposure" else _DEFINING_BOOST.get(column.kind, 0)
            # Halved, so that a table outranks a column that matches equally well.
            boost = 40 + (base + defining + key_boost + read_boost) // 2
            if column.field_of:
                boost -= _FIELD_PENALTY
            namesakes = groups[column.name]
            # With no description, only its values tell one `status` from another.
            key = noted(column.description, column) or "\0".join(column.accepted_values)
            # Apart from its namesakes, so that `tag:pii` finds only the tables that hold such a value.
            if column.sensitive:
                held = sorted({tag for each in column.sensitive for tag in each.tags})
                key = "\0".join([key, *held])
            if (group := namesakes.get(key)) is None:
                group = namesakes[key] = ColumnGroup(column, [position], boost)
            elif boost > group.boost:
                group.column, group.boost = column, boost
                group.places.insert(0, position)
            else:
                group.places.append(position)
            if column.sensitive:
                group.tags = tuple(sorted({*group.tags, *held}))
            if column.terms:
                group.synonyms = tuple(sorted({*group.synonyms, *(link.term for link in column.terms)}))
            if column.accepted_values:
                group.meta = tuple(sorted({*group.meta, *words(" ".join(column.accepted_values))}))
            if column.tags or column.meta:
                group.meta = tuple(
                    sorted({*group.meta, *meta_words(column.meta), *words(column.owner or "")})
                )
                group.tags = tuple(sorted({*group.tags, *column.tags}))
                group.synonyms = tuple(sorted({*group.synonyms, *strings(column.meta.get("synonyms"))}))
    return [group for name in sorted(groups) for group in groups[name].values()]
