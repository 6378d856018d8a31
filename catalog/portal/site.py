"""Every file of the site."""

from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from catalog.dictionary.entries import Dictionary
from catalog.portal.addresses import SiteFile, node_path
from catalog.portal.rendering import Renderer
from catalog.portal.settings import SiteSettings
from catalog.portal.shards import entry_shards


def site_files(
    dictionary: Dictionary, settings: SiteSettings, asset_dirs: tuple[Path, ...]
) -> Iterator[SiteFile]:
    renderer = Renderer(dictionary, settings)
    yield from _static_files()
    yield from entry_shards(dictionary)
    # `graph_pages.graph_files(dictionary, renderer)` yields graph.html, erd.html and their shards.
    if (Path(__file__).parent / "graph_pages.py").exists():
        from catalog.portal.graph_pages import graph_files

        yield from graph_files(dictionary, renderer)
    for id_ in dictionary.entries:
        yield renderer.page(node_path(id_), "base.html")
    yield renderer.page("index.html", "base.html")


def _static_files() -> Iterator[SiteFile]:
    folder = Path(str(files("catalog.static")))
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.suffix not in (".py", ".pyc"):
            yield SiteFile(f"static/{path.relative_to(folder).as_posix()}", path.read_bytes())
