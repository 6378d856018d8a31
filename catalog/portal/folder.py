"""The site on disk. A ledger lists the files that Catalog made: only those are replaced or removed."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from catalog.errors import CatalogError
from catalog.files import write_atomically
from catalog.portal.addresses import KeptFile, SiteFile

LEDGER = ".catalog-site"
HOME = "index.html"


class Written(NamedTuple):
    files: int
    changed: int


def write_site(folder: Path, files: Iterable[SiteFile]) -> Written:
    """Leaves unchanged files alone, so that hosts and browsers keep their copies."""
    try:
        return _write(folder, files)
    except OSError as error:
        raise CatalogError(f"can't write the site: {error.strerror}", str(error.filename or folder)) from None


def made_files(folder: Path) -> list[str]:
    """The paths of the site in `folder`."""
    if not ((folder / LEDGER).is_file() and (folder / HOME).is_file()):
        raise CatalogError("there is no site here. `catalog docs generate` makes one.", str(folder))
    return sorted(_read_ledger(folder))


def parse_ledger(text: str) -> set[str]:
    return {
        path for path in text.split("\n") if not {"", ".", ".."} & set(path.replace("\\", "/").split("/"))
    }


def _read_ledger(folder: Path) -> set[str]:
    ledger = folder / LEDGER
    return parse_ledger(ledger.read_text("utf-8", "replace")) if ledger.exists() else set()


def _write(folder: Path, files: Iterable[SiteFile]) -> Written:
    earlier = _read_ledger(folder)
    if HOME not in earlier:
        _refuse_if_taken(folder / HOME)
    folder.mkdir(parents=True, exist_ok=True)
    current: set[str] = set()
    folders: set[str] = set()
    changed = 0
    # A path is entered before its file is made, so that an interrupted run leaves nothing unaccounted for.
    with (folder / LEDGER).open("ab", buffering=0) as ledger:
        for file in files:
            path, content = file
            current.add(path)
            if path in earlier:
                changed += not isinstance(file, KeptFile) and _replace(folder / path, content)
                continue
            target = folder / path
            _refuse_if_taken(target)
            ledger.write(f"{path}\n".encode())
            if (parent := path.rpartition("/")[0]) not in folders:
                target.parent.mkdir(parents=True, exist_ok=True)
                folders.add(parent)
            target.write_bytes(content)
            changed += 1
    _remove(folder, earlier - current)
    _replace(folder / LEDGER, "".join(f"{path}\n" for path in sorted(current)).encode())
    return Written(len(current), changed)


def _refuse_if_taken(target: Path) -> None:
    if target.exists():
        raise CatalogError(
            "Catalog did not make this file and won't replace it. Move it, or choose another --site-dir.",
            str(target),
        )


def _replace(target: Path, content: bytes) -> bool:
    with suppress(FileNotFoundError):
        if target.read_bytes() == content:
            return False
    write_atomically(target, content)
    return True


def _remove(folder: Path, paths: set[str]) -> None:
    root = folder.resolve()
    for path in paths:
        parent = (root / path).parent.resolve()
        if parent.is_relative_to(root):  # a link may lead elsewhere
            (root / path).unlink(missing_ok=True)
            with suppress(OSError):  # until a folder isn't empty
                while parent != root:
                    parent.rmdir()
                    parent = parent.parent
