"""`manifest.json`: everything that a project declares."""

import hashlib
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import UNSET, UnsetType, field

from catalog.artifacts.metadata import Metadata, Record
from catalog.artifacts.nodes import (
    Constraint,
    DocsBlock,
    Exposure,
    GraphNode,
    Group,
    Macro,
    Metric,
    Node,
    SavedQuery,
    SemanticModel,
    Source,
    UnitTest,
)
from catalog.artifacts.projects.records import Projects

GRAPH_SECTIONS = (
    "nodes", "sources", "exposures", "metrics", "semantic_models", "saved_queries", "unit_tests", "functions",
)  # fmt: skip
_NO_PROJECTS = Projects()


class ManifestMetadata(Metadata, kw_only=True):
    project_name: str | None = None
    project_id: str | None = None
    adapter_type: str | None = None
    send_anonymous_usage_stats: bool | None = False
    quoting: dict[str, bool | None] | None = None
    projects: Projects | UnsetType = UNSET  # only in memory, where several are merged


class Manifest(Record, kw_only=True):
    metadata: ManifestMetadata = field(default_factory=ManifestMetadata)
    nodes: dict[str, Node] = {}
    sources: dict[str, Source] = {}
    macros: dict[str, Macro] = {}
    docs: dict[str, DocsBlock] = {}
    exposures: dict[str, Exposure] = {}
    metrics: dict[str, Metric] = {}
    groups: dict[str, Group] = {}
    selectors: dict[str, Any] = {}
    disabled: dict[str, list[Any]] = {}  # graph nodes of any kind; only their ids matter once read
    saved_queries: dict[str, SavedQuery] = {}
    semantic_models: dict[str, SemanticModel] = {}
    unit_tests: dict[str, UnitTest] = {}
    functions: dict[str, Node] = {}

    @property
    def projects(self) -> Projects:
        """The projects that were merged into this manifest. Empty for a single project's."""
        return self.metadata.projects or _NO_PROJECTS

    def project_of(self, id_: str) -> str:
        """The name of the project that a node was merged from. Empty in a single project's manifest."""
        return self.projects.homes.get(id_, "")

    def root_of(self, id_: str) -> str | None:
        """The root package of the project that a node is from."""
        project = self.projects.each.get(self.project_of(id_))
        return project.package if project else self.metadata.project_name

    def adapter_of(self, id_: str) -> str | None:
        project = self.projects.each.get(self.project_of(id_))
        return project.adapter_type if project else self.metadata.adapter_type

    def warehouse_of(self, id_: str) -> str:
        """The warehouse of the project that a node was merged from. Empty in a single project's manifest."""
        project = self.projects.each.get(self.project_of(id_))
        return project.warehouse if project else ""

    def scope_of_vars(self, node: GraphNode) -> str:
        """Its key in `Provenance.vars`."""
        return ".".join(filter(None, (self.project_of(node.unique_id), node.package_name)))

    def graph_nodes(self) -> dict[str, GraphNode]:
        """Every member of the DAG, by id."""
        return {id_: node for section in GRAPH_SECTIONS for id_, node in getattr(self, section).items()}

    def published(self) -> dict[str, Any]:
        """The manifest in the shape of dbt's schema, with the maps that it derives from the nodes.

        A section of nodes is an iterator of its items, so that they needn't all be in memory twice.
        """
        document = msgspec.structs.asdict(self)
        for section in GRAPH_SECTIONS:
            document[section] = ((id_, published_node(node)) for id_, node in document[section].items())
        document["disabled"] = {id_: list(map(published_node, nodes)) for id_, nodes in self.disabled.items()}
        nodes = self.graph_nodes()
        children: dict[str, list[str]] = {id_: [] for id_ in nodes}
        members: dict[str, list[str]] = {group.name: [] for group in self.groups.values()}
        for id_, node in sorted(nodes.items()):
            for parent in node.depends_on.nodes:
                children.get(parent, []).append(id_)
            members.get(node.group or "", []).append(id_)
        parents = {id_: sorted(node.depends_on.nodes) for id_, node in nodes.items()}
        return document | {"parent_map": parents, "child_map": children, "group_map": members}


# Our records share fields across kinds of node, and dbt's schema refuses those that a kind lacks.
_ONLY_FOR = {
    "model": "access constraints version latest_version deprecation_date primary_key time_spine",
    "generic_test": "test_metadata column_name file_key_name attached_node",
    "seed": "root_path",
    "operation": "index",
    "function": "arguments returns",
    "no kind of dbt's": "other_form",
}
_NOT_FOR = {
    "seed": "language refs sources metrics functions compiled compiled_code compiled_path extra_ctes "
    "extra_ctes_injected contract",
    "source": "group refs sources metrics depends_on",
    "exposure": "group",
    "semantic_model": "tags meta sources metrics",
    "saved_query": "meta sources metrics",
    "unit_test": "tags meta group unrendered_config refs sources metrics",
}
_omitted: dict[str, list[str]] = {}


def published_node(node: GraphNode) -> dict[str, Any]:
    """A node with just the fields that dbt gives its kind."""
    kind = "generic_test" if getattr(node, "test_metadata", None) else node.resource_type
    if kind not in _omitted:
        others = [fields for owner, fields in _ONLY_FOR.items() if owner != kind and isinstance(node, Node)]
        _omitted[kind] = " ".join([_NOT_FOR.get(kind, ""), *others]).split()
    fields = msgspec.structs.asdict(node)
    for name in _omitted[kind]:
        del fields[name]
    if kind in ("semantic_model", "saved_query"):
        fields["description"] = node.description or None
    if kind == "seed":
        fields["depends_on"] = {"macros": node.depends_on.macros}
    if kind == "model" and isinstance(node, Node) and node.contract.enforced:
        fields["contract"] = msgspec.structs.replace(node.contract, checksum=_contract_checksum(node))
    return fields


def _contract_checksum(model: Node) -> str:
    """A hash of the same text as dbt's. Otherwise dbt would take the contract in our manifest for changed."""

    def spelt(level: str, constraints: Sequence[Constraint]) -> str:
        each_spelt = []
        for constraint in constraints:
            values = {name: repr(value) for name, value in msgspec.structs.asdict(constraint).items()}
            values["type"] = f"<ConstraintType.{constraint.type}: '{constraint.type}'>"
            each_spelt.append(f"{level}LevelConstraint({', '.join(map('='.join, values.items()))})")
        return f"[{', '.join(each_spelt)}]"

    columns = sorted(model.columns.values(), key=lambda column: column.name)
    text = "".join(f"|{each.name}{each.data_type}{spelt('Column', each.constraints)}" for each in columns)
    if model.materialized in ("table", "incremental"):
        text += f"{model.materialized}{spelt('Model', model.constraints)}"
    return hashlib.sha256(text.encode()).hexdigest()
