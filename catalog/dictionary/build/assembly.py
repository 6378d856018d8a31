"""Builds the dictionary from artifacts and lineage."""

from collections.abc import Sequence, Set

from catalog.artifacts.lineage import Lineage
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.nodes import GraphNode, Macro, Metric, Tabular
from catalog.artifacts.projects.views import by_project
from catalog.artifacts.provenance import PROVENANCE_KEY
from catalog.artifacts.reader import Artifacts
from catalog.artifacts.usage import Usage
from catalog.consumers.nodes import ConsumerNode
from catalog.dictionary.build.clauses import add_clauses
from catalog.dictionary.build.columns import Columns, Linker, add_profile, add_seed_types, gather_columns
from catalog.dictionary.build.consumers import add_consumer
from catalog.dictionary.build.contacts import add_contacts
from catalog.dictionary.build.docs_blocks import dedent_docs_blocks
from catalog.dictionary.build.fields import add_fields
from catalog.dictionary.build.formulas import Formulas
from catalog.dictionary.build.glossary import add_glossary
from catalog.dictionary.build.grain import add_grains
from catalog.dictionary.build.guards import add_guards, needs_stored_columns
from catalog.dictionary.build.inheritance import inherit_descriptions
from catalog.dictionary.build.joins import add_entities, add_joins
from catalog.dictionary.build.keys import mark_keys
from catalog.dictionary.build.layers import layers_in_order
from catalog.dictionary.build.nodes import describe_macro, describe_node
from catalog.dictionary.build.offline import add_origins_of_sql, offline_notice
from catalog.dictionary.build.projects import add_projects
from catalog.dictionary.build.references import References
from catalog.dictionary.build.sensitivity.propagation import follow_tags
from catalog.dictionary.build.trust.checks import Checks
from catalog.dictionary.build.trust.freshness import add_oldest_loads
from catalog.dictionary.build.trust.health import assess
from catalog.dictionary.build.trust.staleness import Staleness
from catalog.dictionary.build.usage import add_usage
from catalog.dictionary.build.withholding import withhold, without_code
from catalog.dictionary.entries import Dictionary, Entry
from catalog.graph.dag import Cycle, Dag
from catalog.settings import SENSITIVE, Term

_WITHOUT_ENTRY = ("test", "unit_test", "operation", "sql_operation")
# A manifest also has the macros of the adapter that its own adapter extends.
_BUILT_IN_PACKAGES = ("dbt", "dbt_postgres", "dbt_spark", "dbt_fabric")


def build_dictionary(
    artifacts: Artifacts,
    lineage: Lineage,
    selected: Set[str] | None = None,
    sensitive: Sequence[str] = SENSITIVE,
    glossary: Sequence[Term] = (),
    usage: Usage | None = None,
) -> Dictionary:
    """With `selected`, no name, column or description of any other node is in the result."""
    artifacts, lineage = withhold(artifacts, lineage, selected)
    manifest = artifacts.manifest
    nodes = {id_: n for id_, n in manifest.graph_nodes().items() if n.resource_type not in _WITHOUT_ENTRY}
    dag, order = _graph(nodes, lineage)
    parts = by_project(manifest)
    groups = {name: {group.name: group for group in part.groups.values()} for name, part in parts.items()}
    published = [id_ for id_ in order if selected is None or id_ in selected]
    entries = {
        id_: describe_node(nodes[id_], artifacts, groups.get(manifest.project_of(id_), {}))
        for id_ in published
    }

    add_origins_of_sql(entries, artifacts.manifest)
    own = {name: {id_: e for id_, e in entries.items() if e.project == name} for name in parts}
    for name in parts:
        _add_formulas(own[name], nodes)
    _add_edges(entries, dag, lineage)
    tables = _add_columns(entries, nodes, artifacts, lineage)
    checks = Checks(artifacts, Staleness(artifacts, nodes, dag, order))
    checks.attach(tables, lineage, selected)
    references = References(manifest)
    add_guards(tables, manifest, references)
    mark_keys(tables, nodes, checks, artifacts.warehouse, references, manifest.metadata.adapter_type)
    for id_ in tables.keys() & lineage.nodes.keys():
        add_clauses(entries[id_], lineage, entries)
    add_fields(tables, entries)
    inherit_descriptions(entries)
    for name in parts:
        add_entities(tables, nodes, own[name])
    add_grains(tables, nodes, lineage)
    if usage:
        add_usage(tables, usage)
    add_joins(tables, nodes, manifest.metadata.adapter_type)
    follow_tags(entries, tables, {id_: nodes[id_] for id_ in order}, dag, artifacts, lineage, sensitive)
    assess(entries, nodes, dag, order, checks, artifacts)
    add_oldest_loads(entries)
    for name in parts:
        add_contacts(own[name], nodes, groups[name])

    project = manifest.metadata.project_name or next((entry.package for entry in entries.values()), "project")
    blocks = {(doc.package_name, doc.name): doc.block_contents for doc in manifest.docs.values()}
    overviews = {
        name: text for (package, name), text in sorted(blocks.items(), key=lambda b: b[0][0] == project)
    }
    packages = {entry.package for entry in entries.values()}
    macros = _macros(entries, nodes, manifest, only_called=selected is not None)
    dictionary = Dictionary(
        project=project,
        adapter=manifest.metadata.adapter_type,
        generated_at=manifest.metadata.generated_at,
        has_provenance=PROVENANCE_KEY in manifest.metadata.env,
        is_partial=selected is not None,
        notices=[*offline_notice(artifacts.warehouse), *artifacts.notices],
        sensitive=tuple(sensitive),
        query_log=usage.log if usage else None,
        overview=blocks.get((project, "__overview__"), ""),
        package_overviews={name: overviews[f"__{name}__"] for name in packages if f"__{name}__" in overviews},
        layers=layers_in_order(entries),
        entries=entries | macros,
    )
    add_projects(dictionary, artifacts)
    if glossary:
        add_glossary(dictionary, glossary)
    dictionary.entries |= {id_: without_code(entry) for id_, entry in entries.items() if entry.hidden}
    dedent_docs_blocks(dictionary, manifest.docs.values())
    return dictionary


def _graph(nodes: dict[str, GraphNode], lineage: Lineage) -> tuple[Dag, list[str]]:
    """Includes tables that SQL names without `ref`. If those make a cycle, the order ignores them."""
    undeclared = {id_: [p for p in n.undeclared_parents if p != id_] for id_, n in lineage.nodes.items()}
    dag = Dag({id_: [*node.depends_on.nodes, *undeclared.get(id_, ())] for id_, node in nodes.items()})
    try:
        return dag, dag.order()
    except Cycle:
        return dag, Dag.of(nodes).order()


def _add_formulas(entries: dict[str, Entry], nodes: dict[str, GraphNode]) -> None:
    formulas = Formulas(nodes[id_] for id_ in entries)
    for id_, entry in entries.items():
        if isinstance(node := nodes[id_], Metric):
            entry.details.elements[:0] = formulas.of(node)


def _add_edges(entries: dict[str, Entry], dag: Dag, lineage: Lineage) -> None:
    transparent = {id_ for id_, traced in lineage.nodes.items() if traced.status == "complete"}
    transparent.update(id_ for id_, reads in lineage.consumers.items() if reads)
    for id_, entry in entries.items():
        entry.parents = sorted(parent for parent in dag.parents[id_] if parent in entries)
        entry.children = sorted(child for child in dag.children[id_] if child in entries)
        entry.opaque_children = [child for child in entry.children if child not in transparent]
        entry.withheld_parents = len(dag.parents[id_]) - len(entry.parents)
        entry.withheld_children = len(dag.children[id_]) - len(entry.children)


def _add_columns(
    entries: dict[str, Entry], nodes: dict[str, GraphNode], artifacts: Artifacts, lineage: Lineage
) -> dict[str, Columns]:
    adapter_of = artifacts.manifest.adapter_of
    tables = {
        id_: gather_columns(
            entry, node, artifacts.catalog.table(id_), lineage.nodes.get(id_), adapter_of(id_)
        )
        for id_, entry in entries.items()
        if isinstance(node := nodes[id_], Tabular | ConsumerNode)
    }
    for id_, facts in artifacts.warehouse.relations.items():
        if facts.profile and id_ in tables:
            add_profile(tables[id_], facts.profile)
        if facts.header_types and id_ in tables:
            add_seed_types(tables[id_], facts)
    linker = Linker(tables)
    for id_, entry in entries.items():
        if traced := lineage.nodes.get(id_):
            entry.lineage, entry.problems = traced.status, traced.problems
            linker.link(
                entry, traced, has_fixed_columns=entry.details.has_contract or needs_stored_columns(entry)
            )
        linker.link_consumer(entry, lineage.consumers.get(id_, ()))
        if isinstance(node := nodes[id_], ConsumerNode):
            add_consumer(tables[id_], node, entries)
    return tables


def _macros(
    entries: dict[str, Entry], nodes: dict[str, GraphNode], manifest: Manifest, *, only_called: bool
) -> dict[str, Entry]:
    """The project's and its packages' macros, each knowing its callers."""
    written = {id_: macro for id_, macro in manifest.macros.items() if not _is_built_in(macro, manifest)}
    macros = {} if only_called else {id_: describe_macro(macro) for id_, macro in written.items()}
    callers = [*entries.values(), *macros.values()]
    for caller in callers:  # the list grows as macros call others
        calls = (nodes.get(caller.id) or written[caller.id]).depends_on.macros
        caller.details.macros = [id_ for id_ in dict.fromkeys(calls) if id_ in written and id_ != caller.id]
        for id_ in caller.details.macros:
            if id_ not in macros:
                macros[id_] = describe_macro(written[id_])
                callers.append(macros[id_])
            macros[id_].details.callers.append(caller.id)
    _add_callers_without_entries(macros, entries, manifest)
    return macros


def _is_built_in(macro: Macro, manifest: Manifest) -> bool:
    id_, package = macro.unique_id, macro.package_name
    return package in (
        *_BUILT_IN_PACKAGES,
        f"dbt_{manifest.adapter_of(id_)}",
    ) and package != manifest.root_of(id_)


def _add_callers_without_entries(
    macros: dict[str, Entry], entries: dict[str, Entry], manifest: Manifest
) -> None:
    """Tests, which are shown with their tables, and the project's hooks. A model's own hooks count as the model."""
    for id_, entry in entries.items() if macros else ():
        tests = filter(None, (manifest.nodes.get(test.id) for test in entry.tests if not test.about))
        for called in {called for test in tests for called in test.depends_on.macros} & macros.keys():
            macros[called].details.calling_tests.append(id_)
    for node in manifest.nodes.values():
        if node.resource_type == "operation":
            when = "on-run-end" if "on-run-end" in node.tags else "on-run-start"
            for called in macros.keys() & node.depends_on.macros:
                if when not in macros[called].details.calling_hooks:
                    macros[called].details.calling_hooks.append(when)
