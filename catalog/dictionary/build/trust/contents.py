"""What the warehouse says of a table: whether it is still there, and whether it has lost its rows."""

from collections.abc import Iterator

from catalog.artifacts.history import RECENT_COUNTS, RowCount
from catalog.artifacts.nodes import GraphNode, Node, Source, Tabular
from catalog.artifacts.outcomes import in_utc
from catalog.artifacts.projects.views import Views
from catalog.artifacts.reader import Artifacts
from catalog.dictionary.entries import Alert
from catalog.graph.dag import Dag
from catalog.wording import count

# A project's own materialization may make no relation at all.
_MAKE_A_RELATION = ("table", "view", "incremental", "materialized_view", "dynamic_table", "seed", "snapshot")
_VIEWS = ("view", "ephemeral")
_FEWEST_ROWS = 10  # a smaller table may halve without an alert


class Contents:
    def __init__(self, artifacts: Artifacts, nodes: dict[str, GraphNode], dag: Dag, order: list[str]) -> None:
        self._artifacts = artifacts
        self._missing = set(artifacts.warehouse.missing)
        self._views = Views(artifacts)
        self._over_empty: set[str] = set()  # views of an empty table, at any distance
        for id_ in order:
            is_view = nodes[id_].materialized in _VIEWS
            if is_view and any(p in self._over_empty or self._rows(p) == 0 for p in dag.parents[id_]):
                self._over_empty.add(id_)

    def alerts(self, node: GraphNode, *, has_passed_tests: bool) -> Iterator[Alert]:
        id_ = node.unique_id
        result, counts = self._artifacts.outcomes.get(id_), self._counts(id_)
        if id_ in self._missing:
            has_existed = has_passed_tests or counts or (result and result.status in ("success", "pass"))
            if has_existed and has_relation(node):
                yield Alert(id_, "failing", "is no longer in the warehouse")
        elif counts and self._is_current(id_, counts[-1]):
            *earlier, latest = counts
            if latest.rows == 0:
                if before := next((each.rows for each in reversed(earlier) if each.rows), 0):
                    yield Alert(id_, "warning", f"has no rows left: it had {before:,}", latest.at)
                return
            before = max((each.rows for each in earlier[-RECENT_COUNTS:]), default=0)
            if before >= _FEWEST_ROWS and latest.rows * 2 <= before:
                text = f"has shrunk from {count(before, 'row')} to {latest.rows:,}"
                yield Alert(id_, "warning", text, latest.at)

    def doubts(self, node: GraphNode) -> Iterator[str]:
        """Signs that a table may be empty or missing, which are too weak for an alert."""
        id_, artifacts = node.unique_id, self._views.of(node.unique_id)
        table, result = artifacts.catalog.table(id_), artifacts.outcomes.get(id_)
        if self._rows(id_) == 0:
            yield "It has no rows."
        elif id_ in self._over_empty:
            yield "It reads a table that has no rows, and may have none itself."
        # dbt's catalog doesn't say whether it left a table out by selection or because it is gone.
        listed_at = in_utc(artifacts.catalog.metadata.generated_at)
        was_built = result is not None and result.status == "success" and result.at <= listed_at
        is_expected = was_built or (isinstance(node, Source) and listed_at != "")
        if table is None and is_expected and has_relation(node) and not artifacts.warehouse.offline:
            yield "The catalog doesn't list it, so it may not be in the warehouse."

    def _rows(self, id_: str) -> int | None:
        counts = self._counts(id_)
        return counts[-1].rows if counts and self._is_current(id_, counts[-1]) else None

    def _counts(self, id_: str) -> list[RowCount]:
        trend = self._artifacts.trends.get(id_)
        return trend.counts if trend and not self._views.of(id_).warehouse.offline else []

    def _is_current(self, id_: str, latest: RowCount) -> bool:
        """Whether the count still holds: the table hasn't been rebuilt since, or become a view."""
        result = self._artifacts.outcomes.get(id_)
        if result and result.status == "success" and result.at > latest.at:
            return False
        node = self._artifacts.manifest.nodes.get(id_)
        return node is None or node.materialized not in _VIEWS


def has_relation(node: GraphNode) -> bool:
    if not (isinstance(node, Tabular) and node.relation_name):
        return False
    if isinstance(node, Source):  # DuckDB's may be a file
        settings = {**node.source_meta, **node.meta, **node.config, **(node.config.get("meta") or {})}
        return not ("external_location" in settings or "plugin" in settings)
    return isinstance(node, Node) and node.materialized in _MAKE_A_RELATION
