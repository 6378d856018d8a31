"""Which relations exist, asked of the warehouse once per schema, and their columns while nothing changes."""

import re
import threading
from collections.abc import Callable

from catalog.masking.reads import current_reads
from catalog.warehouses.core.column import Column
from catalog.warehouses.core.relation import Relation

_RESHAPES = re.compile(
    r"\b(?:create|drop|alter|rename)\b[\w\s]{0,40}?\b(?:table|view|schema)\b|\bcall\b", re.I
)
_ONLY_READS = re.compile(
    r"\s*(?:(?:select|with)\b(?!.*\binto\b)|(?:desc|describe|show|begin|rollback|set local)\b)", re.I | re.S
)

Key = tuple[str, str, str]  # database, schema and name, as the warehouse compares them


class RelationCache:
    def __init__(
        self, list_schema: Callable[[Relation], list[Relation]], key: Callable[[Relation], Key]
    ) -> None:
        self._list_schema, self._key = list_schema, key
        self._schemas: dict[tuple[str, str], dict[str, Relation]] = {}
        # Held while listing, so that a change that the listing missed is applied after it.
        self._lock = threading.RLock()
        self._columns: dict[tuple[Key, str], list[Column]] = {}
        # Only in a command that reads, and only until it sends a statement that may do more.
        self.keeps_columns = False

    def in_schema_of(self, relation: Relation) -> dict[str, Relation]:
        current_reads().note_warehouse()
        schema = self._key(relation)[:2]
        with self._lock:
            if schema not in self._schemas:
                found = self._list_schema(relation.without_identifier())
                self._schemas[schema] = {self._key(each)[2]: each for each in found}
            return self._schemas[schema]

    def get(self, relation: Relation) -> Relation | None:
        return self.in_schema_of(relation).get(self._key(relation)[2])

    def columns(self, relation: Relation, describe: Callable[[Relation], list[Column]]) -> list[Column]:
        """Each test of a table may ask again. A name with no schema may mean another table on another connection."""
        if not (self.keeps_columns and isinstance(relation, Relation) and relation.schema):
            return describe(relation)
        name, known = (self._key(relation), relation.render()), self._columns
        if name not in known:
            known[name] = describe(relation)
        return list(known[name])

    def note_statement(self, sql: str) -> None:
        if self.keeps_columns and not _ONLY_READS.match(sql):
            self.keeps_columns = False

    def add(self, relation: Relation) -> None:
        key, self.keeps_columns = self._key(relation), False
        with self._lock:
            self._schemas.get(key[:2], {})[key[2]] = relation

    def remove(self, relation: Relation) -> None:
        key, self.keeps_columns = self._key(relation), False
        with self._lock:
            self._schemas.get(key[:2], {}).pop(key[2], None)

    def forget(self) -> None:
        with self._lock:
            self._schemas.clear()
            self._columns = {}

    @staticmethod
    def is_outdated_by(sql: str) -> bool:
        """Whether a project's own SQL may have made or dropped a relation."""
        return bool(_RESHAPES.search(sql))
