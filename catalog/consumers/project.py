"""Consumers joined to a traced project, as nodes with lineage."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import asdict, replace

from catalog.artifacts.lineage import Lineage
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.nodes import DependsOn, DocumentedColumn, Exposure, Owner
from catalog.artifacts.reader import Artifacts
from catalog.consumers.exposures import read_exposure, stated_by
from catalog.consumers.nodes import ConsumerNode
from catalog.consumers.queries import Known
from catalog.consumers.record import MARKED, Consumer
from catalog.consumers.tables import Tables
from catalog.consumers.tracing import TracedConsumer, trace_consumer
from catalog.lineage.jobs import Relation
from catalog.lineage.relations import Relations
from catalog.lineage.runner import Runner


def with_consumers(
    artifacts: Artifacts,
    lineage: Lineage,
    tables: Relations,
    runner: Runner,
    consumers: Sequence[Consumer],
    state: Manifest | None = None,
) -> tuple[Artifacts, Lineage]:
    """Copies that have these consumers, and the fields of the exposures that state any.

    `tables` and `runner` are those that traced the project. Tables also go by their names in `state`.
    """
    manifest = artifacts.manifest
    exposures = [each for each in manifest.exposures.values() if stated_by(each)]
    if not consumers and not exposures:
        return artifacts, lineage
    relations: dict[str, Relation] = {}
    known = Known(Tables(manifest, state), tables, runner, relations)
    nodes: dict[str, Exposure] = {}
    views: dict[str, Relations] = {}
    lineage = replace(lineage, nodes=dict(lineage.nodes))
    with runner:
        graph = manifest.graph_nodes()
        stated = [(each, read_exposure(each, graph)) for each in exposures]
        for exposure, consumer in [
            *stated,
            *((_described(each), each) for each in _parents_first(consumers)),
        ]:
            id_ = exposure.unique_id
            traced, views[id_] = _in_its_dialect(consumer, exposure, known, views)
            lineage.nodes[id_], nodes[id_] = traced.lineage, _node(exposure, consumer, traced)
            columns = [(name, "") for name in traced.lineage.columns]
            relations[id_] = Relation(id_, None, None, id_, columns, traced.has_all_fields)
    return replace(artifacts, manifest=replace(manifest, exposures=manifest.exposures | nodes)), lineage


def _in_its_dialect(
    consumer: Consumer, exposure: Exposure, known: Known, views: Mapping[str, Relations]
) -> tuple[TracedConsumer, Relations]:
    """Trace it in the dialect of the tables that it reads. `views` has the view chosen for each earlier consumer."""
    tables = known.relations

    def traced_in(view: Relations) -> tuple[TracedConsumer, Relations]:
        return trace_consumer(consumer, known._replace(relations=view), exposure.depends_on.nodes), view

    first = traced, view = traced_in(tables.seen_from(exposure.unique_id))
    if exposure.resource_type != "consumer":  # an exposure is in a project
        return first
    read = [*filter(None, (each.node for each in traced.lineage.inputs)), *traced.doubtful]
    theirs = {each.adapter_type: each for each in (views.get(id_) or tables.seen_from(id_) for id_ in read)}
    tries = [first if adapter == view.adapter_type else traced_in(each) for adapter, each in theirs.items()]
    return min(tries, key=lambda each: len(each[0].faults), default=first)


def _parents_first(consumers: Sequence[Consumer]) -> Iterator[Consumer]:
    """Where two read each other, the one that comes first doesn't find the other."""
    unseen = {consumer.id: consumer for consumer in consumers}
    for first in consumers:
        path = [(first, _reads(first))] if unseen.pop(first.id, None) else []
        while path:
            if parent := next(filter(None, (unseen.pop(id_, None) for id_ in path[-1][1])), None):
                path.append((parent, _reads(parent)))
            else:
                yield path.pop()[0]


def _reads(consumer: Consumer) -> Iterator[str]:
    yield from (each.consumer for each in consumer.inputs if each.consumer)
    texts = [each.sql or each.table or "" for each in consumer.inputs]
    texts += [field.sql for field in consumer.fields] + [condition.sql for condition in consumer.conditions]
    yield from (name for text in texts for name in MARKED.findall(text))


def _described(consumer: Consumer) -> Exposure:
    return Exposure(
        unique_id=consumer.id,
        resource_type="consumer",
        name=consumer.name,
        package_name=consumer.tool,
        original_file_path=consumer.place.path if consumer.place else "",
        fqn=[consumer.tool, *consumer.name.split(".")],
        description=consumer.description,
        type=consumer.kind,
        owner=Owner(name=consumer.owner),
        label=consumer.label,
        url=consumer.url,
    )


def _node(exposure: Exposure, consumer: Consumer, traced: TracedConsumer) -> ConsumerNode:
    lineage, declared = traced.lineage, exposure.depends_on.nodes
    refs = [ref for column in lineage.columns.values() for ref in column.sources] + lineage.required
    named = {ref.node: None for ref in [*refs, *lineage.shapes_rows] if ref.node}
    read = named | {each.node: None for each in lineage.inputs if each.node}
    # An exposure that says nothing of one of its parents may still read any of it.
    unexplained = [id_ for id_ in declared if id_ not in (named if consumer.fields else read)]
    parents = DependsOn(nodes=list(dict.fromkeys([*declared, *read, *traced.doubtful])))
    return ConsumerNode(
        **asdict(replace(exposure, depends_on=parents)),
        record=consumer,
        columns={field.name: DocumentedColumn(field.name, field.description) for field in consumer.fields},
        sql=traced.sql,
        faults=traced.faults,
        has_all_fields=traced.has_all_fields,
        doubtful_parents=[*unexplained, *traced.doubtful],
    )
