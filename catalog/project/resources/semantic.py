"""Semantic models, metrics and saved queries. They are documented and linked, never queried."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from catalog.artifacts.nodes import Dimension, Entity, Measure, Metric, SavedQuery, SemanticModel
from catalog.project.config.layers import as_list
from catalog.project.resources.exposures import identity, read_edges
from catalog.project.resources.parser import Parsed, Parser
from catalog.project.resources.properties import Described, Located


class SemanticModelProperties(Described, kw_only=True):
    model: str
    label: str | None = None
    defaults: dict[str, Any] | None = None
    entities: list[Entity] = []
    dimensions: list[Dimension] = []
    measures: list[Measure] = []
    primary_entity: str | None = None


class _Window(Struct):
    count: int
    granularity: str


class _Input(Struct):
    name: str
    offset_window: str | _Window | None = None
    filter: str | list[str] | None = None


class _Parameters(Struct):
    """The shape of what a metric's parameters name. The rest are kept as they are written."""

    expr: str | None = None
    window: str | _Window | None = None
    measure: str | _Input | None = None
    base_measure: str | _Input | None = None
    conversion_measure: str | _Input | None = None
    numerator: str | _Input | None = None
    denominator: str | _Input | None = None
    metrics: str | list[str | _Input] = []
    conversion_type_params: "_Parameters | None" = None
    cumulative_type_params: "_Parameters | None" = None


class MetricProperties(Described, kw_only=True):
    type: str
    label: str = ""
    type_params: dict[str, Any] = {}
    filter: str | list[str] | None = None
    time_granularity: str | None = None


class SavedQueryProperties(Described, kw_only=True):
    query_params: dict[str, Any]
    label: str | None = None
    exports: list[Described] = []


# Packages read these fields from `graph` whether or not they are set.
_NO_PARAMETERS: dict[str, Any] = {
    "metrics": [],
    **dict.fromkeys(("measure", "numerator", "denominator", "expr", "window", "grain_to_date")),
    **dict.fromkeys(("conversion_type_params", "cumulative_type_params")),
}
_NO_MEASURE = {"filter": None, "alias": None, "join_to_timespine": False, "fill_nulls_with": None}
_NO_METRIC = dict.fromkeys(("filter", "alias", "offset_window", "offset_to_grain"))


def parse_semantic_layer(parser: Parser) -> Iterator[Parsed]:
    for entry in parser.entries("semantic_models", SemanticModelProperties):
        with parser.collecting(entry):
            yield from _semantic_model(parser, entry)
    for metric in parser.entries("metrics", MetricProperties):
        with parser.collecting(metric):
            yield from _metric(parser, metric)
    for query in parser.entries("saved_queries", SavedQueryProperties):
        with parser.collecting(query):
            yield from _saved_query(parser, query)


def _semantic_model(parser: Parser, entry: Located[SemanticModelProperties]) -> Iterator[Parsed]:
    written = entry.value
    copied = ("model", "label", "defaults", "entities", "dimensions", "measures", "primary_entity")
    fields = {key: getattr(written, key) for key in copied}
    model = SemanticModel(**identity("semantic_model", entry), **fields)
    parser.configure(model, written.config)
    for element in (*model.entities, *model.dimensions, *model.measures):
        element.config = {"meta": model.meta | ((element.config or {}).get("meta") or {})}
    read_edges(parser, model, [written.model])
    if model.sources or model.metrics:
        raise entry.error(f"a semantic model's `model` should be a ref(), not {written.model}", "model")
    yield Parsed(model, entry)
    for measure in (measure for measure in model.measures if measure.create_metric):
        implied = MetricProperties(
            name=measure.name,
            type="simple",
            label=measure.label or measure.name,
            description=measure.description or f"Metric created from measure {measure.name}",
            type_params={"measure": measure.name, "expr": measure.expr or measure.name},
            config={"enabled": model.enabled, "group": model.group, **(measure.config or {})},
        )
        yield from _metric(parser, Located(implied, entry.file, entry.yaml, entry.keys))


def _metric(parser: Parser, entry: Located[MetricProperties]) -> Iterator[Parsed]:
    written = entry.value
    entry.yaml.convert(written.type_params, _Parameters, *entry.keys, "type_params")
    metric = Metric(
        **identity("metric", entry),
        label=written.label,
        type=written.type.lower(),
        type_params=_NO_PARAMETERS | _parameters(written.type_params),
        filter=_where(written.filter),
        time_granularity=written.time_granularity,
        tags=as_list(written.tags),
        meta=written.meta,
    )
    if metric.type == "cumulative":
        parameters = metric.type_params
        older = {name: parameters[name] for name in ("window", "grain_to_date")}  # once written a level up
        own = parameters["cumulative_type_params"] or {}
        parameters["cumulative_type_params"] = older | {"period_agg": "first"} | own
    parser.configure(metric, written.config)
    yield Parsed(metric, entry)


def _parameters(written: dict[str, Any]) -> dict[str, Any]:
    """A metric's parameters with their short forms spelt out."""
    full = dict(written)
    for key, value in written.items():
        if key in ("measure", "base_measure", "conversion_measure"):
            full[key] = _NO_MEASURE | _input(value)
        elif key in ("numerator", "denominator"):
            full[key] = _NO_METRIC | _input(value)
        elif key == "metrics":
            full[key] = [_NO_METRIC | _input(item) for item in as_list(value)]
        elif key in ("window", "offset_window") and isinstance(value, str):
            count, _, unit = value.partition(" ")
            number = int(count) if count.isdigit() else 0
            full[key] = {"count": number, "granularity": unit.strip().removesuffix("s")}
        elif key == "filter":
            full[key] = _where(value)
        elif key in ("conversion_type_params", "cumulative_type_params"):
            full[key] = _parameters(value)
    return full


def _input(value: Any) -> dict[str, Any]:
    return _parameters(value) if isinstance(value, dict) else {"name": str(value)}


def _where(conditions: Any) -> dict[str, Any] | None:
    if not conditions:
        return None
    return {"where_filters": [{"where_sql_template": text} for text in as_list(conditions)]}


def metric_inputs(metric: Metric) -> tuple[list[dict[str, Any]], list[str]]:
    """The measures that a metric aggregates, and the names of the metrics that it combines."""
    parameters = metric.type_params
    conversion = parameters.get("conversion_type_params") or {}
    measures = [parameters.get("measure"), *map(conversion.get, ("base_measure", "conversion_measure"))]
    metrics = [parameters.get("numerator"), parameters.get("denominator"), *parameters["metrics"]]
    return list(filter(None, measures)), [each.get("name", "") for each in metrics if each]


def _saved_query(parser: Parser, entry: Located[SavedQueryProperties]) -> Iterator[Parsed]:
    written, credentials = entry.value, parser.shared.warehouse.credentials
    where = _where(written.query_params.get("where"))
    parameters: dict[str, Any] = {"metrics": [], "group_by": []} | written.query_params | {"where": where}
    query = SavedQuery(
        **identity("saved_query", entry),
        label=written.label,
        query_params=parameters,
        tags=as_list(written.tags),
    )
    parser.configure(query, written.config)
    keys = (*entry.keys, "query_params", "metrics")
    query.metrics = [[name] for name in entry.yaml.convert(as_list(parameters["metrics"]), list[str], *keys)]
    for export in written.exports:
        config = query.config | export.config
        place = {"schema_name": config["schema"] or credentials.schema, "database": credentials.database}
        settings = place | {"export_as": config["export_as"], "alias": config.get("alias") or export.name}
        query.exports.append({"name": export.name, "config": settings})
    yield Parsed(query, entry)
