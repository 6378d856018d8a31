"""From artifacts to a portal."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from catalog.api.consumers import add_consumers
from catalog.api.docs.leftovers import Leftovers
from catalog.api.docs.options import DocsOptions
from catalog.api.docs.query_logs import usage_of
from catalog.artifacts.lineage import Lineage
from catalog.artifacts.reader import Artifacts
from catalog.artifacts.writer import write
from catalog.dictionary.answers import Diff
from catalog.dictionary.build.assembly import build_dictionary
from catalog.dictionary.build.redaction.artifacts import discreet
from catalog.dictionary.entries import Dictionary
from catalog.dictionary.questions.glossary import unknown_terms
from catalog.dictionary.store.file import NewStore, Origin, keep_as_previous, store_path
from catalog.dictionary.store.origins import is_project, origin_of_site, project_folders
from catalog.events import Event, Report, ignore
from catalog.files import locked, remove_partial_files, replacing
from catalog.lineage.project import Tracer, runner_for
from catalog.lineage.runner import Runner
from catalog.portal.addresses import AnyFile, KeptFile
from catalog.portal.indexes.search import copying_search
from catalog.portal.output.folder import MISSING, write_site
from catalog.portal.output.last_site import LastSite
from catalog.portal.output.single_file import bundle
from catalog.portal.pages.renderer import Renderer
from catalog.portal.site import site_files
from catalog.portal.workshop import Workshop
from catalog.wording import count


class Portal(NamedTuple):
    artifacts: Artifacts  # as published
    lineage: Lineage
    unparsed: list[str]  # a message for each published model whose SQL we can't parse, though it may be right


def make_portal(
    artifacts: Artifacts, options: DocsOptions, report: Report = ignore, runner: Runner | None = None
) -> Portal:
    """Writes `lineage.json`, the site, the look-ups' store and, if asked, `static_index.html`.

    `runner` remembers the models that were traced while compiling.
    """
    started_at, cache = time.time(), options.target_path / "cache"
    leftovers = Leftovers(artifacts.manifest, options)
    with locked(cache / "portal.lock"):
        others = filter(is_project, project_folders(options.projects, artifacts.manifest).values())
        artifacts = discreet(artifacts, options.secrets, options.project_dir, others, cache)
        artifacts, lineage, dictionary = _make_portal(
            artifacts, options, report, runner or runner_for(artifacts.manifest, cache), leftovers
        )
        leftovers.remove(report)
    for folder in (options.target_path, cache, *cache.iterdir()):
        remove_partial_files(folder, before=started_at)
    unparsed = [
        f"{entry.path}: {problem.reason}" + (f", at line {problem.line} as compiled" if problem.line else "")
        for entry in dictionary.entries.values()
        for problem in entry.problems
        if problem.code == "unparsed"
    ]
    return Portal(artifacts, lineage, unparsed)


def _make_portal(
    artifacts: Artifacts, options: DocsOptions, report: Report, runner: Runner, leftovers: Leftovers
) -> tuple[Artifacts, Lineage, Dictionary]:
    target, project = options.target_path, options.project_dir
    for notice in artifacts.notices:
        report(Event(notice, "warn"))
    # dbt's target folder is usually in its project.
    sources = options.artifacts_dir.absolute().parent if options.artifacts_dir else project
    tracer = Tracer(artifacts, runner, project_folders(options.projects, artifacts.manifest) or sources)
    with runner:
        lineage = tracer.trace_all()
        report(Event(_traced(lineage, options.selected)))
        artifacts, lineage, selected = add_consumers(
            artifacts, lineage, tracer.relations, runner, options, report
        )
    write(target / "lineage.json", lineage)
    usage = usage_of(tracer.relations, lineage, options, report)
    with leftovers.searching_meanwhile():
        dictionary = build_dictionary(
            artifacts, lineage, selected, options.settings.sensitive, options.settings.glossary, usage=usage
        )
    for unknown in unknown_terms(dictionary):
        report(Event(unknown.message, "warn"))
    for unjoined in dictionary.unjoined:
        report(Event(unjoined.message, "warn"))
    diff = _changes(options.state, dictionary, options, report, leftovers) if options.state else None
    origin = origin_of_site(
        target, options.site, options.artifacts_dir, project, artifacts.manifest, options.projects
    )
    _write_site_and_store(dictionary, origin, diff, options, report)
    return artifacts, lineage, dictionary


def _write_site_and_store(
    dictionary: Dictionary, origin: Origin, diff: Diff | None, options: DocsOptions, report: Report
) -> None:
    target, settings = options.target_path, options.settings.site
    renderer = Renderer(dictionary, settings, options.asset_dirs, diff)
    single_file = target / "static_index.html"
    has_hidden = any(entry.hidden for entry in dictionary.entries.values())
    if not options.static and single_file.is_file() and (dictionary.is_partial or has_hidden):
        single_file.unlink()
        report(Event(f"Removed the earlier {single_file}, which may show what this portal leaves out"))
    # A project's own templates may read anything, so their pages are never taken from the last site.
    cache = None if settings.templates else target / "cache"
    search: dict[str, memoryview] = {}
    on_disk: list[AnyFile] = []
    # Nothing comes between the site and its store, or the API might serve what the new site leaves out.
    with replacing(store_path(target)) as file:
        store = NewStore(file, dictionary)
        last = LastSite(options.site, cache, dictionary.entries, store.keys)
        with Workshop(renderer, store) as workshop:
            files = copying_search(site_files(renderer, last, workshop), search)
            if options.static:
                files = _listing(files, options.site, on_disk)
            written = write_site(options.site, files, at_once=options.watched)
        store.finish(origin, search, diff)
        keep_as_previous(target, dictionary)
    last.save()
    if options.static:
        with replacing(single_file) as file:
            file.writelines(bundle(on_disk, renderer))
        report(Event(f"Wrote the portal as one file to {single_file}"))
    renderer.bytecode.save()
    tally = f"{count(written.files, 'file')}, {written.changed:,} changed"
    report(Event(f"Wrote the portal to {options.site} ({tally})"))


def _listing(files: Iterable[AnyFile], site: Path, on_disk: list[AnyFile]) -> Iterator[AnyFile]:
    """Passes the files on, and lists them without their contents. The 404 page on disk may be the user's own."""
    for file in files:
        on_disk.append(file if file.path == MISSING else KeptFile(file.path, site, file.has_diagram))
        yield file


def _changes(
    state: Path, new: Dictionary, options: DocsOptions, report: Report, leftovers: Leftovers
) -> Diff | None:
    from catalog.dictionary.diff.changes import diff, diff_since
    from catalog.dictionary.diff.earlier import NOTHING_EARLIER, is_same_folder, last_generated

    if options.earlier:
        return diff(leftovers.masked(options.earlier), new)
    folder = options.target_path if options.projects else options.artifacts_dir
    if folder and is_same_folder(state, folder):
        if old := last_generated(state, options.target_path, new):
            return diff(leftovers.masked(old), new)
        report(Event(f'{NOTHING_EARLIER} The page "What changed" is left out.', "warn"))
        return None
    found = diff_since(
        state,
        new,
        options.target_path,
        report,
        options.project_dir,
        options.secrets,
        projects=options.projects,
    )
    return leftovers.masked(found)


def _traced(lineage: Lineage, selected: frozenset[str] | None) -> str:
    nodes = [node for id_, node in lineage.nodes.items() if selected is None or id_ in selected]
    columns = sum(column.kind != "unknown" for node in nodes for column in node.columns.values())
    incomplete = sum(node.status != "complete" for node in nodes)
    caveat = f"; the lineage of {incomplete:,} is incomplete, and their pages say why" if incomplete else ""
    return f"Traced {count(columns, 'column')} in {count(len(nodes), 'model')}{caveat}"
