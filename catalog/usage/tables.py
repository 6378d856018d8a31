"""The project's tables, as a logged query names them."""

import re
from collections import defaultdict
from collections.abc import Set

from msgspec.structs import replace

from catalog.artifacts.lineage import Lineage
from catalog.lineage.jobs import Relation, best_matches
from catalog.lineage.relations import Relations
from catalog.table_names import TableName

_WORD = re.compile(r"\w+")


def words_of(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


class Tables:
    def __init__(self, relations: Relations, lineage: Lineage) -> None:
        self._by_word: dict[str, list[Relation]] = defaultdict(list)  # by the longest word of the name
        self.columns: dict[str, dict[str, str]] = {}  # by node: each name in lower case, to its spelling
        # By node: all that are the same table, as a source and a seed may be.
        self.twins: dict[str, list[str]] = {}
        manifest = relations.manifest
        places: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for relation in relations.tables():
            # A log is of the tables as they were built.
            relation = replace(relation, columns=relation.columns + relation.leftover, leftover=[])
            spellings = [relation]
            if shared := manifest.projects.shared_places.get(relation.node):
                spellings.append(replace(relation, database=shared[0], schema=shared[1], name=shared[2]))
            for each in spellings:
                self._by_word[max(words_of(each.name), key=len, default="")].append(each)
            self.columns[relation.node] = {name: name for name, _ in relation.columns}
            self.twins[relation.node] = places[manifest.warehouse_of(relation.node), *spellings[-1].place]
            self.twins[relation.node].append(relation.node)
        # A table that was never described is still known to have the columns that models read.
        for ref in (ref for node in lineage.nodes.values() for ref in node.required):
            if ref.node in self.columns:
                self.columns[ref.node].setdefault(ref.column, ref.column)

    def among(self, words: Set[str]) -> list[Relation]:
        """The tables whose names are made only of these words, which are a query's."""
        found = (each for word in self._by_word.keys() & words for each in self._by_word[word])
        return sorted((each for each in found if words_of(each.name) <= words), key=lambda each: each.node)

    def column(self, node: str, written: str) -> str | None:
        known = self.columns[node]
        return known.get(written) or next((name for name in known if name.lower() == written.lower()), None)

    def meanings(self, name: TableName, candidates: list[Relation], home: Relation) -> list[Relation]:
        """One for each table that the name may be. Unlike a model's, a logged name has no `ref` to settle that."""
        found: dict[str, Relation] = {}
        for each in candidates:
            if best_matches(name, [each], home):
                found.setdefault(self.twins[each.node][0], each)
        return list(found.values())
