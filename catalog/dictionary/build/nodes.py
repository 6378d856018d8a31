"""A manifest's node or macro as an entry, before it has edges, columns or health."""

import re
import sys
from typing import Any

import msgspec

from catalog.artifacts.nodes import (
    DocumentedColumn,
    Exposure,
    GraphNode,
    Group,
    Macro,
    Node,
    Owner,
    Source,
    Tabular,
)
from catalog.artifacts.reader import Artifacts
from catalog.dictionary.build.definitions import elements_of, facts_of
from catalog.dictionary.build.layers import layer_of
from catalog.dictionary.entries import Details, Element, Entry

_COLOR = re.compile(r"#(?:[0-9a-fA-F]{3}){1,2}|[a-zA-Z]{3,20}")
# Shown elsewhere on a page, or dbt's default for every node.
_SHOWN_ELSEWHERE = (
    "enabled", "tags", "meta", "docs", "group", "contract", "access", "materialized", "freshness",
)  # fmt: skip
_DEFAULTS = {
    "on_schema_change": "ignore", "on_configuration_change": "apply", "lookback": 1, "delimiter": ",",
}  # fmt: skip


def describe_node(node: GraphNode, artifacts: Artifacts, groups: dict[str, Group]) -> Entry:
    id_, table = node.unique_id, artifacts.catalog.table(node.unique_id)
    meta = meta_of(node)
    layer, stage = layer_of(node, meta.get("layer"))
    group = node.group or node.config.get("group")
    entry = Entry(
        id=id_,
        kind=node.resource_type,
        name=_name(node),
        label=getattr(node, "label", None) or "",
        package=node.package_name,
        project=artifacts.manifest.project_of(id_),
        path=node.original_file_path.replace("\\", "/"),
        fqn=node.fqn,
        layer=layer,
        stage=stage,
        materialized=node.materialized if node.resource_type in ("model", "relation") else None,
        description=node.description.strip(),
        tags=tags_of(node),
        synonyms=strings(meta.get("synonyms")),
        owner=_owner(node, meta.get("owner"), groups.get(group or "")),
        group=group,
        details=Details(
            facts=facts_of(node, table),
            meta=storable(meta),
            config=storable(_set_by_author(node.config)),
            elements=elements_of(node),
            properties_file=getattr(node, "patch_path", None) or "",
            compile_error=artifacts.compile_errors.get(id_),
            read_error=found.error if (found := artifacts.warehouse.relations.get(id_)) else None,
        ),
    )
    if isinstance(node, Tabular) and node.relation_name:
        entry.database, entry.schema, entry.relation = node.database, node.schema, node.relation_name
    details = entry.details
    if trend := artifacts.trends.get(id_):
        details.builds, details.row_counts = trend.builds, trend.counts
    if isinstance(node, Source):
        details.source_description, details.loaded_at_field = (
            node.source_description.strip(),
            node.loaded_at_field,
        )
    if isinstance(node, Exposure):
        details.url, details.exposure_type = node.url, node.type
    if isinstance(node, Node) and node.resource_type == "model":
        details.access, details.has_contract = node.access, node.contract.enforced
    if isinstance(node, Node):
        _add_code_and_docs_config(entry, node)
        details.outside = artifacts.outside.get(id_, details.outside)
        if node.resource_type == "seed" and node.checksum.name == "sha256":
            details.checksum = node.checksum.checksum
    if table:
        entry.rows, entry.bytes = table.rows, table.bytes
        if not entry.description and table.metadata.comment:
            entry.description, entry.from_comment = table.metadata.comment, True
    if entry.hidden:
        entry.description = ""
    return entry


def describe_macro(macro: Macro) -> Entry:
    arguments = [Element("Arguments", a.name, a.type or "", "", a.description) for a in macro.arguments]
    return Entry(
        id=macro.unique_id,
        kind="macro",
        name=macro.name,
        package=macro.package_name,
        path=macro.original_file_path.replace("\\", "/"),
        layer="macros",
        stage="other",
        description=macro.description.strip() if macro.docs.show else "",
        hidden=not macro.docs.show,
        details=Details(
            meta=storable(macro.meta),
            source_code=macro.macro_sql,
            elements=arguments,
            properties_file=macro.patch_path or "",
        ),
    )


def is_hidden(node: Node) -> bool:
    return not (node.docs.show and (node.config.get("docs") or {}).get("show", True))


def tags_of(labelled: GraphNode | DocumentedColumn) -> list[str]:
    """dbt has them beside `config`, inside it, or both, depending on its version."""
    return list(dict.fromkeys([*labelled.tags, *strings(labelled.config.get("tags"))]))


def meta_of(labelled: GraphNode | DocumentedColumn) -> dict[str, Any]:
    return {**getattr(labelled, "source_meta", {}), **(labelled.config.get("meta") or {}), **labelled.meta}


def strings(value: object) -> list[str]:
    """A setting that may be one value or a list of them."""
    return [str(each) for each in (value if isinstance(value, list) else [value]) if each]


def storable(value: Any) -> Any:
    """As it comes back from the store: dates, and integers too large for msgpack and JavaScript, are text."""
    if type(value) in (str, bool, float) or value is None:
        return value
    if isinstance(value, dict):
        return {storable(key): storable(each) for key, each in value.items()}
    if isinstance(value, list | tuple | set):
        return list(map(storable, value))
    if type(value) is int and value.bit_length() > 63:
        return str(value)
    return msgspec.to_builtins(value, enc_hook=str)


def _name(node: GraphNode) -> str:
    if isinstance(node, Source):
        return f"{node.source_name}.{node.name}"
    version = node.version if isinstance(node, Node) else None
    return node.name if version is None else f"{node.name}.v{version}"


def _add_code_and_docs_config(entry: Entry, node: Node) -> None:
    configured = node.config.get("docs") or {}
    color = node.docs.node_color or configured.get("node_color")
    entry.hidden = is_hidden(node)
    entry.color = color if isinstance(color, str) and _COLOR.fullmatch(color) else None
    entry.sql = node.compiled_code or ""
    entry.details.source_code = node.raw_code
    # msgspec omits a default only if it is the same object, and a page is cached under its encoded entry.
    entry.details.language = sys.intern(node.language)


def _owner(node: GraphNode, declared: object, group: Group | None) -> str | None:
    if isinstance(node, Exposure):
        return owner_name(node.owner)
    return declared_owner(declared) or (owner_name(group.owner) if group else None)


def declared_owner(declared: object) -> str | None:
    """`meta.owner` is a name, a list of names, or a mapping with a name or an email."""
    if isinstance(declared, dict):
        declared = declared.get("name") or declared.get("email")
    return ", ".join(strings(declared)) or None


def owner_name(owner: Owner) -> str | None:
    return owner.name or ", ".join(strings(owner.email)) or None


def _set_by_author(config: dict[str, Any]) -> dict[str, Any]:
    return {
        key: value
        for key, value in config.items()
        if (value or value is False) and key not in _SHOWN_ELSEWHERE and _DEFAULTS.get(key) != value
    }
