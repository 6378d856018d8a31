"""Models, seeds, snapshots, analyses, singular tests, functions and hooks."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from catalog.artifacts.nodes import GraphNode, Node, Version
from catalog.errors import CatalogError, did_you_mean
from catalog.graph.methods import version_order
from catalog.masking.taint import tainted_like
from catalog.project.config.values import BadSetting
from catalog.project.resources.drafts import find_drafts, yaml_snapshot
from catalog.project.resources.first_render import ParseContext
from catalog.project.resources.generic_tests import Subject, parse_tests
from catalog.project.resources.parser import Parsed, Parser, columns_of
from catalog.project.resources.properties import (
    ColumnChoice,
    ColumnProperties,
    Located,
    NodeProperties,
    PropertyFile,
    VersionProperties,
)
from catalog.project.resources.python_models import read_python_model
from catalog.templating.shapes import Shape, parts_of

_SECTIONS = {
    "models": "model",
    "seeds": "seed",
    "snapshots": "snapshot",
    "analyses": "analysis",
    "data_tests": "test",
    "functions": "function",
}


class _Heading(Struct, array_like=True, gc=False):
    """Enough of an entry, or of one version in it, to match it to its file without reading the rest."""

    index: int  # in its section
    position: int  # among its versions
    file_names: list[str]
    is_enabled: bool  # by its own config
    has_relation: bool


_HEADINGS = list[_Heading]


class _Description(NamedTuple):
    """What a property file says of one node."""

    file: PropertyFile
    section: str
    heading: _Heading

    @property
    def key(self) -> object:
        return self.file.key, self.section, self.heading.index, self.heading.position

    @property
    def place(self) -> Located[None]:
        return Located(None, self.file.file, self.file.yaml, (self.section, self.heading.index))

    def read(self) -> tuple[Located[NodeProperties], Version | None]:
        entries = self.file.entries(self.section, NodeProperties)
        # Those with errors are missing, so an index in the file isn't one in this list.
        whole = entries[bisect_left(entries, self.heading.index, key=lambda entry: int(entry.keys[1]))]
        entry, version, _ = next(islice(_versions(whole), self.heading.position, None))
        return entry, version


def parse_nodes(parser: Parser) -> Iterator[Parsed]:
    """Properties are matched to files first, so that each node is rendered and configured once."""
    drafts = [node for package in parser.workspace.packages for node in find_drafts(parser, package)]
    descriptions = list(_descriptions(parser))
    drafts += [
        yaml_snapshot(parser, each.read()[0])
        for each in descriptions
        if each.section == "snapshots" and each.heading.has_relation
    ]
    by_name: dict[tuple[str, str], list[Node]] = defaultdict(list)
    for node in drafts:
        by_name[node.resource_type, node.name].append(node)

    described: dict[int, _Description] = {}
    subjects: list[tuple[_Description, list[Node]]] = []
    for each in descriptions:
        try:
            nodes = _described_nodes(parser, by_name, each)
            for node in nodes:
                if (earlier := described.setdefault(id(node), each)) is not each:
                    other = earlier.file.file.shown
                    raise CatalogError(f"the {node.resource_type} '{node.name}' is also described in {other}")
            subjects.append((each, nodes))
        except CatalogError as error:
            parser.errors.append(each.place.locate(error))

    keys = [parser.memo.key("node", node, (own := described.get(id(node))) and own.key) for node in drafts]
    new = (node for node, key in zip(drafts, keys, strict=True) if key not in parser.memo)
    _compile_ahead(parser, [node for node in new if node.language == "sql"])
    finished: dict[int, GraphNode] = {}
    for node, key in zip(drafts, keys, strict=True):
        for parsed in parser.cached_nodes(key, partial(_node, parser, node, described.get(id(node)))):
            finished[id(node)] = parsed.node
            yield parsed
    for each, nodes in subjects:
        found = [finished.get(id(node), node) for node in nodes]
        tested = next((node for node in found if node.enabled), found[0] if found else None)
        key = parser.memo.key("tests", each.key, tested and (tested.unique_id, tested.group))
        yield from parser.cached_nodes(key, partial(_tests, parser, each, tested))


def _compile_ahead(parser: Parser, nodes: list[Node]) -> None:
    """Compile the nodes' templates and macros in parallel. Hooks are left out: only a build calls their macros."""
    nodes = [node for node in nodes if node.resource_type != "operation"]
    macros = parser.shared.macros.reached_from((node.raw_code, node.package_name) for node in nodes)
    shapes = (part for node in nodes for part in parts_of(node.raw_code) if isinstance(part, Shape))
    parser.shared.code_cache.prepare([macro.source for macro in macros] + [shape.source for shape in shapes])


def _descriptions(parser: Parser) -> Iterator[_Description]:
    for section in _SECTIONS:
        for file in parser.property_files:
            if section in file.sections:
                key = parser.memo.key("headings", file.key, section)
                for heading in parser.cached(key, _HEADINGS, partial(_headings, parser, file, section)):
                    yield _Description(file, section, heading)


def _headings(parser: Parser, file: PropertyFile, section: str) -> list[_Heading]:
    headings = []
    for whole in file.entries(section, NodeProperties):
        with parser.collecting(whole):
            for position, (entry, _, names) in enumerate(_versions(whole)):
                is_enabled, has_relation = bool(entry.value.config.get("enabled")), bool(entry.value.relation)
                headings.append(_Heading(int(whole.keys[1]), position, names, is_enabled, has_relation))
    return headings


def _described_nodes(
    parser: Parser, by_name: dict[tuple[str, str], list[Node]], description: _Description
) -> list[Node]:
    """Several files may share a name, as long as just one is enabled."""
    kind, names = _SECTIONS[description.section], description.heading.file_names
    for name in names:
        if named := by_name.get((kind, name)):
            own = [node for node in named if node.package_name == description.file.file.package.name]
            if len(own) == len(named) or description.heading.is_enabled:
                return own or named[:1]
            # A project can switch a package's node off and supply its own, which gets the description.
            enabled = [node for node in (*own, *named) if parser.is_enabled_by_project(node)]
            return own if not enabled or enabled[0] in own else enabled[:1]
    hint = did_you_mean(names[0], (name for other, name in by_name if other == kind))
    parser.warn(description.place.error(f"no {kind} is named '{names[0]}'.{hint}"), "NoNodeForYamlKey")
    return []


def _node(parser: Parser, node: Node, description: _Description | None) -> Iterator[Parsed]:
    entry = None
    if description:
        entry, version = description.read()
        with parser.collecting(entry):
            _describe(node, entry, version)
    with parser.collecting(parser.shared.shown_path(node)):
        yield _parse(parser, node, entry)


def _tests(parser: Parser, description: _Description, tested: GraphNode | None) -> Iterator[Parsed]:
    entry, version = description.read()
    properties = entry.value
    subject = Subject.of_node(properties.name, description.section, version, tested, properties.quote_columns)
    return parse_tests(parser, entry, subject, properties, properties.columns)


def _versions(
    entry: Located[NodeProperties],
) -> Iterator[tuple[Located[NodeProperties], Version | None, list[str]]]:
    """The entry as it applies to each version of a model, with the names that the version's file may have."""
    model = entry.value
    if not model.versions:
        yield entry, None, [model.name]
        return
    numbers = [version.v for version in model.versions]
    latest = max(numbers, key=version_order) if model.latest_version is None else model.latest_version
    if version_order(latest) not in map(version_order, numbers):
        raise CatalogError(f"latest_version is {latest}, which isn't among the versions of '{model.name}'")
    for version in model.versions:
        tests = version.data_tests if version.tests is None else version.tests
        own = replace(
            model,
            latest_version=latest,
            description=version.description or model.description,
            access=version.access or model.access,
            config=_deeply_merged(model.config, version.config),
            constraints=version.constraints or model.constraints,
            deprecation_date=version.deprecation_date,
            columns=_version_columns(entry, version),
            tests=[],
            data_tests=model.tests + model.data_tests if tests is None else tests,
        )
        names = [version.defined_in or f"{model.name}_v{version.v}"]
        if version_order(version.v) == version_order(latest):
            names.append(model.name)
        yield Located(own, entry.file, entry.yaml, entry.keys), version.v, names


def _deeply_merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = base | changes
    for key in base.keys() & changes.keys():
        if isinstance(base[key], dict) and isinstance(changes[key], dict):
            merged[key] = _deeply_merged(base[key], changes[key])
        elif isinstance(base[key], list) and isinstance(changes[key], list):
            merged[key] = changes[key] + base[key]
    return merged


def _version_columns(entry: Located[NodeProperties], version: VersionProperties) -> list[ColumnProperties]:
    keys = (*entry.keys, "versions", entry.value.versions.index(version), "columns")
    choice = next((item for item in version.columns if "name" not in item), {})
    chosen = entry.yaml.convert(choice, ColumnChoice, *keys)
    included, excluded = chosen.include, chosen.exclude
    takes_all = included in ("all", "*")
    inherited = [
        c for c in entry.value.columns if (takes_all or c.name in included) and c.name not in excluded
    ]
    own = [item for item in version.columns if item is not choice]
    return inherited + entry.yaml.convert(own, list[ColumnProperties], *keys)


def _describe(node: Node, entry: Located[NodeProperties], version: Version | None) -> None:
    properties = entry.value
    node.patch_path, node.description = entry.file_id, properties.description
    node.columns = columns_of(properties.columns)
    node.constraints = properties.constraints
    node.arguments = [{"description": None, "default_value": None} | each for each in properties.arguments]
    node.returns = properties.returns and {"description": None} | properties.returns
    if properties.time_spine:
        node.time_spine = {"custom_granularities": []} | properties.time_spine
    if isinstance(deprecated := properties.deprecation_date, date | str):
        try:
            moment = datetime.fromisoformat(str(deprecated)).astimezone()
            node.deprecation_date = tainted_like(moment.isoformat(), deprecated)
        except ValueError:
            raise CatalogError(f"deprecation_date should be like 2030-01-31, not '{deprecated}'") from None
    if version is not None:
        node.name, node.version, node.latest_version = properties.name, version, properties.latest_version
        node.fqn[-1:] = [node.name, f"v{version}"]
        node.unique_id = f"model.{node.package_name}.{node.name}.v{version}"


def _parse(parser: Parser, node: Node, entry: Located[NodeProperties] | None) -> Parsed:
    is_python = (node.resource_type, node.language) == ("model", "python")
    own: dict[str, Any] = {"materialized": "table"} if is_python else {}
    if entry:
        properties = entry.value
        beside_config = {key: getattr(properties, key) for key in ("meta", "docs", "access", "group")}
        given = {key: value for key, value in beside_config.items() if value}
        own |= _deeply_merged(given, properties.config)

    def template(context: ParseContext) -> str:
        sql = context.render_own_code() if node.language == "sql" else ""
        if node.language == "python" and node.resource_type == "model":
            read_python_model(context, parser.shared.shown_path(node))
        of_columns = (c for column in node.columns.values() for c in column.constraints)
        for constraint in (*node.constraints, *of_columns):
            if constraint.to:  # a foreign key needs its target built first
                _render_foreign_key(context, constraint.to, entry)
        return sql

    try:
        parser.render(node, template, own)
    except BadSetting as error:
        spelling = error.key.replace("-", "[-_]")
        line = parser.line_of(node, rf"""\b{spelling}['"]?\s*[=:]""")
        if entry and not line and (keys := [key for key in own if re.fullmatch(spelling, str(key))]):
            raise entry.locate(error, "config", keys[0]) from None
        raise error.at(parser.shared.shown_path(node), line) from None
    node.depends_on.macros = parser.shared.macros.called_by(_templates(node), node.package_name)
    if node.resource_type == "function" and not node.returns:
        raise CatalogError(f"the function '{node.name}' needs `returns` in a property file")
    return Parsed(node, entry)


def _render_foreign_key(context: ParseContext, to: str, entry: Located[NodeProperties] | None) -> None:
    try:
        context.render(f"{{{{ {to} }}}}")
    except CatalogError as error:
        assert entry  # constraints come from nowhere else
        message = f"a constraint's `to` should be a ref() or a source(), not {to!r}: {error.message}"
        raise entry.error(message, *_keys_to(entry.value, to)) from None


def _keys_to(properties: NodeProperties, to: str) -> list[str | int]:
    """Where this `to` is written, unless it is under a version."""
    owners: list[tuple[list[str | int], NodeProperties | ColumnProperties]] = [([], properties)]
    owners += [(["columns", index], column) for index, column in enumerate(properties.columns)]
    for keys, owner in owners:
        for index, constraint in enumerate(owner.constraints):
            if constraint.to == to:
                return [*keys, "constraints", index, "to"]
    return []


def _templates(node: Node) -> str:
    hooks = (*node.config.get("pre-hook", ()), *node.config.get("post-hook", ()))
    return "\n".join([node.raw_code, *(hook["sql"] for hook in hooks)])
