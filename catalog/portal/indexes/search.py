"""The search index as files of the site, which static/search/ reads."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from catalog.dictionary.search.shards import index_shards, is_stored
from catalog.portal.addresses import AnyFile, SiteFile, json_of, packed_shard, shard
from catalog.portal.pages.renderer import Renderer

_FOLDER = "data/search/"
_PROSE = ("documents/", "texts/")  # most of the index's size, and packed to a sixth
# Each uses only those before it.
_SCRIPTS = "query terms typos scores index readings ranking tables results dialog"


def search_script(folder: Path) -> SiteFile:
    """The scripts of static/search/ as one, so that opening the dialog waits for one request."""
    return SiteFile(
        "static/search.js", b"".join((folder / f"{name}.js").read_bytes() for name in _SCRIPTS.split())
    )


def search_shards(renderer: Renderer) -> Iterator[SiteFile]:
    for name, data in index_shards(renderer.dictionary):
        yield (packed_shard if name.startswith(_PROSE) else shard)(f"search/{name}", data)


def copying_search(files: Iterable[AnyFile], copies: dict[str, memoryview]) -> Iterator[AnyFile]:
    """Passes a site's files on, and puts the JSON of its search shards in `copies`, for the store."""
    for file in files:
        if file.path.startswith(_FOLDER):
            name = file.path.removeprefix(_FOLDER).removesuffix(".js")
            if is_stored(name):
                copies[name] = json_of(file.content)
        yield file
