"""Sources: the tables that a project reads but doesn't build."""

from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec
from msgspec import UNSET

from catalog.artifacts.nodes import PERIOD_SECONDS, Freshness, Source
from catalog.errors import CatalogError
from catalog.project.config.layers import as_list
from catalog.project.resources.generic_tests import Subject, parse_tests
from catalog.project.resources.parser import Parsed, Parser, columns_of
from catalog.project.resources.properties import Loaded, Located, SourceProperties, TableProperties

L = TypeVar("L", bound=Loaded)

_LOAD_TIME_KEYS = ("loaded_at_field", "loaded_at_query")
_NO_PERIOD = {"count": None, "period": None}
_NO_THRESHOLDS: dict[str, Any] = {"warn_after": _NO_PERIOD, "error_after": _NO_PERIOD, "filter": None}


def parse_sources(parser: Parser) -> list[Parsed]:
    """They are cached together, since one file may override another's."""
    files = [file.key for file in parser.property_files if "sources" in file.sections]
    return parser.cached_nodes(parser.memo.key("sources", files), lambda: _sources_and_tests(parser))


def _sources_and_tests(parser: Parser) -> Iterator[Parsed]:
    entries = list(parser.entries("sources", SourceProperties))
    overrides = {(e.value.overrides, e.value.name): e.value for e in entries if e.value.overrides}
    for entry in (entry for entry in entries if not entry.value.overrides):
        override = overrides.get((entry.file.package.name, entry.value.name))
        tables = {table.name: table for table in override.tables} if override else {}
        group = _overridden(entry.value, override)
        for index, written in enumerate(entry.value.tables):
            with parser.collecting(entry, "tables", index):
                table = _overridden(written, tables.get(written.name))
                source = _source(parser, entry, group, table)
                yield Parsed(source, entry)
                subject = Subject.of_source(source, as_list(group.tags) + as_list(table.tags))
                yield from parse_tests(parser, entry, subject, table, table.columns, ("tables", index))


def _overridden(entry: L, override: L | None) -> L:
    if override is None:
        return entry
    return msgspec.structs.replace(entry, **{k: v for k, v in msgspec.structs.asdict(override).items() if v})


def _source(
    parser: Parser, entry: Located[SourceProperties], group: SourceProperties, table: TableProperties
) -> Source:
    file = entry.file
    source = Source(
        name=table.name,
        resource_type="source",
        package_name=file.package.name,
        path=file.original_path,
        original_file_path=file.original_path,
        unique_id=f"source.{file.package.name}.{group.name}.{table.name}",
        fqn=file.fqn(group.name, table.name),
        description=table.description,
        database=group.database or parser.shared.warehouse.credentials.database,
        schema=group.schema or group.name,
        identifier=table.identifier or table.name,
        columns=columns_of(table.columns),
        source_name=group.name,
        source_description=group.description,
        source_meta=group.meta | (group.config.get("meta") or {}),
        loader=group.loader,
        quoting=dict.fromkeys(("database", "schema", "identifier", "column")) | group.quoting | table.quoting,
        external=table.external,
    )
    own = group.config | table.config | _load_time_settings(group, table)
    own["meta"] = source.source_meta | table.meta | (table.config.get("meta") or {})
    own["tags"] = sorted(
        {tag for each in (group, table) for tag in as_list(each.tags) + as_list(each.config.get("tags"))}
    )
    if own.get("freshness"):  # as dbt records it, for its `state:modified`
        own["freshness"] = _NO_THRESHOLDS | own["freshness"]
    parser.configure(source, own)
    source.unrendered_config = dict.fromkeys(_LOAD_TIME_KEYS) | source.unrendered_config  # as dbt records it
    config = source.config
    if config["freshness"] is not None or "freshness" not in source.unrendered_config:
        config["freshness"] = _NO_THRESHOLDS | (config["freshness"] or {})
    source.freshness = _freshness(config["freshness"])
    source.loaded_at_field, source.loaded_at_query = config["loaded_at_field"], config["loaded_at_query"]
    # dbt lists a source with the project's quoting, though SQL names it without.
    warehouse = parser.shared.warehouse
    quoting = warehouse.names.quoting.updated(source.quoting)
    listed = warehouse.names.relation_for(source).incorporate(quote_policy=quoting)
    source.relation_name = listed.render()
    return source


def _load_time_settings(*levels: Loaded) -> dict[str, Any]:
    """Each setting may stand beside `config` or inside it, and the table's beat the source's."""
    settings: dict[str, Any] = {}
    for level in levels:
        beside = {key: getattr(level, key) for key in ("freshness", "loaded_at_field", "loaded_at_query")}
        for layer in (beside, level.config):
            ways = {key: layer.get(key, UNSET) for key in _LOAD_TIME_KEYS}
            if all(ways.values()):
                raise CatalogError("a source takes loaded_at_field or loaded_at_query, not both")
            if any(way is not UNSET for way in ways.values()):
                settings |= {key: way or None for key, way in ways.items()}
            if (freshness := layer.get("freshness", UNSET)) is not UNSET:
                inherited = settings.get("freshness") or {}
                settings["freshness"] = None if freshness is None else inherited | freshness
    return settings


def _freshness(thresholds: dict[str, Any] | None) -> Freshness | None:
    try:
        freshness: Freshness | None = msgspec.convert(thresholds, Freshness | None, strict=False)
    except msgspec.ValidationError as error:
        raise CatalogError(f"this freshness can't be read: {error}") from None
    for limit in (freshness.warn_after, freshness.error_after) if freshness else ():
        if limit and limit.count is not None and limit.period not in PERIOD_SECONDS:
            raise CatalogError(f"a freshness period is minute, hour or day, not '{limit.period}'")
    return freshness
