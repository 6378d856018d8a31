"""Every table that a project knows, with its columns from the catalog, else its SQL or CSV header, else its YAML."""

import copy
import re
from itertools import zip_longest

from msgspec.structs import replace

from catalog.artifacts.catalog import CatalogTable
from catalog.artifacts.nodes import GraphNode, Node, Tabular
from catalog.artifacts.projects.records import Project
from catalog.artifacts.provenance import NodeReads, provenance_of
from catalog.artifacts.reader import Artifacts
from catalog.lineage.dialects.adapters import dialect_of
from catalog.lineage.jobs import Outcome, Relation, TypedNames, best_matches
from catalog.lineage.overrides import Overrides
from catalog.table_names import TableName

_NO_READS = NodeReads()


class Relations:
    def __init__(self, artifacts: Artifacts) -> None:
        manifest, catalog = artifacts.manifest, artifacts.catalog
        self.adapter_type = manifest.metadata.adapter_type
        self.dialect = dialect_of(self.adapter_type)
        self.manifest = manifest
        self.provenance = provenance_of(manifest)
        self._is_offline = artifacts.warehouse.offline
        self._project: Project | None = None
        self._overrides = Overrides(manifest, self.provenance)
        tables: dict[str, Tabular] = {id_: n for id_, n in manifest.nodes.items() if n.is_refable}
        tables |= manifest.sources
        self._has_project_hooks = any(node.resource_type == "operation" for node in manifest.nodes.values())
        self._known: dict[str, Relation] = {}
        self._built = {id_ for id_ in tables if (table := catalog.table(id_)) and table.columns}
        self._by_name: dict[str, list[Relation]] = {}
        self._views: dict[str, Relations] = {}
        self._views.update({name: self._view(project) for name, project in manifest.projects.each.items()})
        for id_, node in tables.items():
            self._known[id_] = self.seen_from(id_)._relation(node, catalog.table(id_))
        for id_, facts in artifacts.warehouse.relations.items():
            if facts.header and id_ in self._known:
                names = map(self.seen_from(id_)._spelling, facts.header)
                columns = list(zip_longest(names, facts.header_types, fillvalue=""))
                self._known[id_] = replace(self._known[id_], columns=columns, has_all_columns=True)
        for id_, table in (catalog.nodes | catalog.sources).items():
            if id_.startswith("relation."):
                at = table.metadata
                self._known[id_] = Relation(id_, at.database, at.schema, at.name, _built(table), True)
        self._give_sources_their_seeds_columns()
        for relation in self._known.values():
            if not relation.is_cte:
                undeclared = replace(relation, is_declared=False)
                self._by_name.setdefault(relation.name.lower(), []).append(undeclared)

    def _view(self, project: Project) -> "Relations":
        view = copy.copy(self)  # so all of them learn together
        view.adapter_type, view.dialect = project.adapter_type, dialect_of(project.adapter_type)
        view.provenance = self.provenance if project.has_provenance else None
        view._project, view._is_offline = project, project.is_offline
        return view

    def seen_from(self, id_: str) -> "Relations":
        """Among several projects: in the dialect of this node's, and under the names that its SQL has for them."""
        return self._views.get(self.manifest.project_of(id_), self)

    def _give_sources_their_seeds_columns(self) -> None:
        """A source may just point at a seed, as in packages' own tests."""
        seeds = {
            r.place: r for id_, r in self._known.items() if id_.startswith("seed.") and r.has_all_columns
        }
        for id_ in self.manifest.sources.keys() - self._built if seeds else ():
            source = self._known[id_]
            if seed := seeds.get(source.place):
                self._known[id_] = replace(source, columns=seed.columns, has_all_columns=True)

    def reads_of(self, id_: str) -> NodeReads:
        return (self.provenance and self.provenance.reads.get(id_)) or _NO_READS

    def note_compiled(self, id_: str, reads: NodeReads, table: CatalogTable | None) -> None:
        """For a node that was compiled after this was made: what it read, and its table if that is known by now."""
        if self.provenance:
            self.provenance.reads[id_] = reads
        if table and table.columns and id_ in self._known and id_ not in self._built:
            self._known[id_] = replace(self._known[id_], columns=_built(table), has_all_columns=True)

    def get(self, id_: str) -> Relation | None:
        relation = self._known.get(id_)
        if relation and self._project and (place := self._project.places.get(id_)):
            database, schema, name = (part and part.strip('"`') for part in place)
            return replace(relation, database=database, schema=schema, name=name or "")
        return relation

    def tables(self) -> list[Relation]:
        return [relation for relation in self._known.values() if not relation.is_cte]

    def own(self, node: Node) -> Relation:
        """The node's own table as last built. It isn't a declared parent, so its schema must match too."""
        id_ = node.unique_id
        if id_ not in self._known or node.is_ephemeral:
            return Relation(id_, node.database, node.schema, "", is_declared=False)
        if id_ not in self._built:
            return replace(self._known[id_], columns=[], has_all_columns=False, is_declared=False)
        return replace(self._known[id_], is_declared=False)

    def declared(self, node: GraphNode) -> list[Relation]:
        """Its parents, and the ephemeral models behind them, whose SQL is injected too."""
        found = list(filter(None, map(self.get, dict.fromkeys(node.depends_on.nodes))))
        seen = {relation.node for relation in found}
        for relation in found:
            if not relation.is_cte:
                continue
            for id_ in self.manifest.nodes[relation.node].depends_on.nodes:
                if id_ not in seen and id_ in self._known and self._known[id_].is_cte:
                    seen.add(id_)
                    found.append(self._known[id_])
        if not isinstance(node, Node):
            return found
        injected = {cte.id: cte.sql for cte in node.extra_ctes}
        found = [_as_injected(r, injected[r.node]) if r.node in injected else r for r in found]
        return self._overrides.applied(node, found)

    def is_unbuilt(self, id_: str) -> bool:
        """Whether it should be a table or a view, but the catalog doesn't have it."""
        relation = self._known.get(id_)
        return relation is not None and not (
            relation.is_cte or relation.sql or relation.is_function or id_ in self._built
        )

    def meant_by(self, node: Node, names: list[TableName]) -> list[str]:
        """The nodes that these names mean in that node's template."""
        declared, own = self.declared(node) if names else [], self.own(node)
        candidates = [relation for relation in declared if not relation.is_cte]
        found = (
            best_matches(name, candidates + self._by_name.get(name[-1].lower(), []), own) for name in names
        )
        return [relation.node for each in found for relation in each]

    def named(self, names: list[TableName], home: Relation) -> list[str]:
        """The nodes that the SQL names without declaring them."""
        return list(dict.fromkeys(relation.node for name in names for relation in self._matches(name, home)))

    def _matches(self, name: TableName, home: Relation) -> list[Relation]:
        """Among several projects, one's own come first. Another's count only if no third has the name too."""
        candidates = self._by_name.get(name[-1].lower(), [])
        if self._project is None:
            return best_matches(name, candidates, home)
        found: dict[str, list[Relation]] = {}
        for relation in candidates:
            project = self.manifest.projects.each[self.manifest.project_of(relation.node)]
            if project.warehouse == self._project.warehouse and best_matches(name, [relation], home):
                found.setdefault(project.name, []).append(relation)
        builders = [each for each in found.values() if not all(r.node.startswith("source.") for r in each)]
        others = builders or list(found.values())
        return best_matches(
            name, found.get(self._project.name) or (others[0] if len(others) == 1 else []), home
        )

    def learn(self, id_: str, outcome: Outcome) -> None:
        """Give children the columns that this model's SQL selects, unless the catalog's are as good."""
        relation = self._known.get(id_)
        if relation is None or not outcome.columns:
            return
        if id_ in self._built and not outcome.lineage.drift and not outcome.types:
            return
        known = dict(relation.columns)
        columns = [
            (name, type_ if name in outcome.types else known.get(name) or type_)
            for name, type_ in outcome.columns
        ]
        if drift := outcome.lineage.drift:
            leftover = [] if self._is_offline else [(name, known[name]) for name in drift.no_longer_selected]
            self._known[id_] = replace(relation, columns=columns, leftover=leftover)
        elif outcome.has_all_columns:
            self._known[id_] = replace(relation, columns=columns, has_all_columns=True)
        elif not relation.has_all_columns:
            self._known[id_] = replace(relation, columns=list((known | dict(columns)).items()))

    def _is_keyless(self, node: Tabular) -> bool:
        """Whether it surely has no primary key. A contract, a post-hook or a project's hook may add one."""
        if not isinstance(node, Node):
            return False
        if node.materialized in ("view", "ephemeral", "materialized_view"):
            return True
        if node.contract.enforced or node.config.get("post-hook"):
            return False
        is_kept = node.materialized in ("seed", "incremental", "snapshot")
        return node.materialized == "table" or (is_kept and not self._has_project_hooks)

    def _spelling(self, written: str) -> str:
        quote = written[:1]
        if quote not in ('"', "`"):
            return self.dialect.spelling(written, quoted=False)
        return self.dialect.spelling(written[1:-1].replace(quote * 2, quote), quoted=True)

    def _relation(self, node: Tabular, table: CatalogTable | None) -> Relation:
        # A source's properties may quote a name themselves.
        written = (node.database, node.schema, node.table_name)
        database, schema, name = (part and part.strip('"`') for part in written)
        if not database and schema and "." in schema:  # on Spark, a schema may name its catalog
            database, _, schema = schema.rpartition(".")
        relation = Relation(node.unique_id, database, schema, name or "")
        if node.relation_name and ("(" in node.relation_name or node.relation_name.startswith("'")):
            relation.sql = node.relation_name
        if isinstance(node, Node) and node.is_ephemeral:
            relation.name, relation.is_cte = f"__dbt__cte__{node.table_name}", True
        relation.is_function = isinstance(node, Node) and node.is_table_function
        relation.is_keyless = self.dialect.grouping_by_key and self._is_keyless(node)
        if table and table.columns:
            relation.columns, relation.has_all_columns = _built(table), True
            if table.metadata.name.lower() == relation.name.lower():
                relation.name = table.metadata.name
        else:
            # YAML often lists only the documented columns. Only an enforced contract guarantees all of them.
            spelling = self.dialect.spelling
            listed = [
                (spelling(c.name.strip('"`'), bool(c.quote) or c.name.startswith('"')), c.data_type or "")
                for c in node.columns.values()
            ]
            relation.columns = _top_level(listed)
            relation.has_all_columns = isinstance(node, Node) and node.contract.enforced and bool(listed)
        return relation


def _built(table: CatalogTable) -> TypedNames:
    ordered = sorted(table.columns.items(), key=lambda item: item[1].index)
    return _top_level([(column.name or name, column.type) for name, column in ordered])


def _top_level(columns: TypedNames) -> TypedNames:
    """BigQuery's adapter also lists each field of a struct, as `column.field`."""
    names = {name for name, _ in columns}
    return [column for column in columns if "." not in column[0] or column[0].partition(".")[0] not in names]


def _as_injected(relation: Relation, cte: str) -> Relation:
    """Adapters and versions differ in how they name the CTE."""
    name = re.match(r'\s*["`]?([^\s"`]+)', cte or "")
    return replace(relation, name=name[1]) if name else relation
