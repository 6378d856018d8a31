"""The one-hop lineage that the browser walks: `Catalog.lineage.entry(id)` loads one of these."""

from collections.abc import Iterator

from msgspec.structs import asdict

from catalog.dictionary.entries import Dictionary
from catalog.portal.addresses import SiteFile, safe_name, shard


def entry_shards(dictionary: Dictionary) -> Iterator[SiteFile]:
    for id_, entry in dictionary.entries.items():
        if entry.kind != "macro":
            fields = {name: value for name, value in asdict(entry).items() if value and name != "details"}
            yield shard(f"entries/{safe_name(id_)}", fields)
