"""`clean`: removing what Catalog or dbt wrote in the folders of `clean-targets`, and nothing else."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from catalog.errors import CatalogError
from catalog.events import Event, Report, ignore
from catalog.ledger import LEDGER, STAGING, read_ledger, remove_files
from catalog.project.packages.folder import USUAL_FOLDER, installed_in, own_place
from catalog.project.packages.requirements import LOCK_FILE, Requirement, declared_packages, locked_pins
from catalog.project.settings import PROJECT_FILE, Package

HISTORY_FOLDER = ".catalog"
_OWN_FILES = (HISTORY_FOLDER, ".git", PROJECT_FILE, "profiles.yml", "packages.yml", LOCK_FILE)
# What Catalog or dbt writes under a target or log path, besides the caches, the site and the compiled code.
_WRITTEN = (
    "manifest.json", "catalog.json", "run_results.json", "sources.json", "warehouse.json", "lineage.json",
    "consumers.json", "static_index.html", f"site/{STAGING}", "**/.*.catalog-partial", "run_journal.jsonl",
    "partial_parse.msgpack", "graph.gpickle", "graph_summary.json", "semantic_manifest.json", "perf_info.json",
    "dbt.log", "dbt.log.[0-9]", "dbt.log.legacy",
)  # fmt: skip
# The files of each folder. tests/conftest.py fails any test whose project has a cache that isn't here.
_CACHES = {
    "cache": (
        "yaml.msgpack", "templates.msgpack", "parsed.msgpack", "compiled.msgpack", "lineage.msgpack",
        "harmless.msgpack", "site.msgpack", "site_parts.msgpack", "site_shown.msgpack", "usage.json", "portal.lock",
    ),
    "cache/dictionary": ("store.msgpack", "previous.msgpack"),
    "cache/artifacts-????????????????": ("store.msgpack", "lineage.msgpack"),
    "cache/affected-before": ("lineage.msgpack",),
    "cache/affected-now": ("lineage.msgpack",),
    "cache/consumers-before": ("lineage.msgpack",),
    "cache/inherited": ("lineage.msgpack",),
}  # fmt: skip
_CODE = (".sql", ".py", ".csv")  # dbt also writes a seed's statements, under the seed's name


def clean(root: Package, target_path: Path, report: Report = ignore) -> list[Path]:
    """Gives the paths that are gone. Nothing is removed unless every listed path is safe to remove."""
    given = root.settings.clean_targets
    listed = [target_path] if given is None else [root.folder / name for name in given]
    target, packages = own_place(target_path), own_place(root.folder / root.settings.packages_install_path)
    for path in listed:
        if cause := _why_kept(root, own_place(path), is_output=own_place(path) in (target, packages)):
            raise root.file.error(f"{path} {cause}, so it won't be cleaned", "clean-targets")

    pins = locked_pins(root.folder)
    # Read before any is removed.
    names = {root.name, *(str(pin.name) for pin in pins), *(path.name for path in packages.glob("*"))}
    present = {own_place(path): path for path in listed if os.path.lexists(path)}
    for place, path in present.items():
        if place.is_symlink():
            _remove(place)
        elif place.is_file():
            # dbt doesn't remove a listed file either, so a project may have listed its database for years.
            report(Event(f"Left {path}: only folders are cleaned.", "warn"))
        elif place.is_dir():  # unless it went with a folder above it
            if place == packages or place.name == USUAL_FOLDER:
                _remove(*_installed(root, place, pins))
            else:
                if target != place and target.is_relative_to(place) and not target.is_symlink():
                    _clear_output(target, names)
                    _prune(*(each for each in (target, *target.parents) if each.is_relative_to(place)))
                _clear_output(place, names)
            _prune(place)
    for path in filter(Path.is_dir, present.values()):
        report(Event(f"Left the files in {path} that neither Catalog nor dbt wrote.", "warn"))
    return [path for path in present.values() if not os.path.lexists(path)]


def known_by_name(folder: Path) -> list[Path]:
    """The artifacts, logs and caches under a target or log path."""
    caches = (f"{place}/{name}" for place, names in _CACHES.items() for name in names)
    return [path for pattern in (*_WRITTEN, *caches) for path in folder.glob(pattern)]


def written_code(folder: Path, packages: Iterable[str]) -> Iterator[Path]:
    """What was compiled and run, under a target path."""
    # The usual folder may also hold the code of packages that have since been renamed or removed.
    owners = ["*"] if folder.name == "target" else packages
    for pattern in (f"{kind}/{owner}/**/*" for owner in owners for kind in ("compiled", "run")):
        yield from (path for path in folder.glob(pattern) if path.suffix.lower() in _CODE and path.is_file())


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


def _installed(root: Package, folder: Path, pins: list[Requirement]) -> list[Path]:
    """An older dbt records no names of what it installs, so then every package in its own folder counts."""
    declared = declared_packages(root.folder, lambda text: text)
    if not pins and any(not each.local for each in declared):
        pins = [Requirement(name=path.name) for path in folder.iterdir() if not (path / ".git").exists()]
    return installed_in(folder, pins)


def _clear_output(folder: Path, packages: set[str]) -> None:
    if site := read_ledger(folder / "site"):
        remove_files(folder, (f"site/{path}" for path in (*site, LEDGER)))
    found = known_by_name(folder)
    if (page := folder / "index.html").is_file() and b"<title>dbt Docs" in page.read_bytes():
        found.append(page)
    found += written_code(folder, packages)
    found = [path for path in found if own_place(path) == path]  # and none that a link leads to
    _remove(*found)
    parents = {parent for path in found for parent in path.parents if parent.is_relative_to(folder)}
    # A failed write leaves its cache's folder empty.
    parents.update(path for place in _CACHES for path in folder.glob(place) if own_place(path) == path)
    _prune(*sorted(parents, reverse=True))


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
