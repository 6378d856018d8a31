"""Every file of the site."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path

from msgspec.structs import replace

from catalog.cache import content_key
from catalog.dictionary.entries import Dictionary, Entry, EntryColumn, Joining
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
from catalog.portal.indexes.search import search_script
from catalog.portal.indexes.table import CSV, ZIP
from catalog.portal.indexes.worker import start_indexes
from catalog.portal.output.folder import PARTIAL
from catalog.portal.output.last_site import LastSite
from catalog.portal.pages import overviews
from catalog.portal.pages.coverage import coverage_files
from catalog.portal.pages.glossary import glossary_files
from catalog.portal.pages.graph import graph_files
from catalog.portal.pages.minified import minified
from catalog.portal.pages.nodes import node_files, old_links_shard, surroundings_key
from catalog.portal.pages.privacy import privacy_files
from catalog.portal.pages.projects import project_files
from catalog.portal.pages.renderer import Renderer
from catalog.settings import SiteSettings

_STATIC = Path(str(files("catalog.static")))
_MERMAID = _STATIC / "vendor/mermaid"
_SEARCH = _STATIC / "search"


def site_files(
    dictionary: Dictionary, settings: SiteSettings, renderer: Renderer, last: LastSite
) -> Iterator[AnyFile]:
    """Mermaid is large, so it is added only ahead of the first page that has a diagram."""
    has_mermaid = False
    for file in _files(dictionary, settings, renderer, last):
        if not has_mermaid and file.has_diagram:
            has_mermaid = True
            yield from _static_files(_MERMAID.iterdir())
        yield file


def _files(
    dictionary: Dictionary, settings: SiteSettings, renderer: Renderer, last: LastSite
) -> Iterator[AnyFile]:
    surroundings = surroundings_key(dictionary, renderer)
    changed_nodes, other_nodes = node_files(dictionary, renderer, last, surroundings)
    if dictionary.is_partial:
        yield SiteFile(PARTIAL, b"This portal shows only part of its project.\n")
    # Under `--watch`, a node's page reloads as soon as it is written, and then loads the graph.
    yield from graph_files(dictionary, renderer)
    yield from changed_nodes
    indexes = cache(start_indexes(dictionary, last))
    yield from _static_files(path for path in _STATIC.rglob("*") if path.parent not in (_MERMAID, _SEARCH))
    yield search_script(_SEARCH)
    yield from _brand_files(settings)
    yield shard(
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
    yield old_links_shard(dictionary)
    yield from other_nodes
    head = replace(dictionary, entries={}, generated_at="")
    facts = content_key(surroundings, head, last.key_of_all(_without_code))
    yield from last.files(facts + b"browse", lambda: overviews.browse_pages(dictionary, renderer))
    yield from project_files(dictionary, renderer)
    yield overviews.missing_page(renderer)
    yield overviews.attention_page(dictionary, renderer)
    yield overviews.runs_page(dictionary, renderer)
    yield from last.files(facts + last.key_of_all(_formulas), lambda: glossary_files(dictionary, renderer))
    yield from last.files(facts + b"privacy", lambda: privacy_files(dictionary, renderer))
    if renderer.diff:
        yield overviews.changes_page(renderer.diff, renderer)

    def table_path() -> str:
        """It depends on the table's size, so asking for it waits for the indexes."""
        return next(file.path for file in indexes() if file.path in (CSV, ZIP))

    yield from last.files(facts + b"coverage", lambda: coverage_files(dictionary, renderer, table_path))
    yield from indexes()
    # Rendered before the assets, which its images are among, and written last, since it marks a finished site.
    home = overviews.home_page(dictionary, renderer, table_path())
    yield from renderer.assets.files()
    yield home


def _without_code(entry: Entry) -> Entry:
    """Drops what the pages about the whole project don't show, so that most edits of SQL keep those."""
    details, columns = replace(entry.details, source_code=""), list(map(_without_steps, entry.columns))
    return replace(entry, sql="", clauses=[], inputs=[], joining=Joining(), details=details, columns=columns)


def _without_steps(column: EntryColumn) -> EntryColumn:
    if not (column.steps or column.fields):
        return column
    return replace(column, steps=[], fields=list(map(_without_steps, column.fields)))


def _formulas(entry: Entry) -> list[list[str]]:
    return [[step.sql for step in column.steps] for column in entry.columns_and_fields()]


def _static_files(paths: Iterable[Path]) -> Iterator[SiteFile]:
    for path in sorted(paths):
        if path.is_file() and path.suffix not in (".py", ".pyc"):
            yield SiteFile(f"static/{path.relative_to(_STATIC).as_posix()}", minified(path))


def _brand_files(settings: SiteSettings) -> Iterator[SiteFile]:
    if settings.color:
        yield SiteFile("static/brand.css", f":root {{ --brand: {settings.color}; }}\n".encode())
    if settings.logo and settings.logo_path:
        yield SiteFile(settings.logo_path, settings.logo.read_bytes())
