"""Exposures and groups, and what the semantic layer's resources share with them."""

from collections.abc import Iterable, Iterator
from typing import Any

from catalog.artifacts.nodes import Exposure, GraphNode, Group, Node
from catalog.errors import CatalogError
from catalog.project.config.layers import as_list
from catalog.project.resources.first_render import ParseContext, first_render
from catalog.project.resources.parser import Parsed, Parser
from catalog.project.resources.properties import ExposureProperties, GroupProperties, Located


def identity(kind: str, entry: Located[Any], *names: str) -> dict[str, Any]:
    """The fields of a resource that a property file alone defines."""
    file, names = entry.file, (*names, entry.value.name)
    return {
        "name": entry.value.name,
        "resource_type": kind,
        "package_name": file.package.name,
        "path": file.path,
        "original_file_path": file.original_path,
        "unique_id": ".".join([kind, file.package.name, *names]),
        "description": entry.value.description,
    } | ({} if kind == "group" else {"fqn": file.fqn(*names)})


def read_edges(parser: Parser, node: GraphNode, calls: Iterable[str]) -> None:
    """Give a node the edges that bare calls, such as `ref('orders')`, name."""
    probe = Node(name=node.name, resource_type="operation", unique_id="", package_name=node.package_name)

    def template(context: ParseContext) -> None:
        for call in calls:
            if "(" not in call:
                raise CatalogError(f"'{call}' should be a call such as ref('{call}')")
            context.render(f"{{{{ {call} }}}}")

    rendering = first_render(parser.shared, probe, template)
    node.refs, node.sources, node.metrics = rendering.refs, rendering.sources, rendering.metrics


def parse_exposures(parser: Parser) -> Iterator[Parsed]:
    for entry in parser.entries("exposures", ExposureProperties):
        written = entry.value
        exposure = Exposure(
            **identity("exposure", entry),
            type=written.type,
            owner=written.owner,
            label=written.label,
            maturity=written.maturity,
            url=written.url,
        )
        with parser.collecting(entry):
            parser.configure(exposure, {"meta": written.meta}, written.config)
            if exposure.unrendered_config["meta"] is written.meta:  # dbt counts only one inside `config`
                del exposure.unrendered_config["meta"]
            exposure.tags = exposure.config["tags"] = sorted({*exposure.tags, *as_list(written.tags)})
            read_edges(parser, exposure, written.depends_on)
            yield Parsed(exposure, entry)


def parse_groups(parser: Parser) -> dict[str, Group]:
    groups: dict[str, Group] = {}
    for entry in parser.entries("groups", GroupProperties):
        written = entry.value
        group = Group(**identity("group", entry), owner=written.owner)
        group.description = written.description or None
        with parser.collecting(entry):
            fqn = entry.file.fqn(group.name)
            group.config, _ = parser.layers.resolve("group", entry.file.package, fqn, written.config)
            if groups.setdefault(group.unique_id, group) is not group:
                raise CatalogError(f"the group '{group.name}' is defined twice")
    return groups
