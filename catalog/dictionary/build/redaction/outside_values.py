"""Artifacts in which each value from outside the project gives way to its origin, such as `[env_var START]`."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from catalog.artifacts.concealer import with_comments
from catalog.artifacts.nodes import Node
from catalog.artifacts.provenance import (
    AS_KEY,
    PROVENANCE_KEY,
    Keys,
    Mask,
    Provenance,
    provenance_of,
    with_values,
)
from catalog.artifacts.reader import Artifacts
from catalog.masking.redaction import label

if TYPE_CHECKING:
    from catalog.dictionary.build.redaction.marked_sql import MarkedSql

# Settings that hold SQL or columns' names, which lineage reads.
_SQL_KEYS = frozenset({
    "unique_key", "updated_at", "check_cols", "event_time", "loaded_at_field", "partition_by", "cluster_by", "where",
    "snapshot_meta_column_names", "filter", "expr", "expression", "constraints", "column_name", "data_type",
})  # fmt: skip
_WORD = re.compile(r"[^\W\d]\w*")


def with_origins_shown(artifacts: Artifacts) -> Artifacts:
    """dbt's own manifest doesn't say what came from outside, and is left as it is."""
    provenance = provenance_of(artifacts.manifest)
    if provenance is None or not provenance.masks:
        return artifacts
    values = dict(_Masker(artifacts, provenance.masks).values())
    # `persist_docs` makes a description a comment, which any source over that table has too.
    descriptions = {
        "".join(piece.text for piece in mask.pieces).strip(): values[mask.keys]
        for mask in provenance.masks
        if mask.keys[-1] == "description"
    }
    reads = Provenance(reads=provenance.reads)  # lineage needs them
    values["metadata", "env", PROVENANCE_KEY] = msgspec.json.encode(reads).decode()
    return replace(
        artifacts,
        manifest=with_values(artifacts.manifest, values),
        catalog=with_comments(artifacts.catalog, descriptions),
    )


class _Masker:
    def __init__(self, artifacts: Artifacts, masks: list[Mask]) -> None:
        from catalog.dictionary.build.redaction.marked_sql import MarkedSql

        self._manifest, self._catalog, self._masks = artifacts.manifest, artifacts.catalog, masks
        self._sql: dict[Keys, MarkedSql] = {
            mask.keys: MarkedSql(mask.pieces, self._manifest.adapter_of(str(mask.keys[1])))
            for mask in masks
            if self._is_sql(mask.keys)
        }

    def values(self) -> Iterator[tuple[Keys, Any]]:
        for keys, pieces in ((mask.keys, mask.pieces) for mask in self._masks):
            if keys[-1] == AS_KEY:  # masked already, and two keys with one label would merge
                continue
            if keys in self._sql:
                yield keys, self._masked_sql(self._sql[keys], str(keys[1]))
            else:
                yield keys, "".join(label(piece.origin) if piece.origin else piece.text for piece in pieces)
            if keys[2:4] == ("config", "freshness") and keys[-1] == "count":  # also kept as a number
                yield (*keys[:2], *keys[3:]), None

    def _is_sql(self, keys: Keys) -> bool:
        node = self._manifest.nodes.get(str(keys[1])) if keys[1:] else None
        if node and keys[2:3] in (("compiled_code",), ("extra_ctes",), ("other_form",)):
            # A hook's words may be users and roles, and no lineage needs them.
            return node.language == "sql" and node.resource_type != "operation"
        return "meta" not in keys and not _SQL_KEYS.isdisjoint(keys[2:])

    def _masked_sql(self, sql: "MarkedSql", id_: str) -> str:
        node, own = self._manifest.nodes.get(id_), self._catalog.nodes.get(id_)
        takes_any_name = bool(node and self._reads_unknown_columns(node))
        return sql.masked(
            is_name=lambda word: takes_any_name or word in self._names,
            own_columns={name.lower() for name in own.columns} if own else set(),
        )

    def _reads_unknown_columns(self, node: Node) -> bool:
        """Lineage takes any word that it can't place for a column of such a source."""
        sources = (id_ for id_ in node.depends_on.nodes if id_ in self._manifest.sources)
        return any(id_ not in self._catalog.sources for id_ in sources)

    @cached_property
    def _names(self) -> set[str]:
        """In lower case: those of relations and columns, and the words of the project's code, which is published."""
        manifest, catalog = self._manifest, self._catalog
        tables = [*manifest.nodes.values(), *manifest.sources.values()]
        code = [
            *(node.raw_code for node in manifest.nodes.values()),
            *(m.macro_sql for m in manifest.macros.values()),
        ]
        names = set(_WORD.findall(" ".join(code)))
        names.update(name for table in tables for name in (table.table_name, table.schema, *table.columns))
        names.update(
            name for table in (*catalog.nodes.values(), *catalog.sources.values()) for name in table.columns
        )
        names.update(name for sql in self._sql.values() for name in sql.placed_names())
        return {name.lower() for name in names}
