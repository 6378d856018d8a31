"""The dictionary as one file, from which a look-up decodes only the entries that it reaches.

Look-ups read this and not the manifest, which every other command overwrites. The file is read whole and
closed, so it can be replaced under a running server.
"""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec

from catalog.cache import key_of_bytes, source_digest
from catalog.dictionary.answers import Diff
from catalog.dictionary.entries import Dictionary, Entry
from catalog.errors import CatalogError
from catalog.files import replacing
from catalog.settings import ProjectSettings
from catalog.version import __version__

T = TypeVar("T")
_encode = msgspec.msgpack.Encoder(enc_hook=str).encode
_LENGTH_SIZE = 8  # the file is the entries one after another, the header, and the header's length
# Besides the modules at the top of the package, these define the store's records and what their fields mean.
FORMAT_FOLDERS = ("artifacts", "consumers", "dictionary")
# Two checkouts can share a version and store different things. Read now, since a running server may be upgraded.
_FORMAT = f"{__version__}+{source_digest(FORMAT_FOLDERS).hex()[:16]}"


class Origin(msgspec.Struct, kw_only=True):
    """What a store was made from. Paths are relative to its folder, so that a project can be moved."""

    artifacts: str
    site: str | None = None  # the portal that was made with it; None if a look-up made it
    project: str | None = None
    project_files: list[str] = []  # and their folders, from `project`
    stamps: list[tuple[str, int, int]] = []  # each artifact's name, size and time of writing
    projects: list[ProjectSettings] = []  # if it has several: each `path` is that of its artifacts


class Label(msgspec.Struct, array_like=True, gc=False):
    """What is needed to resolve a name to an entry without decoding it."""

    id: str
    kind: str
    name: str
    package: str
    relation: str | None
    hidden: bool
    project: str = ""


class _Stored(msgspec.Struct):
    version: str
    stamp: str
    origin: Origin
    labels: list[Label]
    # Each of these is msgpack itself, decoded when it is needed.
    head: memoryview
    column_names: memoryview
    diff: memoryview
    entries: dict[str, tuple[int, int]]  # where each starts and ends
    shards: dict[str, memoryview] = {}  # of the search index


def store_path(target_path: Path) -> Path:
    return target_path / "cache" / "dictionary" / "store.msgpack"


def previous_store_path(target_path: Path) -> Path:
    """The store of the `docs generate` before the last, for `diff --state target`."""
    return store_path(target_path).with_name("previous.msgpack")


def keep_as_previous(target_path: Path, new: Dictionary) -> None:
    """A second name for the file, which costs no copy. Where there are no hard links, none is kept."""
    previous = previous_store_path(target_path)
    with suppress(OSError):
        previous.unlink(missing_ok=True)
        if not new.is_partial:  # or the old one could hold what the new one leaves out
            previous.hardlink_to(store_path(target_path))


def write_store(
    path: Path,
    dictionary: Dictionary,
    origin: Origin,
    search: Mapping[str, bytes | memoryview],
    diff: Diff | None = None,
) -> None:
    with replacing(path) as file:
        NewStore(file, dictionary).finish(origin, search, diff)


class Draft(msgspec.Struct):
    """How another process can read the dictionary from a store that isn't finished."""

    path: str
    head: bytes
    places: dict[str, tuple[int, int]]

    def read(self) -> Dictionary:
        content, decode = memoryview(Path(self.path).read_bytes()), msgspec.msgpack.Decoder(Entry).decode
        dictionary = msgspec.msgpack.decode(self.head, type=Dictionary)
        dictionary.entries = {id_: decode(content[start:end]) for id_, (start, end) in self.places.items()}
        return dictionary


class NewStore:
    """Writes the entries at once. The site is made before `finish`, from the `keys` that say which have changed."""

    def __init__(self, file: BinaryIO, dictionary: Dictionary) -> None:
        self._file, self._dictionary = file, dictionary
        self._places: dict[str, tuple[int, int]] = {}
        self.keys: dict[str, bytes] = {}
        start = 0
        for id_, entry in dictionary.entries.items():
            encoded = _encode(entry)
            self.keys[id_] = key_of_bytes(encoded)
            end = start + file.write(encoded)
            self._places[id_], start = (start, end), end

    def draft(self) -> Draft:
        self._file.flush()
        head = msgspec.structs.replace(self._dictionary, entries={})
        return Draft(self._file.name, _encode(head), self._places)

    def finish(self, origin: Origin, search: Mapping[str, bytes | memoryview], diff: Diff | None) -> None:
        entries = self._dictionary.entries.values()
        header = _Stored(
            version=_FORMAT,
            stamp=os.urandom(8).hex(),
            origin=origin,
            labels=[Label(e.id, e.kind, e.name, e.package, e.relation, e.hidden, e.project) for e in entries],
            head=_packed(msgspec.structs.replace(self._dictionary, entries={})),
            column_names=_packed({e.id: [c.name for c in e.columns] for e in entries if not e.hidden}),
            diff=_packed(diff),
            entries=self._places,
            shards={name: memoryview(shard) for name, shard in search.items()},
        )
        length = self._file.write(_encode(header))
        self._file.write(length.to_bytes(_LENGTH_SIZE))


def _packed(value: object) -> memoryview:
    return memoryview(_encode(value))


class Store(Mapping[str, Entry]):
    """Entries by unique id."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.written_at = path.stat().st_mtime_ns
        content = self._content = memoryview(path.read_bytes())
        header_start = -_LENGTH_SIZE - int.from_bytes(content[-_LENGTH_SIZE:])
        self._stored = self._decode(content[header_start:-_LENGTH_SIZE], _Stored)
        if self._stored.version != _FORMAT:
            raise self._unreadable()
        self.stamp, self.origin = self._stored.stamp, self._stored.origin
        self.labels: Sequence[Label] = self._stored.labels
        self.search = self._stored.shards
        self._decoded: dict[str, Entry] = {}

    def __getitem__(self, id_: str) -> Entry:
        if (entry := self._decoded.get(id_)) is None:
            entry = self._decode(self._content[slice(*self._stored.entries[id_])], Entry)
            # Threads that decode it at once must get the same object.
            entry = self._decoded.setdefault(id_, entry)
        return entry

    def __contains__(self, id_: object) -> bool:
        return id_ in self._stored.entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored.entries)

    def __len__(self) -> int:
        return len(self._stored.entries)

    @cached_property
    def head(self) -> Dictionary:
        """The dictionary without its entries."""
        return self._decode(self._stored.head, Dictionary)

    @cached_property
    def whole(self) -> Dictionary:
        return msgspec.structs.replace(self.head, entries=dict(self))

    @cached_property
    def names(self) -> dict[str, str]:
        return {label.id: label.name for label in self.labels}

    @cached_property
    def distinct_names(self) -> dict[str, str]:
        """A name that several projects have starts with the project's, as look-ups take it."""
        homes = Counter(
            name for name, _ in {(each.name, each.project) for each in self.labels if each.project}
        )
        shared = (each for each in self.labels if each.project and homes[each.name] > 1)
        return self.names | {each.id: f"{each.project}.{each.name}" for each in shared}

    @cached_property
    def column_names(self) -> dict[str, list[str]]:
        return self._decode(self._stored.column_names, dict[str, list[str]])

    @cached_property
    def diff(self) -> Diff | None:
        """What `docs generate --state` found."""
        return None if self._stored.diff == _encode(None) else self._decode(self._stored.diff, Diff)

    def place(self, relative: str) -> Path:
        """Resolves one of the origin's relative paths."""
        return (self.path.parent / relative).resolve()

    @property
    def projects(self) -> list[ProjectSettings]:
        return [
            msgspec.structs.replace(each, path=str(self.place(each.path))) for each in self.origin.projects
        ]

    def belongs_to(self, site_dir: Path) -> bool:
        """Another site's store may hold nodes that this one was made to leave out."""
        return self.origin.site is not None and self.place(self.origin.site) == site_dir.resolve()

    def _decode(self, content: memoryview, record: type[T]) -> T:
        try:
            return msgspec.msgpack.decode(content, type=record)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise self._unreadable() from None

    def _unreadable(self) -> CatalogError:
        cause = "it is damaged, or another version of Catalog wrote it. Run `catalog docs generate`."
        return CatalogError(cause, str(self.path))
