"""What earlier commands wrote in the open, before a value was known to be a secret."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from catalog.api.docs.options import DocsOptions
from catalog.artifacts.concealer import Replacer, found_in, own_text, searchable_secrets
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.writer import encode
from catalog.dictionary.store.file import previous_store_path, store_path
from catalog.events import Event, Report
from catalog.files import write_atomically, writing_to
from catalog.masking.redaction import REDACTED

T = TypeVar("T")


class Leftovers:
    """They have no taint, so they are searched for. As elsewhere, what the project itself spells is left alone."""

    def __init__(self, manifest: Manifest, options: DocsOptions) -> None:
        self._manifest, self._options = manifest, options
        self._secrets = searchable_secrets([*options.secrets, *options.used_secrets])

    def masked(self, record: T) -> T:
        """For an earlier dictionary, and for what was found by comparing with one."""
        found = found_in(encode(record), self._secrets) if self._secrets else []
        return Replacer({each: REDACTED for each in found if each.lower() not in self._own_text}, {})(record)

    def remove(self, report: Report) -> None:
        """Once the new store is written. A cache is deleted, and a record of a run is masked."""
        if not self._secrets:
            return
        target = self._options.target_path
        store, previous = store_path(target), previous_store_path(target)
        caches = [path for path in target.glob("cache/**/*.msgpack") if path != store and self._in(path)]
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
            for name in _records_of_runs(target):
                if found := self._in(name):
                    _mask(Path(name), found)

    def _in(self, path: str | Path) -> list[bytes]:
        """The longest first. One that the new store has too is an ordinary word, such as a field's name."""
        try:
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - there are thousands
                content = file.readall()
        except OSError:
            return []
        return [
            spelt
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


def _records_of_runs(target: Path) -> Iterator[str]:
    yield from (str(target / name) for name in ("run_results.json", "sources.json"))
    for kind in ("compiled", "run"):
        yield from (f"{folder}/{name}" for folder, _, names in os.walk(target / kind) for name in names)


def _delete(path: Path) -> None:
    with writing_to(path):
        path.unlink(missing_ok=True)


def _mask(path: Path, secrets: Iterable[bytes]) -> None:
    """The file keeps its time, or it would pass for a newer run."""
    stat, content = path.stat(), path.read_bytes()
    for secret in secrets:
        content = content.replace(secret, REDACTED.encode())
    write_atomically(path, content)
    with suppress(OSError):
        os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
