"""Making parts of the site on two cores. The second process has a dictionary and a renderer of its own."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from catalog.dictionary.entries import Entry
from catalog.dictionary.store.file import NewStore
from catalog.parallel import Pool
from catalog.portal.addresses import SiteFile
from catalog.portal.pages.renderer import Renderer

Part = Callable[[Renderer], Iterable[SiteFile]]  # it must pickle

_COLUMNS_PER_PROCESS = 10_000  # with fewer, starting a process costs more than it saves
_MOST_PROCESSES = 2  # each holds the whole dictionary


class Made(NamedTuple):
    files: list[SiteFile]
    shown: list[str]  # the entries that its last page looked up
    assets: dict[str, Path]  # all that its renderer has linked to


class Workshop(ExitStack):
    def __init__(self, renderer: Renderer, store: NewStore) -> None:
        super().__init__()
        self._renderer, self._store = renderer, store
        self._take_on(Pool(1))

    def prepare_for(self, entries: Iterable[Entry]) -> None:
        """Start a process, if work on these entries would repay it."""
        if not self._pool.has_workers:
            processes = sum(len(entry.columns) for entry in entries) // _COLUMNS_PER_PROCESS
            self._take_on(Pool(processes, "catalog.portal.site", _MOST_PROCESSES))

    def make(self, parts: Sequence[Part]) -> Iterator[Made]:
        own = self._renderer
        for made in self._pool.map(partial(_make_there, self._setup), parts, here=partial(_make, own)):
            own.assets.linked |= made.assets
            yield made

    def _take_on(self, pool: Pool) -> None:
        self._pool, self._setup, own = self.enter_context(pool), b"", self._renderer
        if pool.has_workers:
            self._setup = pickle.dumps((self._store.draft(), own.settings, own.asset_dirs, own.diff))
            pool.start(_get_ready, self._setup)


def _make(renderer: Renderer, part: Part) -> Made:
    return Made(list(part(renderer)), renderer.last_shown(), renderer.assets.linked)


def _make_there(setup: bytes, part: Part) -> Made:
    return _make(_renderer(setup), part)


def _get_ready(setup: bytes) -> None:
    _renderer(setup)


@lru_cache(maxsize=1)
def _renderer(setup: bytes) -> Renderer:
    draft, *rest = pickle.loads(setup)
    return Renderer(draft.read(), *rest)
