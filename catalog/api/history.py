"""Keeping the results of runs in the project, across commands and partial runs."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from catalog.artifacts.catalog import Catalog
from catalog.artifacts.history import VERSION, History, Ledger
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.metadata import timestamp
from catalog.artifacts.outcomes import Results, merge_results, merge_row_counts, notices_about, target_of
from catalog.artifacts.reader import read, read_results
from catalog.artifacts.warehouse import WarehouseFacts
from catalog.artifacts.writer import write
from catalog.errors import CatalogError
from catalog.events import Event
from catalog.files import Unwritable, locked, write_atomically
from catalog.project.cleanup import HISTORY_FOLDER
from catalog.project.workspace import Workspace

_REMOVED_NODES_KEPT = timedelta(days=90)


def own_folder(project: Path) -> Path:
    folder = project / HISTORY_FOLDER
    if not (folder / ".gitignore").exists():
        write_atomically(folder / ".gitignore", b"*\n")
    return folder


def remember(workspace: Workspace, manifest: Manifest, results: Results) -> None:
    """Adds a command's results to this target's history."""
    _update(workspace, manifest, lambda ledger: merge_results(ledger, manifest, [results], None))


def recall(
    workspace: Workspace, manifest: Manifest, catalog: Catalog, facts: WarehouseFacts
) -> tuple[Ledger, list[str]]:
    """The history, with the catalog's row counts and any results that dbt left under the target path.

    Also returns the notices that say why results are missing.
    """
    files = read_results(workspace.target_path)
    # A file that names no target is the default target's.
    own = {path: each for path, each in files.items() if target_of(each) or workspace.flags.target is None}

    def add(ledger: Ledger) -> None:
        merge_results(ledger, manifest, own.values(), workspace.target.name)
        merge_row_counts(ledger, catalog, facts)

    ledger = _update(workspace, manifest, add)
    latest = own.get(workspace.target_path / "run_results.json")
    return ledger, notices_about(latest, ledger.outcomes, manifest, left_out=0)


def _update(workspace: Workspace, manifest: Manifest, add: Callable[[Ledger], object]) -> Ledger:
    path = workspace.root.folder / HISTORY_FOLDER / "history.json"

    def updated() -> tuple[History, Ledger]:
        history = _read_history(path)
        ledger = history.ledger(workspace.target.name)
        add(ledger)
        return history, ledger

    stamp = _stamp(path)
    history, ledger = updated()
    if ledger.has_news:
        try:
            with locked(own_folder(workspace.root.folder) / "history.lock"):
                if _stamp(path) != stamp:  # another command has added to it meanwhile
                    history, ledger = updated()
                long_ago = timestamp(datetime.now(UTC) - _REMOVED_NODES_KEPT)
                ledger.forget_trends(but=manifest.graph_nodes(), before=long_ago)
                write(path, history)
        except Unwritable as error:  # a read-only project can still be built
            workspace.report(Event(f"These results aren't kept for later portals: {error}", "warn"))
    return ledger


def _stamp(path: Path) -> tuple[int, int, int] | None:
    """Changes whenever the file is replaced."""
    if not path.exists():
        return None
    stat = path.stat()
    return stat.st_ino, stat.st_mtime_ns, stat.st_size


def _read_history(path: Path) -> History:
    try:
        history = read(path, History) or History()
        if history.history_schema_version > VERSION:
            raise CatalogError("a later version of Catalog wrote it", str(path))
    except CatalogError as error:
        error.message += ". Delete the file to go on: only the portal's record of earlier results is lost"
        raise
    return history.upgraded()
