"""Keeping each node's latest result in the project, across commands and partial runs."""

from pathlib import Path

from catalog.artifacts.history import History, Outcomes, merge_results
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.reading import read
from catalog.artifacts.results import FreshnessResults, RunResults
from catalog.artifacts.writing import write
from catalog.project.cleaning import HISTORY_FOLDER
from catalog.project.workspace import TARGET_KEY, Workspace

Results = RunResults | FreshnessResults


def _path(workspace: Workspace) -> Path:
    return workspace.root.folder / HISTORY_FOLDER / "history.json"


def remember(workspace: Workspace, manifest: Manifest, *results: Results) -> Outcomes:
    """Add results to this target's history, and give all that it holds."""
    path, target = _path(workspace), workspace.target.name
    history = read(path, History) or History()
    known = history.targets.get(target, {})
    merged = history.targets[target] = merge_results(known, manifest, *results)
    if merged != known:
        write(path, history)
        (path.parent / ".gitignore").write_text("*\n")
    return merged


def recall(workspace: Workspace, manifest: Manifest) -> Outcomes:
    """The history, brought up to date with any results that dbt left under the target path."""
    folder = workspace.target_path
    found: list[Results | None] = [
        read(folder / "run_results.json", RunResults),
        read(folder / "sources.json", FreshnessResults),
    ]
    return remember(
        workspace, manifest, *(results for results in found if results and _is_for(workspace, results))
    )


def _is_for(workspace: Workspace, results: Results) -> bool:
    arguments = results.args if isinstance(results, RunResults) else {}
    named = results.metadata.env.get(TARGET_KEY) or arguments.get("target")
    return named == workspace.target.name if named else workspace.flags.target is None
