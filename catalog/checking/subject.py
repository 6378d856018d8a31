"""What is being checked, and what the rules need to know of it."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

from catalog.artifacts.lineage import Lineage, Problem
from catalog.artifacts.nodes import GraphNode, Node, Resource
from catalog.artifacts.reader import Artifacts
from catalog.checking.places import Files
from catalog.consumers.nodes import Fault
from catalog.graph.dag import Dag
from catalog.lineage.relations import Relations

# Those that run a model's SQL as it stands and make a table of just its columns.
_PLAIN_MATERIALIZATIONS = frozenset({
    "view", "table", "incremental", "ephemeral", "snapshot", "seed", "test", "materialized_view", "dynamic_table",
    "external",
})  # fmt: skip
_ALTERS_COLUMNS = re.compile(
    r"(?<![a-z])(?:add(?!\W*(?:primary|constraint|foreign|unique|index))|rename)(?![a-z])", re.IGNORECASE
)
_SELECTS_ALL = re.compile(r"(?:\bselect|\bdistinct|[,.])\s*\*", re.IGNORECASE)
_TYPED_NULL = re.compile(r"cast\s*\(\s*null\b|\bnull\s*::", re.IGNORECASE)
_QUOTED_NAME = re.compile(r"`([^`]+)`")


@dataclass(frozen=True)
class Subject:
    artifacts: Artifacts
    lineage: Lineage
    files: Files
    selected: Collection[str] | None = None  # None for every node
    undefined: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by id: see `Reads.undefined`
    traced_relations: Relations | None = None  # those that lineage used, which saves listing them again
    # Whether a consumer had that fault in the state.
    was_broken: Callable[[str, Fault], bool] = lambda _id, _fault: False

    @cached_property
    def nodes(self) -> dict[str, GraphNode]:
        """The selected ones."""
        nodes = self.artifacts.manifest.graph_nodes().items()
        return {id_: n for id_, n in nodes if n.enabled and (self.selected is None or id_ in self.selected)}

    @cached_property
    def relations(self) -> Relations:
        return self.traced_relations or Relations(self.artifacts)

    @cached_property
    def dag(self) -> Dag:
        return Dag.of(self.artifacts.manifest.graph_nodes())

    def is_own(self, resource: Resource) -> bool:
        """Whether the user can edit it: an installed package gets no warnings."""
        return resource.package_name == self.artifacts.manifest.metadata.project_name

    def known_columns(self, id_: str) -> Collection[str]:
        if (traced := self.lineage.nodes.get(id_)) and traced.status != "unavailable":
            return traced.columns
        relation = self.relations.get(id_)
        return dict(relation.columns) if relation else ()

    def knows_all_columns(self, id_: str) -> bool:
        """Never because a property file lists them: it may list only some."""
        if id_ in self.reshaped:
            return False
        if traced := self.lineage.nodes.get(id_):
            return traced.status != "unavailable" and all(each.fault == "sql" for each in traced.problems)
        relation = self.relations.get(id_)
        return relation is not None and relation.has_all_columns

    def lacks(self, id_: str, name: str) -> bool:
        """Whether the table certainly has no such column, in any letter case, and no error above explains that."""
        if not self.knows_all_columns(id_) or name in (columns := self.known_columns(id_)):
            return False
        struct = name.partition(".")[0]  # if the name is that of a field
        spellings = {each.strip('"`').lower() for each in (name, struct)}
        return spellings.isdisjoint(map(str.lower, columns)) and not self.follows_from_typo(id_, name)

    def follows_from_typo(self, id_: str, name: str) -> bool:
        """Whether `name` is missing only because of a typo that is itself reported, such as `select emial`."""
        culprits = self._typos.get(name.rpartition(".")[2].lower())
        return bool(culprits and culprits & ({id_} | self.dag.ancestors({id_})))

    @cached_property
    def _typos(self) -> dict[str, set[str]]:
        """By the name that was meant, the nodes whose output has a misspelling in its place."""
        found: dict[str, set[str]] = {}
        for id_, traced in self.lineage.nodes.items():
            for problem in (each for each in traced.problems if each.nearest):
                written = (named_in(problem) or "").rpartition(".")[2].lower()
                meant = (problem.nearest or "").rpartition(".")[2].lower()
                if written != meant and written in map(str.lower, traced.columns):
                    found.setdefault(meant, set()).add(id_)
        return found

    @cached_property
    def reshaped(self) -> set[str]:
        """The tables that may have columns which no SQL selects: a hook or a custom materialization adds them."""
        nodes = self.artifacts.manifest.nodes
        found = [id_ for id_, node in nodes.items() if node.is_refable and _may_add_columns(node)]
        for id_ in found:  # the list grows as `select *` passes such columns on
            children = (
                nodes[child] for child in self.dag.children[id_] if child in nodes and child not in found
            )
            found += [
                c.unique_id for c in children if c.is_refable and _SELECTS_ALL.search(c.compiled_code or "")
            ]
        return set(found)

    def declared_since(self, id_: str, name: str) -> bool:
        """Whether a source at or above the node lists the column, which the state's catalog may be too old to have."""
        wanted = name.rpartition(".")[2].strip('"`').lower()
        sources = filter(None, map(self.artifacts.manifest.sources.get, {id_} | self.dag.ancestors({id_})))
        return any(
            self.is_from_state(source.unique_id)
            and wanted in (column.strip('"`').lower() for column in source.columns)
            and wanted not in map(str.lower, self.known_columns(source.unique_id))
            for source in sources
        )

    def is_from_state(self, id_: str) -> bool:
        """Whether it is a source whose columns are those of an earlier catalog."""
        return self.artifacts.warehouse.offline and id_ in self.artifacts.catalog.sources

    def may_have_grown(self, id_: str) -> bool:
        """Whether it is such a source, or takes a `*` from one. It may have gained a column since the state."""
        tables = [id_]
        for table in tables:  # the list grows
            if self.is_from_state(table):
                return True
            if traced := self.lineage.nodes.get(table):
                named = {(ref.node, ref.column) for ref in traced.required}
                copied = (
                    ref for c in traced.columns.values() if c.kind == "passthrough" for ref in c.sources
                )
                starred = {ref.node for ref in copied if ref.node and (ref.node, ref.column) not in named}
                tables += starred.difference(tables)
        return False

    def has_rows_read(self, id_: str) -> bool:
        """Whether a build runs its query: creating a view doesn't, but a table or a test below the view does."""
        nodes = filter(None, map(self.artifacts.manifest.nodes.get, {id_} | self.dag.descendants({id_})))
        return any(
            node.enabled
            and node.resource_type != "analysis"
            and node.materialized not in ("view", "ephemeral")
            for node in nodes
        )

    def may_read_only_nulls(self, id_: str) -> bool:
        """Whether a typed NULL or a seed's empty column, which is loaded as integers, lies upstream."""
        nodes = filter(None, map(self.artifacts.manifest.nodes.get, {id_} | self.dag.ancestors({id_})))
        return any(_TYPED_NULL.search(n.compiled_code or "") or self._has_empty_column(n) for n in nodes)

    def _has_empty_column(self, node: Node) -> bool:
        if node.resource_type != "seed":
            return False
        delimiter = str(node.config.get("delimiter") or ",")
        rows = [line.split(delimiter) for line in self.files.text(self.files.path_of(node)).splitlines()[1:]]
        columns = zip_longest(*rows, fillvalue="")
        return not rows or any(
            all(cell.strip(' "').lower() in ("", "null") for cell in each) for each in columns
        )

    def own_nodes(self) -> Iterator[GraphNode]:
        return filter(self.is_own, self.nodes.values())


def is_plainly_materialized(node: GraphNode) -> bool:
    return node.materialized is None or node.materialized in _PLAIN_MATERIALIZATIONS


def _may_add_columns(node: Node) -> bool:
    if node.materialized == "external" and any(key.endswith("_read_options") for key in node.config):
        return True  # such as `filename`
    hooks = node.config.get("post-hook")
    return not is_plainly_materialized(node) or bool(hooks and _ALTERS_COLUMNS.search(str(hooks)))


def named_in(problem: Problem) -> str | None:
    """The name that a problem is about, which its reason quotes first."""
    found = _QUOTED_NAME.search(problem.reason)
    return found and found[1]
