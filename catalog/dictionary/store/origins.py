"""Finds or builds the store for a folder, and tells whether it is stale."""

import hashlib
import os
from collections.abc import Callable, Sequence, Set
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from catalog.artifacts.results import result_files
from catalog.cache import content_key
from catalog.consumers.record import Consumer
from catalog.dictionary.entries import Dictionary
from catalog.dictionary.store.file import Origin, Store, store_path, write_store
from catalog.errors import CatalogError
from catalog.events import Event, Report
from catalog.settings import ProjectSettings, Settings, Term

if TYPE_CHECKING:
    from catalog.artifacts.lineage import Lineage
    from catalog.artifacts.manifest import Manifest
    from catalog.artifacts.usage import Usage
    from catalog.lineage.relations import Relations

ARTIFACTS = ("manifest.json", "catalog.json", "warehouse.json", "run_results.json", "sources.json")


class Logs(NamedTuple):
    """Query logs, which are read only if the store has to be made."""

    stamps: list[tuple[str, int, int]]
    usage: "Callable[[Relations, Lineage], Usage]"


def of_target(target_path: Path, report: Report, settings: Callable[[], Settings]) -> Store:
    """The store that `docs generate` last wrote or, if there is none, one built from the artifacts there."""
    if (path := store_path(target_path)).exists():
        return Store(path)
    found = settings()
    return of_artifacts(target_path, target_path, report, found.sensitive, glossary=found.glossary)


def of_artifacts(
    folder: Path,
    target_path: Path,
    report: Report,
    sensitive: Sequence[str],
    project: Path | None = None,
    glossary: tuple[Term, ...] = (),
    projects: Sequence[ProjectSettings] = (),
    consumers: Sequence[Consumer] = (),
    logs: Logs | None = None,
) -> Store:
    """Made on first use and again when an artifact changes. Nothing is written outside the target path.

    Here and below, `projects` are read in place of `folder`, if there are any.
    """
    path = _cache_for(folder, target_path, project, projects) / "store.msgpack"
    stamps = [stamp for each in folders_of(projects) or [folder] for stamp in artifact_stamps(each)]
    if consumers:
        stamps.append((content_key(consumers).hex(), 0, 0))
    if logs:
        stamps += logs.stamps
    with suppress(OSError, CatalogError):
        store = Store(path)
        if (store.origin.stamps, store.head.sensitive, store.head.glossary) == (
            stamps,
            tuple(sensitive),
            glossary,
        ):
            return store
    from catalog.dictionary.search.shards import encoded_shards

    origin = Origin(artifacts=_relative_to(path, folder), stamps=stamps, projects=_relocated(path, projects))
    dictionary = explain(
        folder,
        target_path,
        report,
        sensitive,
        project,
        projects=projects,
        glossary=glossary,
        consumers=consumers,
        logs=logs,
    )
    write_store(path, dictionary, origin, encoded_shards(dictionary))
    return Store(path)


def explain(
    folder: Path,
    target_path: Path,
    report: Report,
    sensitive: Sequence[str],
    project: Path | None,
    secrets: Sequence[str] = (),
    selected: Set[str] | None = None,
    glossary: Sequence[Term] = (),
    consumers: Sequence[Consumer] = (),
    projects: Sequence[ProjectSettings] = (),
    logs: Logs | None = None,
) -> Dictionary:
    """The dictionary of the artifacts in `folder`, without secrets or the path of `project`."""
    from catalog.artifacts.projects.reading import read_projects
    from catalog.artifacts.reader import read_artifacts
    from catalog.consumers.project import with_consumers
    from catalog.dictionary.build.assembly import build_dictionary
    from catalog.dictionary.build.redaction.artifacts import discreet
    from catalog.lineage.project import Tracer, runner_for

    artifacts = read_projects(projects) if projects else read_artifacts(folder)
    sources = project_folders(projects, artifacts.manifest)
    artifacts = discreet(artifacts, secrets, project, filter(is_project, sources.values()))
    report(Event(f"Tracing the columns of the artifacts in {folder}"))
    runner = runner_for(artifacts.manifest, _cache_for(folder, target_path, project, projects))
    tracer = Tracer(artifacts, runner, sources or folder.absolute().parent)
    with runner:
        artifacts, lineage = with_consumers(
            artifacts, tracer.trace_all(), tracer.relations, runner, consumers
        )
    usage = logs.usage(tracer.relations, lineage) if logs else None
    return build_dictionary(artifacts, lineage, selected, sensitive, glossary, usage)


def folders_of(projects: Sequence[ProjectSettings]) -> list[Path]:
    return [Path(each.path) for each in projects]


def project_folders(projects: Sequence[ProjectSettings], manifest: "Manifest") -> dict[str, Path]:
    """By name. dbt's target folder is usually in its project."""
    folders = (folder.absolute().parent for folder in folders_of(projects))
    return dict(zip(manifest.projects.each, folders, strict=True))


def is_project(folder: Path) -> bool:
    return (folder / "dbt_project.yml").is_file()


def read_origin(store: Store) -> "Manifest":
    """The manifest that a store was made from, as it is now."""
    from catalog.artifacts.projects.reading import read_projects
    from catalog.artifacts.reader import read_manifest

    if store.origin.projects:
        return read_projects(store.projects).manifest
    return read_manifest(store.place(store.origin.artifacts) / "manifest.json")


def _relocated(store: Path, projects: Sequence[ProjectSettings]) -> list[ProjectSettings]:
    return [replace(each, path=_relative_to(store, Path(each.path))) for each in projects]


def _cache_for(
    folder: Path, target_path: Path, project: Path | None, projects: Sequence[ProjectSettings]
) -> Path:
    places = os.fsencode(f"{folder.resolve()} {project and project.resolve()} {list(projects)}")
    return target_path / "cache" / f"artifacts-{hashlib.sha256(places).hexdigest()[:16]}"


def origin_of_site(
    target_path: Path,
    site: Path,
    artifacts: Path | None,
    project_dir: Path | None,
    manifest: "Manifest",
    projects: Sequence[ProjectSettings] = (),
) -> Origin:
    """For the store that `docs generate` is about to write under `target_path`."""
    path = store_path(target_path)
    return Origin(
        artifacts=_relative_to(path, artifacts or target_path),
        site=_relative_to(path, site),
        project=_relative_to(path, project_dir) if project_dir else None,
        project_files=_project_files(manifest) if project_dir else [],
        projects=_relocated(path, projects),
    )


def why_stale(store: Store) -> str | None:
    origin = store.origin
    if origin.site is None:
        return None
    # In a project a newer manifest proves no change, since even `ls` writes it.
    folder = store.place(origin.artifacts)
    artifacts = [str(path.relative_to(folder)) for path in result_files(folder)]
    if not origin.project:
        artifacts = [*ARTIFACTS, *artifacts]
    changed = next((name for name in artifacts if _written_at(folder / name) >= store.written_at), None)
    for each in store.projects[bool(origin.project) :]:  # the project that it was run in comes first
        if any(written_at >= store.written_at for _, _, written_at in artifact_stamps(Path(each.path))):
            changed = changed or f"The project {each.name}"
    if changed is None and origin.project:
        root = f"{store.place(origin.project)}{os.sep}"
        edited = (name for name in origin.project_files if _written_at(root + name) >= store.written_at)
        changed = next(edited, None)
    if changed and changed not in artifacts and store.head.is_partial:
        changed = "The project"  # the file may be named after a withheld node
    return changed and f"{changed} has changed since `catalog docs generate` last ran: answers may be stale."


def _project_files(manifest: "Manifest") -> list[str]:
    """Files, then their folders, whose modification time shows that a file was added or removed."""
    own = [
        each
        for each in (*manifest.graph_nodes().values(), *manifest.macros.values(), *manifest.docs.values())
        if each.package_name == manifest.metadata.project_name or each.resource_type == "consumer"
    ]
    files = {"dbt_project.yml", "catalog.yml", *(each.original_file_path for each in own)}
    files.update(patch.partition("://")[2] for each in own if (patch := getattr(each, "patch_path", None)))
    folders = {name.replace("\\", "/").rpartition("/")[0] for name in files}
    folders.update(str(parent) for folder in list(folders) for parent in Path(folder).parents)
    return [*sorted(files), *sorted(folders - {"", "."})]


def _written_at(path: str | Path) -> int:
    try:
        return os.stat(path).st_mtime_ns  # noqa: PTH116 - thousands of Paths would cost more than the calls
    except OSError:
        return 0


def artifact_stamps(folder: Path) -> list[tuple[str, int, int]]:
    names = dict.fromkeys([*ARTIFACTS, *(str(path.relative_to(folder)) for path in result_files(folder))])
    found = ((name, (folder / name).stat()) for name in names if (folder / name).is_file())
    return [(name, stat.st_size, stat.st_mtime_ns) for name, stat in found]


def _relative_to(store: Path, path: Path) -> str:
    try:
        return os.path.relpath(path.resolve(), store.parent.resolve())
    except ValueError:  # on another drive
        return str(path.resolve())
