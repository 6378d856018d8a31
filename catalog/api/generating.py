"""`docs generate` on a project: the first half's artifacts, handed to the second."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from catalog.api.docs import DocsOptions, make_portal
from catalog.api.history import recall
from catalog.api.invocation import Invocation
from catalog.api.results import Docs
from catalog.artifacts.reading import Artifacts
from catalog.artifacts.unmanaged import with_unmanaged
from catalog.dictionary.wording import count
from catalog.engine.choosing import is_narrowed
from catalog.engine.introspection import introspect
from catalog.engine.scheduler import Threads
from catalog.events import Event
from catalog.files import remove_partial_files
from catalog.project.cleaning import HISTORY_FOLDER
from catalog.project.workspace import Workspace


def generate(
    workspace: Workspace,
    *,
    build: bool,
    compile: bool,
    empty_catalog: bool,
    include_schemas: Sequence[str],
    profile_columns: bool,
    static: bool,
    site_dir: Path | None,
    watched: bool = False,
) -> Docs:
    with _connecting_meanwhile(workspace) if not (build or empty_catalog) else nullcontext():
        invocation = Invocation(workspace)
        manifest, selected = invocation.manifest, invocation.choose()
    run = invocation.run("build") if build else None
    if run and run.interrupted:
        raise KeyboardInterrupt
    if run:
        invocation.check_freshness(standalone=False)
    # Templates compile while the warehouse answers.
    with invocation.runtime(selected, "read") as runtime, Threads(1, workspace.warehouse.cancel) as meanwhile:
        survey = meanwhile.submit(
            introspect,
            workspace,
            manifest,
            () if empty_catalog else selected,
            include_schemas=include_schemas,
            profile_columns=profile_columns,
        )
        compile_errors = invocation.compile(runtime).errors if compile else {}
        catalog, facts = survey.result()
        meanwhile.submit(workspace.warehouse.close)  # a large DuckDB file is slow to close, too
        invocation.write("manifest.json", manifest)
        invocation.write("catalog.json", catalog)
        invocation.write("warehouse.json", facts)
    if include_schemas:
        invocation.report(Event(f"Found {count(len(facts.unmanaged), 'relation')} that no model manages"))
    for error in catalog.errors or ():
        invocation.report(Event(error, "error"))

    outcomes = recall(workspace, manifest)
    remove_partial_files(
        workspace.root.folder / HISTORY_FOLDER, before=workspace.names["run_started_at"].timestamp()
    )
    manifest, catalog = with_unmanaged(manifest, catalog, facts)
    artifacts = Artifacts(
        manifest=manifest,
        catalog=catalog,
        warehouse=facts,
        outcomes=outcomes,
        compile_errors=compile_errors,
    )
    options = DocsOptions(
        target_path=workspace.target_path,
        site_dir=site_dir,
        static=static,
        selected=frozenset((*selected, *facts.unmanaged)) if is_narrowed(invocation.project) else None,
        project_dir=workspace.root.folder,
        state=workspace.root.folder / invocation.flags.state if invocation.flags.state else None,
        asset_dirs=tuple(p.folder / path for p in workspace.packages for path in p.settings.asset_paths),
        settings=invocation.project.scope.vars[workspace.root.name].get("catalog_site") or {},
        secrets=tuple(workspace.secrets),
        watched=watched,
    )
    make_portal(artifacts, options, invocation.report)
    return Docs(options.site, [*compile_errors.values(), *(catalog.errors or ())], run)


@contextmanager
def _connecting_meanwhile(workspace: Workspace) -> Iterator[None]:
    """Opening a large DuckDB file takes a third as long as the parse."""
    warehouse = workspace.warehouse
    if not warehouse.in_process:
        yield
        return
    warehouse.access, warehouse.report = "read", workspace.report
    try:
        with Threads(1, warehouse.cancel) as meanwhile:
            connecting = meanwhile.submit(lambda: warehouse.connection)
            yield
            connecting.result()
    except BaseException:
        warehouse.close()
        raise
