"""Turning names into edges, and the checks that need the whole project."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from catalog import limits
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.nodes import GraphNode, Metric, Node, Ref, SemanticModel
from catalog.errors import CatalogError, ProjectErrors, did_you_mean
from catalog.graph.dag import Cycle, Dag
from catalog.project.links.clashes import clashes
from catalog.project.links.index import Index, NotFound
from catalog.project.links.upstream import Upstream
from catalog.project.resources.parser import Parser
from catalog.project.resources.properties import Located
from catalog.project.resources.semantic import metric_inputs


def link(
    parser: Parser, manifest: Manifest, declared_in: Mapping[str, Located[Any]], upstream: Upstream | None
) -> Index:
    own_first = parser.workspace.behaviours.require_ref_searches_node_package_before_root
    index, nodes = Index(manifest, own_package_first=own_first), manifest.graph_nodes()
    measures = {m.name: model for model in manifest.semantic_models.values() for m in model.measures}
    groups = {group.name for group in manifest.groups.values()}
    unread = _text_with_errors(parser)

    def report(node: GraphNode, error: CatalogError) -> None:
        """Skip an error about a node that failed to parse: each node that refers to it would report it as missing."""
        name = error.name.rpartition(".")[2] if isinstance(error, NotFound) else node.name
        if not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", unread):
            parser.errors.append(_located(parser, node, declared_in.get(node.unique_id), error))

    def find_model(ref: Ref, package: str) -> Node:
        if upstream is None or ref.package not in upstream.names:
            return index.ref(ref, package)
        model = upstream.model(ref)
        if manifest.nodes.setdefault(model.unique_id, model) is model:
            index.add_external(model)
        return model

    for node in nodes.values():
        for error in _link_measures(node, measures) if isinstance(node, Metric) else ():
            report(node, error)
        for error in _link(
            parser, index, find_model, node, declared_in.get(node.unique_id), warns=not unread
        ):
            report(node, error)
        if node.group and node.group not in groups:
            message = f"there is no group '{node.group}'.{did_you_mean(node.group, groups)}"
            report(node, NotFound(message, node.group, disabled=False))
    try:
        order = Dag.of(nodes).order()
    except Cycle as cycle:
        parser.errors.append(cycle.at(parser.shared.shown_path(nodes[cycle.ids[0]])))
        order = []
    for metric in (manifest.metrics[id_] for id_ in order if id_ in manifest.metrics):
        for parent in filter(None, map(manifest.metrics.get, metric.depends_on.nodes)):
            known = metric.type_params["input_measures"]
            known += [measure for measure in parent.type_params["input_measures"] if measure not in known]
    for node, error in clashes(parser, manifest):
        report(node, error)
    _infer_primary_keys(manifest.nodes)
    return index


def _text_with_errors(parser: Parser) -> str:
    """The names of the files that have errors, and the text of those that may define more than one thing."""
    parts = []
    for path in {error.path for error in ProjectErrors(parser.errors).errors if error.path}:
        parts.append(Path(path).stem)
        with suppress(CatalogError):
            text = limits.read_bytes(parser.workspace.root.folder / path, limits.PROJECT_FILE_BYTES, path)
            if path.lower().endswith((".yml", ".yaml")) or b"snapshot" in text:
                parts.append(text.decode(errors="replace"))
    return "\n".join(parts)


def _link(
    parser: Parser,
    index: Index,
    find_model: Callable[[Ref, str], Node],
    node: GraphNode,
    entry: Located[Any] | None,
    *,
    warns: bool,
) -> Iterator[CatalogError]:
    package = node.package_name
    searches: list[Callable[[str], GraphNode]] = []
    for names in node.sources:
        searches.append(partial(index.source, *names))
    for ref in node.refs:
        searches.append(partial(find_model, ref))
    for names in node.metrics:
        searches.append(partial(index.named, "metric", names))
    for names in getattr(node, "functions", ()):
        searches.append(partial(index.named, "function", names))
    parents = dict.fromkeys(node.depends_on.nodes)
    for search in searches:
        try:
            parent = search(package)
            _check_access(parser, node, parent)
        except CatalogError as error:
            if node.resource_type != "test" or not isinstance(error, NotFound):
                yield error
                continue
            # A test whose subject is missing or disabled stays in the manifest, as in dbt, but never runs.
            node.config["enabled"] = False
            if warns and not error.disabled:
                error.message += f" The test {node.name} is left out."
                parser.warn(_located(parser, node, entry, error), "NodeNotFoundOrDisabled")
            continue
        parents[parent.unique_id] = None
        if isinstance(node, SemanticModel) and isinstance(parent, Node):
            place = {"alias": parent.alias, "schema_name": parent.schema, "database": parent.database}
            node.node_relation = place | {"relation_name": parent.relation_name}
    node.depends_on.nodes = list(parents)


def _link_measures(metric: Metric, measures: dict[str, SemanticModel]) -> Iterator[CatalogError]:
    inputs, metrics = metric_inputs(metric)
    metric.metrics, metric.type_params["input_measures"] = [[name] for name in metrics], inputs
    for name in (measure.get("name", "") for measure in inputs):
        if name in measures:
            metric.depends_on.nodes.append(measures[name].unique_id)
        else:
            message = f"no semantic model has a measure '{name}'.{did_you_mean(name, measures)}"
            yield NotFound(message, name, disabled=False)


def _check_access(parser: Parser, node: GraphNode, parent: GraphNode) -> None:
    if not isinstance(parent, Node) or parent.resource_type != "model" or parent.access == "public":
        return
    if parent.access == "private" and (not node.group or node.group != parent.group):
        raise CatalogError(f"the model '{parent.name}' is private to the group '{parent.group}'")
    is_foreign = node.package_name != parent.package_name
    if is_foreign and parser.packages[parent.package_name].settings.restrict_access:
        raise CatalogError(
            f"the model '{parent.name}' isn't public, and {parent.package_name} restricts access"
        )


def _located(
    parser: Parser, node: GraphNode, entry: Located[Any] | None, error: CatalogError
) -> CatalogError:
    if entry and entry.file.original_path == node.original_file_path:
        return entry.locate(error)
    name = getattr(error, "name", "").rpartition(".")[2]
    line = parser.line_of(node, rf"""['"]{re.escape(name)}['"]""") if name else None
    if entry and name and not line and name in entry.yaml.text:  # its group, or a hook's `ref`
        return entry.locate(error)
    return error.at(parser.shared.shown_path(node), line)


def _infer_primary_keys(nodes: dict[str, Node]) -> None:
    """A declared key; else the columns tested as unique and not null; else those tested as unique."""
    tested: dict[tuple[str | None, str], set[str]] = defaultdict(set)
    for test in nodes.values():
        if test.test_metadata:
            arguments = test.test_metadata.kwargs
            combined = arguments.get("combination_of_columns")
            columns = combined if isinstance(combined, list) else [arguments.get("column_name")]
            name = test.test_metadata.name.removesuffix("_combination_of_columns")
            tested[test.attached_node, name].update(c for c in columns if isinstance(c, str))
    for id_, model in nodes.items():
        if model.resource_type == "model" and not model.is_external:
            of_model = [name for c in model.constraints if c.type == "primary_key" for name in c.columns]
            documented = model.columns.items()
            of_columns = [
                name for name, col in documented for c in col.constraints if c.type == "primary_key"
            ]
            unique = tested[id_, "unique"]
            model.primary_key = of_model or of_columns or sorted(unique & tested[id_, "not_null"] or unique)
