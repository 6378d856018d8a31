"""`docs generate` on a project: the first half's artifacts, handed to the second."""

from collections.abc import Collection, Iterator, Set
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from catalog.api.affected import invoke
from catalog.api.docs.generation import make_portal
from catalog.api.docs.options import DocsOptions
from catalog.api.history import recall
from catalog.api.invocation import Invocation
from catalog.api.knowledge import Knowledge
from catalog.api.offline import compile_offline
from catalog.api.results import Docs, Run
from catalog.api.settings_file import read_settings, with_site_var
from catalog.artifacts.catalog import Catalog
from catalog.artifacts.definitions import Definitions
from catalog.artifacts.reader import Artifacts
from catalog.artifacts.unmanaged import with_unmanaged
from catalog.artifacts.usage import QueryLog
from catalog.artifacts.warehouse import WarehouseFacts
from catalog.dictionary.entries import Dictionary
from catalog.engine.compiler import Compiler
from catalog.engine.introspection import add_seed_headers, introspect
from catalog.engine.scheduler import Threads
from catalog.events import Event
from catalog.files import remove_partial_files
from catalog.graph.narrowing import allows_kind, published_nodes
from catalog.lineage.runner import Runner
from catalog.masking.taint import plain
from catalog.project.cleanup import HISTORY_FOLDER
from catalog.project.workspace import Workspace
from catalog.settings import Settings
from catalog.warehouses.core.session import Unreachable
from catalog.wording import count


class Surveyed(NamedTuple):
    """A project's artifacts, once they are written."""

    artifacts: Artifacts
    options: DocsOptions  # filled in
    errors: list[str]
    run: Run | None
    invocation: Invocation
    runner: Runner


def generate(workspace: Workspace, options: DocsOptions) -> Docs:
    artifacts, options, errors, run, invocation, runner = survey_project(workspace, options)
    portal = make_portal(artifacts, options, invocation.report, runner)
    problems = []
    if options.check:
        from catalog.api.check import portal_problems

        problems = portal_problems(portal.artifacts, portal.lineage, options.selected, invocation)
    return Docs(options.site, errors, run, portal.unparsed, problems)


def survey_project(workspace: Workspace, options: DocsOptions) -> Surveyed:
    connects_later = options.build or options.empty_catalog or workspace.flags.offline
    with nullcontext() if connects_later else _connecting_meanwhile(workspace):
        invocation = invoke(workspace)
        manifest, settings = invocation.manifest, _settings(invocation, workspace)
        published = published_nodes(manifest, invocation.flags, invocation.state)
        invocation.mention_default_selector("published")
        selected = invocation.choose() if published is None else published
    state = workspace.root.folder / invocation.flags.state if invocation.flags.state else None
    earlier = _state_in_target(state, workspace, settings, published) if state else None
    run = invocation.run("build") if options.build else None
    if run and run.interrupted:
        raise KeyboardInterrupt
    if run:
        invocation.check_freshness(standalone=False)
    gather = _gather_offline if workspace.flags.offline else _gather
    catalog, facts, compile_errors, runner = gather(invocation, selected, options)
    for error in dict.fromkeys(compile_errors.values()):
        invocation.report(Event(error, "error"))
    if options.include_schemas:
        invocation.report(Event(f"Found {count(len(facts.unmanaged), 'relation')} that no model manages"))
    for error in catalog.errors or ():
        invocation.report(Event(error, "error"))

    ledger, notices = recall(workspace, manifest, catalog, facts)
    outcomes = Definitions(manifest).with_edits_marked(ledger.outcomes)
    remove_partial_files(
        workspace.root.folder / HISTORY_FOLDER, before=workspace.names["run_started_at"].timestamp()
    )
    concealer = invocation.concealer
    facts = concealer.stored(facts)
    manifest, catalog = with_unmanaged(concealer.stored(manifest), concealer.stored(catalog), facts)
    artifacts = Artifacts(
        manifest=manifest,
        catalog=catalog,
        warehouse=facts,
        outcomes=outcomes,
        trends=ledger.trends,
        notices=notices,
        compile_errors={id_: concealer.published_message(id_, each) for id_, each in compile_errors.items()},
    )
    unmanaged = facts.unmanaged if allows_kind(invocation.flags, "relation") else {}
    options = replace(
        options,
        target_path=workspace.target_path,
        selected=None if published is None else published.union(unmanaged),
        publishes_consumers=allows_kind(invocation.flags, "consumer"),
        project_dir=workspace.root.folder,
        state=state,
        earlier=earlier,
        asset_dirs=tuple(p.folder / path for p in workspace.packages for path in p.settings.asset_paths),
        settings=settings,
        secrets=tuple(workspace.secrets),
        used_secrets=tuple(invocation.project.shared.renders.secrets()),
        warehouse_log=None if facts.offline else partial(_warehouse_log, workspace),
    )
    errors = [*compile_errors.values(), *(catalog.errors or ())]
    return Surveyed(artifacts, options, errors, run, invocation, runner)


def _settings(invocation: Invocation, workspace: Workspace) -> Settings:
    root = workspace.root
    var = plain(invocation.project.shared.vars[root.name].get("catalog_site"))
    return with_site_var(read_settings(root.folder, workspace.report), var, root.folder)


def _warehouse_log(workspace: Workspace, days: int) -> QueryLog:
    with workspace.warehouse.session.opened("read", workspace.report):
        return workspace.warehouse.inspector.query_log(days)


class _Gathered(NamedTuple):
    catalog: Catalog
    facts: WarehouseFacts
    compile_errors: dict[str, str]
    runner: Runner


def _gather(invocation: Invocation, selected: Collection[str], options: DocsOptions) -> _Gathered:
    """Compiles, asks the warehouse what it holds, and writes the artifacts."""
    try:
        return _gather_connected(invocation, selected, options)
    except Unreachable as error:
        if not options.empty_catalog or options.include_schemas or options.build:
            raise
        invocation.report(Event(f"Going on offline, since the warehouse is out of reach: {error}", "warn"))
        return _gather_offline(invocation, selected, options)


def _gather_connected(invocation: Invocation, selected: Collection[str], options: DocsOptions) -> _Gathered:
    workspace, warehouse = invocation.workspace, invocation.workspace.warehouse

    def survey() -> tuple[Catalog, WarehouseFacts]:
        catalog, facts = introspect(
            workspace,
            invocation.manifest,
            () if options.empty_catalog else selected,
            include_schemas=options.include_schemas,
            profile_columns=options.profile_columns,
        )
        add_seed_headers(runtime, catalog, facts)
        return catalog, facts

    # Templates compile, and the manifest is written, while the warehouse answers.
    with invocation.runtime(selected, "read") as runtime, Threads(1, warehouse.session.cancel) as meanwhile:
        surveying, compiler = meanwhile.submit(survey), Compiler(runtime, both_forms=True)
        warehouse.known = knowledge = Knowledge(compiler, surveying.result)
        if options.compile:
            compiler.compile_selected()
        meanwhile.submit(warehouse.session.close)  # a large DuckDB file is slow to close, too
        invocation.write("manifest.json", invocation.manifest)
        catalog, facts = surveying.result()
        _write(invocation, catalog, facts)
    return _Gathered(
        catalog, facts, {id_: str(each) for id_, each in compiler.errors.items()}, knowledge.runner
    )


def _gather_offline(invocation: Invocation, selected: Collection[str], options: DocsOptions) -> _Gathered:
    done = compile_offline(invocation, selected if options.compile else ())
    invocation.write("manifest.json", invocation.manifest)
    _write(invocation, done.catalog, done.facts)
    for id_, reason in done.uncompiled.items():
        if id_ in selected:
            invocation.report(Event(f"{id_} isn't compiled: {reason.summary}", "warn"))
    return _Gathered(
        done.catalog, done.facts, {id_: str(each) for id_, each in done.errors.items()}, done.runner
    )


def _write(invocation: Invocation, catalog: Catalog, facts: WarehouseFacts) -> None:
    invocation.write("catalog.json", catalog)
    invocation.write("warehouse.json", facts)


def _state_in_target(
    state: Path, workspace: Workspace, settings: Settings, published: Set[str] | None
) -> Dictionary | None:
    """If `--state` is the target path, it must be read before this command writes there."""
    from catalog.dictionary.diff.earlier import before_overwriting, is_same_folder

    if not is_same_folder(state, workspace.target_path):
        return None
    secrets = tuple(workspace.secrets)
    return before_overwriting(
        state, workspace.report, settings.sensitive, workspace.root.folder, secrets, published
    )


@contextmanager
def _connecting_meanwhile(workspace: Workspace) -> Iterator[None]:
    """Connects during the parse, since opening a large DuckDB file takes a third as long."""
    warehouse = workspace.warehouse
    if not warehouse.in_process:
        yield
        return
    warehouse.session.access, warehouse.session.report = "read", workspace.report
    try:
        with Threads(1, warehouse.session.cancel) as meanwhile:
            connecting = meanwhile.submit(lambda: warehouse.connection)
            yield
            connecting.result()
    except BaseException:
        warehouse.session.close()
        raise
