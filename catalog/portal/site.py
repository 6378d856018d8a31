"""Every file of the site."""

from collections.abc import Callable, Iterable, Iterator
from importlib.resources import files
from pathlib import Path

from msgspec.structs import replace

from catalog.cache import content_key
from catalog.dictionary.entries import Dictionary
from catalog.dictionary.wording import (
    BRANCHES,
    CAUSES,
    EFFECTS,
    QUERIED,
    SCENARIOS,
    STOPS,
    UNDER,
    UNKNOWN_FIELD,
    USES,
    WHOLE,
    scope_of,
)
from catalog.portal.addresses import AnyFile, SiteFile, shard
from catalog.portal.indexes.llms import llms_files
from catalog.portal.indexes.search import search_script, search_shards
from catalog.portal.indexes.table import table_files
from catalog.portal.output.folder import PARTIAL
from catalog.portal.output.last_site import LastSite
from catalog.portal.output.readings import OF_GLOSSARY, OF_INDEXES, OF_OVERVIEWS
from catalog.portal.pages import overviews
from catalog.portal.pages.coverage import coverage_files
from catalog.portal.pages.glossary import glossary_files
from catalog.portal.pages.graph import graph_files
from catalog.portal.pages.minified import minified
from catalog.portal.pages.nodes import node_files, old_links_shard, surroundings_key
from catalog.portal.pages.privacy import privacy_files
from catalog.portal.pages.projects import project_files
from catalog.portal.pages.renderer import Renderer
from catalog.portal.workshop import Part, Workshop
from catalog.settings import SiteSettings

_STATIC = Path(str(files("catalog.static")))
_MERMAID = _STATIC / "vendor/mermaid"
_SEARCH = _STATIC / "search"


def site_files(renderer: Renderer, last: LastSite, workshop: Workshop) -> Iterator[AnyFile]:
    """Mermaid is large, so it is added only ahead of the first page that has a diagram."""
    has_mermaid = False
    for file in _files(renderer, last, workshop):
        if not has_mermaid and file.has_diagram:
            has_mermaid = True
            yield from _static_files(_MERMAID.iterdir())
        yield file


def _files(renderer: Renderer, last: LastSite, workshop: Workshop) -> Iterator[AnyFile]:
    dictionary = renderer.dictionary
    surroundings = surroundings_key(renderer)
    changed_nodes, other_nodes = node_files(renderer, last, workshop, surroundings)
    if dictionary.is_partial:
        yield SiteFile(PARTIAL, b"This portal shows only part of its project.\n")
    # Under `--watch`, a node's page reloads as soon as it is written, and then loads the graph.
    yield from graph_files(renderer)
    yield from changed_nodes
    head = replace(dictionary, entries={}, generated_at="")
    listed = content_key(head, last.key_of_all(OF_INDEXES))

    def start_index(part: Part) -> Callable[[], Iterable[AnyFile]]:
        key = listed + part.__name__.encode()
        if kept := last.get(key):
            return lambda: kept
        wait = workshop.start(part, dictionary.entries.values())
        return lambda: last.noting(key, wait())

    search, table, llms = map(start_index, (search_shards, table_files, llms_files))
    yield from _static_files(path for path in _STATIC.rglob("*") if path.parent not in (_MERMAID, _SEARCH))
    yield search_script(_SEARCH)
    yield from _brand_files(renderer.settings)
    yield _wording_shard(dictionary)
    yield old_links_shard(dictionary)
    yield from project_files(renderer)
    yield overviews.missing_page(renderer)
    yield overviews.attention_page(renderer)
    yield overviews.runs_page(renderer)
    if renderer.diff:
        yield overviews.changes_page(renderer.diff, renderer)
    facts = content_key(surroundings, head, last.key_of_all(OF_OVERVIEWS))
    yield from last.files(facts + b"browse", lambda: overviews.browse_pages(renderer))
    definitions = content_key(surroundings, head, last.key_of_all(OF_GLOSSARY))
    yield from last.files(definitions, lambda: glossary_files(renderer))
    yield from last.files(facts + b"privacy", lambda: privacy_files(renderer))
    yield from other_nodes
    # The last started is asked for first, since this process makes what the other hasn't begun.
    yield from llms()
    [csv] = table()
    yield csv
    yield from last.files(facts + csv.path.encode(), lambda: coverage_files(renderer, csv.path))
    yield from search()
    # Rendered before the assets, which its images are among, and written last, since it marks a finished site.
    home = overviews.home_page(renderer, csv.path)
    yield from renderer.assets.files()
    yield home


def _wording_shard(dictionary: Dictionary) -> SiteFile:
    return shard(
        "wording",
        {
            "scenarios": SCENARIOS,
            "scope": scope_of(dictionary),
            "queried": QUERIED,
            "effects": EFFECTS,
            "uses": USES,
            "causes": CAUSES,
            "stops": STOPS,
            "under": UNDER,
            "branches": BRANCHES,
            "whole": WHOLE,
            "unknownField": UNKNOWN_FIELD,
        },
    )


def _static_files(paths: Iterable[Path]) -> Iterator[SiteFile]:
    for path in sorted(paths):
        if path.is_file() and path.suffix not in (".py", ".pyc"):
            yield SiteFile(f"static/{path.relative_to(_STATIC).as_posix()}", minified(path))


def _brand_files(settings: SiteSettings) -> Iterator[SiteFile]:
    if settings.color:
        yield SiteFile("static/brand.css", f":root {{ --brand: {settings.color}; }}\n".encode())
    if settings.logo and settings.logo_path:
        yield SiteFile(settings.logo_path, settings.logo.read_bytes())
