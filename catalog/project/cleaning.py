"""`clean`: removing what can be made again, and nothing that can't."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from catalog.errors import CatalogError
from catalog.events import Event, Report, ignore
from catalog.ledger import LEDGER, STAGING, read_ledger, remove_files
from catalog.project.packages.declared import LOCK_FILE, declared_packages, locked_pins
from catalog.project.packages.placing import USUAL_FOLDER, installed_in, own_place
from catalog.project.settings import PROJECT_FILE, Package

HISTORY_FOLDER = ".catalog"
_OWN_FILES = (HISTORY_FOLDER, ".git", PROJECT_FILE, "profiles.yml", "packages.yml", LOCK_FILE)
# What Catalog writes under the target path, besides the site and each package's SQL.
_WRITTEN = (
    "manifest.json", "catalog.json", "run_results.json", "sources.json", "warehouse.json", "lineage.json",
    "static_index.html", f"site/{STAGING}", "cache/yaml.msgpack", "cache/lineage.msgpack",
    "cache/site.msgpack", "cache/portal.lock", "cache/dictionary", "cache/artifacts-????????????????",
)  # fmt: skip


def clean(root: Package, target_path: Path, report: Report = ignore) -> list[Path]:
    """Gives the paths that are gone. Nothing is removed unless every listed path is safe to remove."""
    names = root.settings.clean_targets
    listed = [target_path] if names is None else [root.folder / name for name in names]
    target, packages = own_place(target_path), own_place(root.folder / root.settings.packages_install_path)
    for path in listed:
        if cause := _why_kept(root, own_place(path), is_output=own_place(path) in (target, packages)):
            raise root.file.error(f"{path} {cause}, so it won't be cleaned", "clean-targets")

    pins = locked_pins(root.folder)
    present = {own_place(path): path for path in listed if os.path.lexists(path)}
    for place, path in present.items():
        if place.is_file() and not place.is_symlink():
            # dbt leaves one too, so a project may have listed its database for years.
            report(Event(f"Left {path}: only folders are cleaned.", "warn"))
            continue
        # A database may hold history that can't be built again.
        has_database = place != packages and not place.is_symlink() and any(place.rglob("*.duckdb"))
        # Under a name of the user's choosing, a folder may be shared with the user's files.
        if place == target and (has_database or place.name != "target") and not place.is_symlink():
            _clear_target(place, {root.name, *(str(pin.name) for pin in pins)})
        elif place == packages and place.name != USUAL_FOLDER and not place.is_symlink():
            _remove(*installed_in(place, pins))
            _prune(place)
        elif not has_database:
            _remove(place)
        if place.exists():
            report(Event(f"Left the files in {path} that Catalog did not make.", "warn"))
    return [path for path in present.values() if not os.path.lexists(path)]


def _why_kept(root: Package, place: Path, *, is_output: bool) -> str | None:
    project = root.folder.resolve()
    if not place.is_relative_to(project):
        return "is outside the project"
    for own in _own_paths(root):
        # A project may look for its files from its root down, where its outputs are too.
        is_within = place.is_relative_to(own) and not (is_output and own == project)
        if own.is_relative_to(place) or (is_within and own.is_relative_to(project)):
            return "holds the project's own files"
    return None


def _own_paths(root: Package) -> Iterator[Path]:
    settings = root.settings
    local = [each.local for each in declared_packages(root.folder, lambda text: text) if each.local]
    for name in (
        *settings.source_paths,
        *(settings.docs_paths or ()),
        *settings.asset_paths,
        *_OWN_FILES,
        *local,
    ):
        yield from (own_place(root.folder / name), (root.folder / name).resolve())


def _clear_target(folder: Path, packages: set[str]) -> None:
    if site := read_ledger(folder / "site"):
        remove_files(folder, (f"site/{path}" for path in (*site, LEDGER)))
    patterns = [*_WRITTEN, *(f"{kind}/{name}" for kind in ("compiled", "run") for name in packages)]
    found = [path for pattern in patterns for path in folder.glob(pattern)]
    _remove(*(path for path in found if own_place(path) == path))  # and none that a link leads to
    _prune(*(path.parent for path in found), folder)


def _remove(*paths: Path) -> None:
    for path in paths:
        try:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
        except OSError as error:
            raise CatalogError(f"can't be removed: {error.strerror}", str(path)) from None


def _prune(*folders: Path) -> None:
    for folder in folders:
        with suppress(OSError):  # it isn't empty
            folder.rmdir()
