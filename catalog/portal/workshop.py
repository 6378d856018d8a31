"""Making parts of the site on two cores. The second process has a dictionary and a renderer of its own."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from catalog.dictionary.entries import Entry
from catalog.dictionary.store.file import NewStore
from catalog.parallel import Pool
from catalog.portal.addresses import SiteFile
from catalog.portal.pages.renderer import Renderer

Part = Callable[[Renderer], Iterable[SiteFile]]  # it must pickle

# Work is counted in columns.
_COLUMNS_LIKE_A_PAGE = 10
_LEAST_SHARED = 8_000  # fewer pages don't repay loading the templates in a process that has started already
_WORK_PER_PROCESS = 15_000
_MOST_PROCESSES = 2  # each holds the whole dictionary


class Made(NamedTuple):
    files: list[SiteFile]
    shown: list[str]  # the entries that its last page looked up
    assets: dict[str, Path]  # all that its renderer has linked to


class Workshop(ExitStack):
    """It starts a process only for work that repays that, which the entries given with the work decide."""

    def __init__(self, renderer: Renderer, store: NewStore) -> None:
        super().__init__()
        self._renderer, self._store, self._here = renderer, store, partial(_make, renderer)
        self._pool = self.enter_context(Pool(1))

    def start(self, part: Part, entries: Iterable[Entry]) -> Callable[[], list[SiteFile]]:
        """Returns a function that gives its files. The part mustn't link to assets."""
        wait = self._pool_for(_work(entries)).start(self._there, part, self._here)
        return lambda: wait().files

    def make(self, parts: Sequence[Part], entries: Iterable[Entry]) -> Iterator[Made]:
        if (work := _work(entries)) < _LEAST_SHARED:
            yield from map(self._here, parts)
            return
        for made in self._pool_for(work).map(self._there, parts, self._here):
            self._renderer.assets.linked |= made.assets
            yield made

    def _pool_for(self, work: int) -> Pool:
        if not self._pool.has_workers:
            processes = work // _WORK_PER_PROCESS
            self._pool = self.enter_context(Pool(processes, "catalog.portal.site", _MOST_PROCESSES))
        return self._pool

    @cached_property
    def _there(self) -> Callable[[Part], Made]:
        own = self._renderer
        return partial(
            _make_there, pickle.dumps((self._store.draft(), own.settings, own.asset_dirs, own.diff))
        )


def _work(entries: Iterable[Entry]) -> int:
    return sum(len(entry.columns) + _COLUMNS_LIKE_A_PAGE for entry in entries)


def _make(renderer: Renderer, part: Part) -> Made:
    return Made(list(part(renderer)), renderer.last_shown(), dict(renderer.assets.linked))


def _make_there(setup: bytes, part: Part) -> Made:
    return _make(_renderer(setup), part)


@lru_cache(maxsize=1)
def _renderer(setup: bytes) -> Renderer:
    draft, *rest = pickle.loads(setup)
    return Renderer(draft.read(), *rest)
