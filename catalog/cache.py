"""A disposable store of results, each under a hash of everything that it was computed from.

Each file is signed with a key in the user's own cache folder. One that is damaged, that other code wrote, or that
came with someone else's target folder reads as empty. That is why a cache may hold compiled code.

A file is one or more signed parts. After a small change a part is appended, which costs less than writing it all.
"""

import functools
import hashlib
import hmac
import os
import sys
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from catalog.files import Unwritable, replacing, write_atomically, writing_to

V = TypeVar("V")
_KEY_SIZE = 20
_LENGTH_SIZE = 8
_ENTRIES_PER_PART = 1_000  # so that saving needs no second copy of them all
_SLACK = 1.05  # how much larger than its live entries a file may grow before it is rewritten
_encode = msgspec.msgpack.Encoder(enc_hook=repr).encode


def content_key(*inputs: object) -> bytes:
    """A hash of anything that msgpack can hold, records included. The order of a mapping counts."""
    return key_of_bytes(_encode(inputs))


def key_of_bytes(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:_KEY_SIZE]


def private_key(*inputs: object) -> bytes:
    """A hash of what may hold a secret. Without the user's key, it can't be used to test guesses."""
    return _signature(ascii(inputs).encode())


class Cache(Generic[V]):
    """Values are copied in and out, so a caller may change them. With no path, nothing is kept."""

    def __init__(self, path: Path | None, value_type: type[V]) -> None:
        self._path = path
        self._decoder = msgspec.msgpack.Decoder(value_type)
        self._file_size = 0
        self._must_rewrite = False
        _signing_key()  # here, or two threads could each make a key
        # Reading and hashing release the GIL, so the caller works on until it first needs an entry.
        loader = ThreadPoolExecutor(1)
        self._loading = loader.submit(_load, path) if path else None
        loader.shutdown(wait=False)
        self._used: dict[bytes, msgspec.Raw] = {}
        self._new: dict[bytes, msgspec.Raw] = {}

    @functools.cached_property
    def _stored(self) -> dict[bytes, msgspec.Raw]:
        entries, self._file_size = self._loading.result() if self._loading else ({}, 0)
        return entries

    def __contains__(self, key: bytes) -> bool:
        return key in self._stored or key in self._used

    def get(self, key: bytes) -> V | None:
        try:
            encoded = self._used[key] = self._used.get(key) or self._stored[key]
            return self._decoder.decode(encoded)
        except (KeyError, msgspec.DecodeError):
            return None

    def put(self, key: bytes, value: V) -> None:
        if self._path:
            self.put_encoded(key, msgspec.msgpack.encode(value))

    def put_encoded(self, key: bytes, encoded: bytes) -> None:
        self._used[key] = raw = msgspec.Raw(encoded)
        if self._stored.get(key) != raw or key in self._new:
            self._new[key] = raw

    def discard(self, key: bytes) -> None:
        """Its bytes leave the file too, at the next `save`."""
        for entries in (self._stored, self._used, self._new):
            entries.pop(key, None)
        self._must_rewrite = True

    def save(self, spare_bytes: int = 0) -> None:
        """Keep the entries that were got or put, and of the others the most recently used, up to `spare_bytes`."""
        kept = dict(self._used)
        for key, encoded in self._stored.items() if spare_bytes else ():
            if key not in kept and (spare_bytes := spare_bytes - len(encoded)) >= 0:
                kept[key] = encoded
        is_changed = self._must_rewrite or self._new or len(kept) != len(self._stored)
        if not (self._path and is_changed):
            return
        may_append = self._file_size and not self._must_rewrite
        with suppress(Unwritable):  # a read-only folder only makes the next run slower
            if may_append and self._file_size + _size(self._new) < _size(kept) * _SLACK:
                part = b"".join(_parts(self._new))
                with writing_to(self._path), self._path.open("ab", buffering=0) as end:
                    self._file_size += end.write(part)
                self._stored |= self._new
            else:
                with replacing(self._path) as file:
                    file.writelines(_parts(kept))
                self._stored, self._file_size = kept, _size(kept)
            self._new, self._must_rewrite = {}, False


def _size(entries: dict[bytes, msgspec.Raw]) -> int:
    return sum(map(len, entries.values())) + _KEY_SIZE * len(entries)


def _parts(entries: dict[bytes, msgspec.Raw]) -> Iterator[bytes]:
    items = list(entries.items())
    for start in range(0, len(items), _ENTRIES_PER_PART):
        body = msgspec.msgpack.encode(dict(items[start : start + _ENTRIES_PER_PART]))
        yield _signature(body) + len(body).to_bytes(_LENGTH_SIZE) + body


def _load(path: Path) -> tuple[dict[bytes, msgspec.Raw], int]:
    """The entries and the file's size. Nothing is trusted if any part is damaged."""
    entries: dict[bytes, msgspec.Raw] = {}
    try:
        rest = content = memoryview(path.read_bytes())
    except OSError:
        return {}, 0
    while rest:
        start = _KEY_SIZE + _LENGTH_SIZE
        end = start + int.from_bytes(rest[_KEY_SIZE:start])
        if not hmac.compare_digest(rest[:_KEY_SIZE], _signature(rest[start:end])):
            return {}, 0
        entries |= msgspec.msgpack.decode(rest[start:end], type=dict[bytes, msgspec.Raw])
        rest = rest[end:]
    return entries, len(content)


def _signature(body: bytes | memoryview) -> bytes:
    return hmac.digest(_signing_key(), body, "sha256")[:_KEY_SIZE]


@functools.cache
def _signing_key() -> bytes:
    return _user_key() + _code_key()


def user_folder() -> Path | None:
    """For what all of a user's projects share. None if the user has no home folder."""
    folder = Path(os.environ.get("XDG_CACHE_HOME", ""))
    with suppress(RuntimeError):
        # A relative one would be in the project.
        return (folder if folder.is_absolute() else Path.home() / ".cache") / "catalog"
    return None


def _user_key() -> bytes:
    """Made on first use. If it can't be stored, no cache outlives this process."""
    fresh = os.urandom(_KEY_SIZE)
    if not (folder := user_folder()):
        return fresh
    with suppress(OSError, Unwritable):
        path = folder / "key"
        if path.exists() and len(stored := path.read_bytes()) == _KEY_SIZE:
            return stored
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(path, fresh)
        path.chmod(0o600)
    return fresh


def _code_key() -> bytes:
    """Python's version and Catalog's own source: two checkouts can share a version and still compute differently."""
    return sys.version.encode() + source_digest()


def source_digest(only: Collection[str] | None = None) -> bytes:
    """A hash of Catalog's modules: those at the top of the package, and those in all its folders or `only` these."""
    package, digest = str(Path(__file__).parent), hashlib.sha256()
    for folder, folders, names in os.walk(package):  # pathlib would take twice as long
        wanted = only if only and folder == package else folders
        folders[:] = sorted(name for name in wanted if name != "__pycache__")
        for name in sorted(name for name in names if name.endswith(".py") and not name.startswith(".")):
            with open(f"{folder}/{name}", "rb", buffering=0) as file:  # noqa: PTH123
                digest.update(file.readall())
    return digest.digest()
