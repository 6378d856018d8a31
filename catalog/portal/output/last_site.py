"""Taking files from the last site when nothing that they were made from has changed."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from catalog.cache import Cache, content_key
from catalog.dictionary.entries import Entries, Entry
from catalog.portal.addresses import AnyFile, KeptFile, SiteFile


class _Stamp(NamedTuple):
    path: str
    has_diagram: bool
    size: int
    written_at: int


class LastSite:
    """The files stay in the site's folder. The cache has only their sizes and times, so an edited one is made again."""

    def __init__(
        self, folder: Path, cache_dir: Path | None, entries: Entries, keys: Mapping[str, bytes]
    ) -> None:
        """`keys` has a hash of each entry."""
        self._folder, self._entries, self.keys = folder, entries, keys
        self._stamps = Cache(cache_dir and cache_dir / "site.msgpack", list[_Stamp])
        self._parts = Cache(cache_dir and cache_dir / "site_parts.msgpack", bytes)
        # By a page's own key: the ids of the other entries that it showed.
        self.shown = Cache(cache_dir and cache_dir / "site_shown.msgpack", list[str])
        self._made: dict[bytes, list[tuple[str, bool]]] = {}

    def keys_of(self, part: Callable[[Entry], object]) -> dict[str, bytes]:
        """A hash of one part of each entry. `part` is called only for the entries that have changed."""
        digests, name = {}, part.__name__.encode()
        for id_, key in self.keys.items():
            if (digest := self._parts.get(key + name)) is None:
                self._parts.put(key + name, digest := content_key(part(self._entries[id_])))
            digests[id_] = digest
        return digests

    def key_of_all(self, parts: Iterable[Callable[[Entry], object]]) -> bytes:
        return content_key([(part.__name__, list(self.keys_of(part).values())) for part in parts])

    def is_changed(self, id_: str) -> bool:
        """Whether the last run had no such entry. Only the first call for an id knows."""
        if self._parts.get(self.keys[id_]) is not None:
            return False
        self._parts.put(self.keys[id_], b"")
        return True

    def files(self, key: bytes, make: Callable[[], Iterable[SiteFile]]) -> Iterator[AnyFile]:
        """What `make` gave under this key last time, or else what it gives now."""
        return iter(self.get(key) or self.noting(key, make()))

    def get(self, key: bytes) -> list[KeptFile]:
        stamps = self._stamps.get(key) or []
        with suppress(OSError):
            if all(stamp == self._stamp(stamp.path, stamp.has_diagram) for stamp in stamps):
                return [KeptFile(stamp.path, self._folder, stamp.has_diagram) for stamp in stamps]
        return []

    def noting(self, key: bytes, files: Iterable[SiteFile]) -> Iterator[SiteFile]:
        """Passes the files on. Pages that link to assets are never kept, since rendering publishes those."""
        made, has_assets = [], False
        for file in files:
            made.append((file.path, file.has_diagram))
            has_assets = has_assets or file.has_assets
            yield file
        if not has_assets:
            self._made[key] = made

    def save(self) -> None:
        """Once the files are in their places."""
        for key, made in self._made.items():
            with suppress(OSError):
                self._stamps.put(key, [self._stamp(*each) for each in made])
        for cache in (self._stamps, self._parts, self.shown):
            cache.save()

    def _stamp(self, path: str, has_diagram: bool) -> _Stamp:
        found = os.stat(f"{self._folder}/{path}")  # noqa: PTH116  (a Path would cost more than the call)
        return _Stamp(path, has_diagram, found.st_size, found.st_mtime_ns)
