"""`state:affected` and `persist_docs`' inherited text. Both need lineage, which only the API may hand a build."""

from collections.abc import Collection
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from catalog.api.invocation import Invocation
from catalog.artifacts.catalog import Catalog
from catalog.artifacts.reader import Artifacts, read
from catalog.artifacts.warehouse import WarehouseFacts
from catalog.events import ignore
from catalog.graph.state import State, changed_beyond_sql
from catalog.project.workspace import Workspace, open_workspace
from catalog.warning_options import WarningOptions


def invoke(workspace: Workspace, *, is_check: bool = False) -> Invocation:
    """An invocation whose selectors can follow columns. That costs nothing until one asks."""
    invocation = Invocation(workspace, is_check=is_check)
    invocation.inherit = partial(_inherited, workspace)
    if state := invocation.state:
        state.reach = cache(lambda: _reach_in_project(workspace, state))
    return invocation


def state_for(artifacts: Artifacts, folder: Path, target_path: Path) -> State:
    """For artifacts that are already compiled."""
    state = State(folder, target_path)
    state.reach = cache(lambda: _reach(artifacts, state, None))
    return state


def _offline_copy(workspace: Workspace) -> Invocation:
    """A second copy of the project: the command's own is yet to be compiled against the warehouse."""
    flags = replace(
        workspace.flags,
        which="build",
        offline=True,
        empty=False,
        defer=False,
        warn_error=False,
        warn_error_options=WarningOptions(),
        sample=None,
        state=None,
    )
    return Invocation(open_workspace(flags, ignore))


def _inherited(workspace: Workspace, ids: Collection[str]) -> dict[str, dict[str, str]]:
    """The descriptions that these nodes' columns inherit, worded as in the portal and so without secrets."""
    from catalog.api.offline import compile_offline
    from catalog.dictionary.build.assembly import build_dictionary
    from catalog.dictionary.build.redaction.artifacts import discreet
    from catalog.dictionary.wording import with_derivation
    from catalog.lineage.project import trace_project

    compiled = compile_offline(_offline_copy(workspace), ids)
    artifacts = discreet(compiled.artifacts, workspace.secrets, workspace.root.folder)
    lineage = trace_project(artifacts, workspace.target_path / "cache" / "inherited")
    entries = build_dictionary(artifacts, lineage).entries
    return {
        id_: {
            column.name: with_derivation(column.description, column.inherited_from, column.derivation)
            for column in entries[id_].columns
            if column.inherited_from
        }
        for id_ in ids
        if id_ in entries
    }


def _reach_in_project(workspace: Workspace, state: State) -> set[str]:
    from catalog.api.offline import compile_offline

    copy = _offline_copy(workspace)
    copy.state = state  # its folder may be the target path, and overwritten by now
    tables = [
        id_ for id_, node in copy.manifest.nodes.items() if node.resource_type not in ("test", "operation")
    ]
    return _reach(compile_offline(copy, tables).artifacts, state, workspace.target_path / "cache")


def _reach(now: Artifacts, state: State, cache_dir: Path | None) -> set[str]:
    from catalog.dictionary.build.assembly import build_dictionary
    from catalog.dictionary.build.redaction.artifacts import discreet
    from catalog.dictionary.diff.affected import affected
    from catalog.dictionary.entries import Dictionary
    from catalog.lineage.project import trace_project

    def explained(artifacts: Artifacts, name: str) -> Dictionary:
        artifacts = discreet(artifacts)
        return build_dictionary(artifacts, trace_project(artifacts, cache_dir and cache_dir / name))

    before = Artifacts(
        manifest=state.manifest,
        catalog=read(state.folder / "catalog.json", Catalog) or Catalog(),
        warehouse=read(state.folder / "warehouse.json", WarehouseFacts) or WarehouseFacts(),
    )
    suspects = changed_beyond_sql(now.manifest, state.manifest)
    return affected(explained(before, "affected-before"), explained(now, "affected-now"), suspects)
