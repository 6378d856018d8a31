"""What earlier commands wrote in the open, before a value was known to be a secret."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

import msgspec

from catalog.api.docs.options import DocsOptions
from catalog.artifacts.concealer import Replacer, found_in, own_text, searchable_secrets
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.writer import encode
from catalog.dictionary.store.file import previous_store_path, store_path
from catalog.events import Event, Report
from catalog.files import write_atomically, writing_to
from catalog.masking.redaction import REDACTED
from catalog.masking.taint import with_leaves
from catalog.parallel import Pool
from catalog.project.cleanup import known_by_name, written_code

T = TypeVar("T")
_Stamp = tuple[int, int, int]  # of a file's content, under any of its names
_LEAST_SHARED_BYTES = 20_000_000  # less is searched before a worker may have started


class Leftovers:
    """They have no taint, so they are searched for. As elsewhere, what the project itself spells is left alone."""

    def __init__(self, manifest: Manifest, options: DocsOptions) -> None:
        self._manifest, self._options = manifest, options
        self._secrets = searchable_secrets([*options.secrets, *options.used_secrets])
        self._harmless: set[_Stamp] = set()

    @contextmanager
    def searching_meanwhile(self) -> Iterator[None]:
        """A worker that is idle searches the caches, so that `remove` needn't search those that stay as they are."""
        caches = self._caches() if self._secrets else []
        with Pool(1) as pool:
            if not pool.has_workers or _size(caches) < _LEAST_SHARED_BYTES:
                yield
                return
            # Not the previous store: the present one is about to take its place.
            previous = previous_store_path(self._options.target_path.resolve())
            kept = [path for path in caches if path != previous]
            wait = pool.start(partial(_stamps_without, list(self._as_bytes)), kept)
            yield
            self._harmless = wait()

    def masked(self, record: T) -> T:
        """For an earlier dictionary, and for what was found by comparing with one."""
        found = found_in(encode(record), self._secrets) if self._secrets else []
        return Replacer({each: REDACTED for each in found if each.lower() not in self._own_text}, {})(record)

    def remove(self, report: Report) -> None:
        """Once the new store is written. A cache is deleted, and a record of a run is masked."""
        if not self._secrets:
            return
        target = self._options.target_path.resolve()
        store, previous = store_path(target), previous_store_path(target)
        caches = [path for path in self._caches() if path != store and self._in(path)]
        single_file = target / "static_index.html"
        # Part of that file is compressed, so the store that was made with it is asked too.
        if (
            not self._options.static
            and single_file.exists()
            and (previous in caches or self._in(single_file))
        ):
            _delete(single_file)
            report(Event(f"Removed the earlier {single_file}, which may show a secret"))
        for path in caches:
            _delete(path)
        if self._options.project_dir:  # or they are dbt's artifacts, which are only read
            packages = {node.package_name for node in self._manifest.nodes.values()}
            for path in (
                target / "run_results.json",
                target / "sources.json",
                *written_code(target, packages),
            ):
                if (found := self._in(path)) and path.resolve() == path:  # and none that a link leads to
                    _mask(path, found)

    def _caches(self) -> list[Path]:
        target = self._options.target_path.resolve()
        return [path for path in known_by_name(target) if path.is_relative_to(target / "cache")]

    def _in(self, path: Path) -> list[str]:
        """The longest first. One that the new store has too is an ordinary word, such as a field's name."""
        try:
            content = b"" if _stamp(path) in self._harmless else path.read_bytes()
        except OSError:
            return []
        return [
            secret
            for spelt, secret in self._as_bytes.items()
            if spelt in content and secret.lower() not in self._own_text and spelt not in self._new_store
        ]

    @cached_property
    def _as_bytes(self) -> dict[bytes, str]:
        return {spelt: each for each in self._secrets for spelt in (encode(each)[1:-1], each.encode())}

    @cached_property
    def _own_text(self) -> str:
        return own_text(self._manifest, "relation_name")

    @cached_property
    def _new_store(self) -> bytes:
        return store_path(self._options.target_path).read_bytes()


def _stamps_without(texts: list[bytes], paths: list[Path]) -> set[_Stamp]:
    stamps = set()
    for path in paths:
        with suppress(OSError):
            stamp, content = _stamp(path), path.read_bytes()
            if not any(text in content for text in texts):
                stamps.add(stamp)
    return stamps


def _stamp(path: Path) -> _Stamp:
    stat = path.stat()
    return stat.st_ino, stat.st_size, stat.st_mtime_ns


def _size(paths: list[Path]) -> int:
    with suppress(OSError):  # another command has just replaced one
        return sum(path.stat().st_size for path in paths)
    return 0


def _delete(path: Path) -> None:
    with writing_to(path):
        path.unlink(missing_ok=True)


def _mask(path: Path, secrets: list[str]) -> None:
    """The file keeps its permissions, and its time, or it would pass for a newer run."""

    def masked(value: object) -> object:
        if not isinstance(value, str):
            return REDACTED if str(value) in secrets else value  # a var may be a number
        for secret in secrets:
            value = value.replace(secret, REDACTED)
        return value

    stat, text = path.stat(), path.read_bytes().decode(errors="replace")
    if path.suffix == ".json":
        write_atomically(path, encode(with_leaves(msgspec.json.decode(text), masked)))
    else:
        write_atomically(path, str(masked(text)).encode())
    with suppress(OSError):
        path.chmod(stat.st_mode)
        os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
