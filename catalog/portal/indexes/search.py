"""The search index as files of the site, which static/search/ reads."""

from collections.abc import Iterable, Iterator

from catalog.dictionary.entries import Dictionary
from catalog.dictionary.search.shards import index_shards, is_stored
from catalog.portal.addresses import AnyFile, SiteFile, json_of, packed_shard, shard

_FOLDER = "data/search/"
_PROSE = ("documents/", "texts/")  # most of the index's size, and packed to a sixth


def search_shards(dictionary: Dictionary) -> Iterator[SiteFile]:
    for name, data in index_shards(dictionary):
        yield (packed_shard if name.startswith(_PROSE) else shard)(f"search/{name}", data)


def copying_search(files: Iterable[AnyFile], copies: dict[str, memoryview]) -> Iterator[AnyFile]:
    """Passes a site's files on, and puts the JSON of its search shards in `copies`, for the store."""
    for file in files:
        if file.path.startswith(_FOLDER):
            name = file.path.removeprefix(_FOLDER).removesuffix(".js")
            if is_stored(name):
                copies[name] = json_of(file.content)
        yield file
