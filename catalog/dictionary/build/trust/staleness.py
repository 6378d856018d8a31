"""Whether a result still holds: a test vouches only for the code it ran and the rows it read."""

from datetime import datetime
from itertools import pairwise

from catalog.artifacts.history import Outcome
from catalog.artifacts.nodes import PERIOD_SECONDS, GraphNode, Node, Source
from catalog.artifacts.outcomes import in_utc
from catalog.artifacts.projects.views import Views
from catalog.artifacts.reader import Artifacts
from catalog.dictionary.build.trust.contents import has_relation
from catalog.graph.dag import Dag

_READ_THROUGH = ("view", "ephemeral", "dynamic_table")  # their rows change with their parents'
_EXACT_COUNTS = ("duckdb",)  # other warehouses' row counts may be estimates, which drift


class Staleness:
    def __init__(self, artifacts: Artifacts, nodes: dict[str, GraphNode], dag: Dag, order: list[str]) -> None:
        self._artifacts, self._missing = artifacts, set(artifacts.warehouse.missing)
        self._views = Views(artifacts)
        self._built_at: dict[str, str] = {}  # when a node's own rows last changed, as far as is known
        self._rows_at: dict[str, str] = {}  # the same, counting what a view reads
        self._code_at: dict[str, str] = {}  # when an edit of it, or of anything upstream, first ran
        # A source may be a table that the project builds, such as a seed.
        builds = {
            node.relation_name: outcome.at
            for id_, node in nodes.items()
            if isinstance(node, Node) and node.relation_name and (outcome := self._run_of(id_))
        }
        for id_ in order:
            node, outcome, parents = nodes[id_], self._run_of(id_), dag.parents[id_]
            if isinstance(node, Source):
                built_at = max(_loaded_at(outcome), builds.get(node.relation_name or "", ""))
            else:
                built_at = outcome.at if outcome else ""
            built_at = max(built_at, self._changed_unseen_at(node, built_at))
            is_read_through = node.materialized in _READ_THROUGH or node.resource_type in (
                "relation",
                "source",
            )
            read = parents if is_read_through else ()
            self._built_at[id_] = built_at
            self._rows_at[id_] = max([built_at, *(self._rows_at.get(parent, "") for parent in read)])
            self._code_at[id_] = max([self._changed_at(id_), *(self._code_at.get(p, "") for p in parents)])

    def of_test(self, test: GraphNode, outcome: Outcome, subjects: list[str]) -> str:
        """Why the result may no longer hold, or nothing. It names no node, since that could be withheld."""
        if outcome.status == "skipped":
            return ""
        if outcome.edited:
            return "the test has changed since"
        if isinstance(test, Node):  # a unit test reads no table
            if any(self._built_at.get(id_, "") > outcome.at for id_ in subjects):
                return "the table has been rebuilt or changed since"
            if any(self._rows_at.get(id_, "") > outcome.at for id_ in test.depends_on.nodes):
                return "rows that the test reads have changed since"
        return "the latest run skipped the test" if outcome.skipped_at else ""

    def flips(self, test: GraphNode) -> tuple[int, int]:
        """How often a test's result changed, and in how many runs, since it or anything upstream was edited."""
        trend = self._artifacts.trends.get(test.unique_id)
        if trend is None or len(trend.streaks) < 2:
            return 0, 0
        since = max([trend.changed_at, *(self._code_at.get(id_, "") for id_ in test.depends_on.nodes)])
        streaks = [streak for streak in trend.streaks if streak.until >= since]
        return max(len(streaks) - 1, 0), sum(streak.runs for streak in streaks)

    def _changed_unseen_at(self, node: GraphNode, built_at: str) -> str:
        """When a table was found gone, or with other rows, though no build had touched it."""
        artifacts = self._views.of(node.unique_id)
        if node.unique_id in self._missing and has_relation(node):
            return in_utc(artifacts.catalog.metadata.generated_at)
        trend = artifacts.trends.get(node.unique_id)
        counts = [each for each in trend.counts if each.at >= built_at] if trend else []
        tolerance = 1 if artifacts.manifest.metadata.adapter_type in _EXACT_COUNTS else 2
        for after, before in pairwise(reversed(counts)):
            if max(before.rows, after.rows) > min(before.rows, after.rows) * tolerance:
                # The change came between the two counts. A source is usually loaded before it is tested.
                return before.at if isinstance(node, Source) and after.rows > before.rows else after.at
        return ""

    def _run_of(self, id_: str) -> Outcome | None:
        """A failed build counts, since it may have changed the table before it failed."""
        outcome = self._artifacts.outcomes.get(id_)
        return outcome if outcome and outcome.status != "skipped" else None

    def _changed_at(self, id_: str) -> str:
        trend = self._artifacts.trends.get(id_)
        return trend.changed_at if trend else ""


def freshness_has_expired(source: Source, check: Outcome, now: str) -> bool:
    """Whether a passed check is itself older than the source is allowed to be."""
    periods = (source.freshness.warn_after, source.freshness.error_after) if source.freshness else ()
    try:
        age = datetime.fromisoformat(in_utc(now)) - datetime.fromisoformat(check.at)
    except (TypeError, ValueError):
        return False
    return any(
        age.total_seconds() / PERIOD_SECONDS[each.period] > each.count
        for each in periods
        if each and each.count and each.period and each.period in PERIOD_SECONDS
    )


def _loaded_at(check: Outcome | None) -> str:
    """A time after the check itself is in another zone or mistaken, and tells nothing."""
    loaded_at = in_utc(check.max_loaded_at or "") if check else ""
    return loaded_at if check and loaded_at <= check.at else ""
