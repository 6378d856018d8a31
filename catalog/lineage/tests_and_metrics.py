"""The columns that tests, semantic models and metrics read."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from catalog.artifacts.lineage import ColumnRef, NodeLineage, Problem
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.nodes import GraphNode, Metric, Node, SemanticElement, SemanticModel, tested_node
from catalog.artifacts.projects.views import by_project
from catalog.lineage.jobs import Job, Relation
from catalog.lineage.relations import Relations
from catalog.lineage.runner import Runner

Read = tuple[str, str]  # a relation's id, and SQL over its columns
_BUILT_IN_TESTS = ("unique", "not_null", "accepted_values", "relationships")
_OF_ARGUMENTS = ("no_such_name", "unparsed")
_COLUMN_ARGUMENTS = ("column_name", "combination_of_columns", "column_list", "column_A", "column_B")
# In a metric's filter: Dimension('order__status'), TimeDimension('order__day', ...), Entity('order').
_FILTER_REFERENCE = re.compile(r"""(?:Dimension|Entity)\(\s*['"]([^'"]+)""")


def find_consumers(
    manifest: Manifest, relations: Relations, runner: Runner
) -> tuple[dict[str, list[ColumnRef]], dict[str, list[Problem]]]:
    """The columns that each reads, and the problems of those that have any."""
    reads: dict[str, list[ColumnRef]] = {}
    problems: dict[str, list[Problem]] = {}
    for part in by_project(manifest).values():
        own = relations.seen_from(next(iter(part.nodes or part.semantic_models), ""))
        found = _find_in_project(part, own, runner)
        reads, problems = reads | found[0], problems | found[1]
    return reads, problems


def _find_in_project(
    manifest: Manifest, relations: Relations, runner: Runner
) -> tuple[dict[str, list[ColumnRef]], dict[str, list[Problem]]]:
    reads: dict[str, list[Read]] = {}
    jobs: list[tuple[str, Job]] = []
    for id_, test in manifest.nodes.items():
        if test.resource_type == "test":
            reads[id_] = list(_test_reads(test))
            if test.compiled_code and not _is_built_in(test):
                own, parents = relations.own(test), relations.declared(test)
                jobs.append((id_, Job(test.compiled_code, relations.adapter_type, own, parents)))
    layer = _SemanticLayer(manifest)
    for id_, model in manifest.semantic_models.items():
        reads[id_] = [_read(model, each) for each in (*model.entities, *model.dimensions, *model.measures)]
    reads |= {id_: layer.metric_reads(metric) for id_, metric in manifest.metrics.items()}

    found: dict[str, dict[ColumnRef, None]] = {id_: {} for id_ in reads}
    spellings: dict[str, dict[str, str]] = {}
    for id_, (node, sql) in ((id_, read) for id_, each in reads.items() for read in each):
        if (relation := relations.get(node)) is None:
            continue
        if node not in spellings:
            spellings[node] = {relations.dialect.key(name): name for name, _ in relation.columns}
        # Nearly all are plain names, which need no parser.
        if name := spellings[node].get(relations.dialect.key(relations.dialect.spelling(sql, False))):
            found[id_][ColumnRef(node, name)] = None
        else:
            jobs.append((id_, _expression_job(sql, relation, relations)))
    problems: dict[str, list[Problem]] = {}
    for (id_, job), outcome in zip(jobs, runner.run([job for _, job in jobs]), strict=True):
        found[id_].update(dict.fromkeys(_columns_read(outcome.lineage)))
        if each := _problems(id_, job, outcome.lineage, manifest):
            problems.setdefault(id_, []).extend(each)
    return {id_: list(columns) for id_, columns in found.items()}, problems


def _problems(id_: str, job: Job, lineage: NodeLineage, manifest: Manifest) -> list[Problem]:
    # Only a test that stores its failures makes a table, whose columns need names of their own.
    found = [each for each in lineage.problems + lineage.mistakes if each.code != "duplicate_column"]
    if job.own.node:
        return found
    # An argument on its own, in SQL of our making. What another test does with it is seen in its compiled SQL.
    test = manifest.nodes.get(id_)
    if test and not _is_built_in(test):
        return []
    if test and job.sql.startswith(f"select {test.config.get('where')}\n") and _rewrites_filters(manifest):
        return []
    return [replace(each, line=None, column=None) for each in found if each.code in _OF_ARGUMENTS]


def _rewrites_filters(manifest: Manifest) -> bool:
    """Whether the project overrides the macro that applies a test's `where`, as to fill in placeholders."""
    return any(
        m.name.endswith("get_where_subquery") and m.package_name != "dbt" for m in manifest.macros.values()
    )


def _columns_read(lineage: NodeLineage) -> list[ColumnRef]:
    """A test's `select *` only shows the failing rows, so columns that only it reads are left out."""
    indirect = [ColumnRef(use.node, use.column, use.relation) for use in lineage.indirect]
    return lineage.required + indirect + lineage.shapes_rows


def _expression_job(sql: str, relation: Relation, relations: Relations) -> Job:
    table = Relation(relation.node, None, None, relation.name, relation.columns, relation.has_all_columns)
    table.name = name = table.name if table.name.isidentifier() else "model"
    return Job(f"select {sql}\nfrom {name}", relations.adapter_type, Relation("", None, None, ""), [table])


def needs_no_sql(node: GraphNode) -> bool:
    """Whether it is a test whose arguments say all that it reads."""
    if not isinstance(node, Node) or node.test_metadata is None or not _is_built_in(node):
        return False
    return "{{" not in str([value for key, value in node.test_metadata.kwargs.items() if key != "model"])


def _is_built_in(test: Node) -> bool:
    metadata = test.test_metadata
    return metadata is not None and metadata.name in _BUILT_IN_TESTS and metadata.namespace in (None, "dbt")


def _test_reads(test: Node) -> Iterator[Read]:
    """The columns in a generic test's arguments, which are known even if the manifest has no compiled SQL."""
    if test.test_metadata is None or (subject := tested_node(test)) is None:
        return
    arguments, parents = test.test_metadata.kwargs, test.depends_on.nodes
    listed = [arguments.get(name) for name in (*_COLUMN_ARGUMENTS, "expression")] + [test.config.get("where")]
    for sql in (sql for each in listed for sql in (each if isinstance(each, list) else [each])):
        if isinstance(sql, str) and "{{" not in sql:
            yield subject, sql
    if isinstance(field := arguments.get("field"), str) and "to" in arguments:
        yield next((parent for parent in parents if parent != subject), subject), field


def _table(node: GraphNode) -> str:
    return next(iter(node.depends_on.nodes), "")


def _read(model: SemanticModel, element: SemanticElement) -> Read:
    return _table(model), element.expr or element.name


class _SemanticLayer:
    def __init__(self, manifest: Manifest) -> None:
        self._metrics = manifest.metrics
        self._models = {model.name: model for model in manifest.semantic_models.values()}
        self._measures = {m.name: (model, m) for model in self._models.values() for m in model.measures}
        self._by_entity: dict[str, list[SemanticModel]] = {}
        for model in self._models.values():
            for name in {model.primary_entity or "", *(entity.name for entity in model.entities)}:
                self._by_entity.setdefault(name, []).append(model)

    def metric_reads(self, metric: Metric) -> list[Read]:
        metrics, seen = [metric], {metric.unique_id}
        for each in metrics:
            inputs = [id_ for id_ in each.depends_on.nodes if id_ in self._metrics and id_ not in seen]
            seen.update(inputs)
            metrics += [self._metrics[id_] for id_ in inputs]
        return [read for each in metrics for read in self._own_reads(each)]

    def _own_reads(self, metric: Metric) -> Iterator[Read]:
        params = metric.type_params
        homes = []
        for input_ in [params.get("measure"), *(params.get("input_measures") or ())]:
            measure_name = input_.get("name", "") if isinstance(input_, dict) else str(input_)
            if found := self._measures.get(measure_name):
                model, measure = found
                homes.append(model)
                yield _read(model, measure)
                yield from self._time(model, measure.agg_time_dimension)
        aggregation: dict[str, Any] = params.get("metric_aggregation_params") or {}
        if home := self._models.get(aggregation.get("semantic_model", "")):
            homes.append(home)
            yield _table(home), str(params.get("expr") or aggregation.get("expr") or metric.name)
            yield from self._time(home, aggregation.get("agg_time_dimension"))
        for sql in params.get("columns") or ():  # before dbt 1.6, a metric read a model directly
            yield _table(metric), sql
        for reference in _FILTER_REFERENCE.findall(str([metric.filter, params]).replace("\\'", "'")):
            *entities, name = reference.split("__")
            for model in self._by_entity.get(entities[-1], ()) if entities else homes:
                yield from (_read(model, e) for e in (*model.dimensions, *model.entities) if e.name == name)

    def _time(self, model: SemanticModel, name: str | None) -> list[Read]:
        name = name or (model.defaults or {}).get("agg_time_dimension")
        return [_read(model, dimension) for dimension in model.dimensions if dimension.name == name]
