"""Which other entries a page shows, so that it is rendered again only when one of those changes."""

from collections.abc import Iterator, Mapping

from catalog.dictionary.entries import Entries, Entry


class Shown(Mapping[str, Entry]):
    """The entries as pages read them. `ids` gets each one that is asked for, whether or not it exists."""

    def __init__(self, entries: Entries) -> None:
        self._entries = entries
        self.ids: set[str] = set()

    def __getitem__(self, id_: str) -> Entry:
        self.ids.add(id_)
        return self._entries[id_]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
