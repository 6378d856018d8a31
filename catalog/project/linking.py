"""Turning names into edges, and the checks that need the whole project."""

import re
from collections import defaultdict

from catalog.artifacts.nodes import GraphNode, Metric, Node, SemanticModel
from catalog.errors import CatalogError, did_you_mean
from catalog.graph.dag import Cycle, Dag
from catalog.project.index import Index, NotFound
from catalog.project.parser import Parser
from catalog.project.semantic import metric_inputs


def link(parser: Parser) -> Index:
    manifest = parser.manifest
    index, nodes = Index(manifest), manifest.graph_nodes()
    measures = {m.name: model for model in manifest.semantic_models.values() for m in model.measures}
    groups = {group.name for group in manifest.groups.values()}
    for node in nodes.values():
        try:
            if isinstance(node, Metric):
                _link_measures(node, measures)
            _link(parser, index, node)
            if node.group and node.group not in groups:
                raise CatalogError(f"there is no group '{node.group}'.{did_you_mean(node.group, groups)}")
        except CatalogError as error:
            parser.errors.append(_located(parser, node, error))
    try:
        order = Dag.of(nodes).order()
    except Cycle as cycle:
        parser.errors.append(cycle.at(parser.scope.shown_path(nodes[cycle.ids[0]])))
        order = []
    for metric in (manifest.metrics[id_] for id_ in order if id_ in manifest.metrics):
        for parent in filter(None, map(manifest.metrics.get, metric.depends_on.nodes)):
            known = metric.type_params["input_measures"]
            known += [measure for measure in parent.type_params["input_measures"] if measure not in known]
    _check_relations(parser)
    _infer_primary_keys(manifest.nodes)
    return index


def _link(parser: Parser, index: Index, node: GraphNode) -> None:
    package = node.package_name
    searches = [
        *((index.source, *names) for names in node.sources),
        *((index.ref, ref) for ref in node.refs),
        *((index.named, "metric", names) for names in node.metrics),
        *((index.named, "function", names) for names in getattr(node, "functions", ())),
    ]
    parents = dict.fromkeys(node.depends_on.nodes)
    for search, *arguments in searches:
        try:
            parent = search(*arguments, package)  # type: ignore[operator]
        except NotFound as error:
            if node.resource_type != "test":
                raise
            # A test goes with its subject; it stays in the manifest, as in dbt, but never runs.
            node.config["enabled"] = False
            if not error.disabled:
                parser.scope.warn(f"{_located(parser, node, error)} The test {node.name} is left out.")
            continue
        _check_access(parser, node, parent)
        parents[parent.unique_id] = None
        if isinstance(node, SemanticModel):
            place = {"alias": parent.alias, "schema_name": parent.schema, "database": parent.database}
            node.node_relation = place | {"relation_name": parent.relation_name}
    node.depends_on.nodes = list(parents)


def _link_measures(metric: Metric, measures: dict[str, SemanticModel]) -> None:
    inputs, metrics = metric_inputs(metric)
    metric.metrics, metric.type_params["input_measures"] = [[name] for name in metrics], inputs
    for name in (measure.get("name", "") for measure in inputs):
        if name not in measures:
            raise CatalogError(f"no semantic model has a measure '{name}'.{did_you_mean(name, measures)}")
        metric.depends_on.nodes.append(measures[name].unique_id)


def _check_access(parser: Parser, node: GraphNode, parent: GraphNode) -> None:
    if not isinstance(parent, Node) or parent.resource_type != "model" or parent.access == "public":
        return
    if parent.access == "private" and (not node.group or node.group != parent.group):
        raise CatalogError(f"the model '{parent.name}' is private to the group '{parent.group}'")
    if (
        node.package_name != parent.package_name
        and parser.packages[parent.package_name].settings.restrict_access
    ):
        raise CatalogError(
            f"the model '{parent.name}' isn't public, and {parent.package_name} restricts access"
        )


def _located(parser: Parser, node: GraphNode, error: CatalogError) -> CatalogError:
    entry = parser.declared_in.get(node.unique_id)
    if entry and entry.file.original_path == node.original_file_path:
        return entry.locate(error)
    code, name = getattr(node, "raw_code", ""), getattr(error, "name", "").rpartition(".")[2]
    mention = re.search(rf"""['"]{re.escape(name)}['"]""", code) if name else None
    first_line = parser.scope.line_offsets.get(node.unique_id, 0) + 1
    return error.at(
        parser.scope.shown_path(node), mention and first_line + code.count("\n", 0, mention.start())
    )


def _check_relations(parser: Parser) -> None:
    warehouse = parser.scope.warehouse
    owners: dict[object, Node] = {}
    for node in (node for node in parser.manifest.nodes.values() if node.is_refable):
        claims: dict[object, str] = {(node.package_name, node.name, node.version): f"the name '{node.name}'"}
        if not node.is_ephemeral:
            claims[warehouse.key(warehouse.relation_for(node)), "relation"] = (
                f"the relation {node.relation_name}"
            )
        for claim, what in claims.items():
            if (owner := owners.setdefault(claim, node)) is not node:
                message = f"{what} also belongs to {parser.scope.shown_path(owner)}"
                parser.errors.append(CatalogError(message, parser.scope.shown_path(node)))
                break


def _infer_primary_keys(nodes: dict[str, Node]) -> None:
    """A declared key; else the columns tested as unique and not null; else those tested as unique."""
    tested: dict[tuple[str | None, str], set[str]] = defaultdict(set)
    for test in nodes.values():
        if test.test_metadata:
            arguments = test.test_metadata.kwargs
            columns = arguments.get("combination_of_columns") or [arguments.get("column_name")]
            name = test.test_metadata.name.removesuffix("_combination_of_columns")
            tested[test.attached_node, name].update(c for c in columns if isinstance(c, str))
    for id_, model in nodes.items():
        if model.resource_type == "model":
            declared = [name for c in model.constraints if c.type == "primary_key" for name in c.columns] or [
                name
                for name, column in model.columns.items()
                for c in column.constraints
                if c.type == "primary_key"
            ]
            unique = tested[id_, "unique"]
            model.primary_key = declared or sorted(unique & tested[id_, "not_null"] or unique)
