"""Atomic writes and file locks: neither a reader nor a crash sees half a file."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from catalog.errors import CatalogError

if TYPE_CHECKING:
    from filelock import BaseFileLock

_PARTIAL = ".catalog-partial"


class Unwritable(CatalogError):
    """A full disk, or a folder that may not be written to."""


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Name `path` in the error, since the system's names no file or a temporary one."""
    try:
        yield
    except OSError as error:
        raise Unwritable(f"can't be written: {error.strerror or error}", str(path)) from None


def partial_file(path: Path, label: str = "") -> Path:
    """A hidden name beside `path`, which no other thread uses."""
    return path.with_name(f".{os.getpid()}-{threading.get_ident()}{label}{_PARTIAL}")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole."""
    partial = partial_file(path)
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                yield file
            partial.replace(path)
        except BaseException:
            partial.unlink(missing_ok=True)
            raise


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def remove_partial_files(folder: Path, before: float) -> None:
    """Remove those that a killed command left. One modified since `before` may be a running command's."""
    for path in folder.glob(f".*{_PARTIAL}"):
        with suppress(OSError):
            if path.stat().st_mtime < before:
                path.unlink()


def file_lock(path: Path) -> "BaseFileLock":
    """Always an operating system lock, never a marker file, so that a killed process frees it."""
    from filelock import FileLock

    return FileLock(path, thread_local=False, poll_interval=0.01, fallback_to_soft=False)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits until no other process or thread holds the lock."""
    lock = file_lock(path)
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    with suppress(OSError):  # some network file systems have no locks
        lock.acquire()
    try:
        yield
    finally:
        with suppress(OSError):
            lock.release()
