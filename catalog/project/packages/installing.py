"""`deps`: fetch everything first, then swap it in, so that a failure leaves the installed packages alone."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

import msgspec
import yaml

from catalog.errors import CatalogError
from catalog.events import Event, Report
from catalog.files import write_atomically
from catalog.flags import Flags
from catalog.project.files import YamlFile
from catalog.project.packages.declared import (
    LOCK_FILE,
    Requirement,
    declared_packages,
    digest,
    read_requirements,
)
from catalog.project.packages.resolving import Fetched, Resolver
from catalog.project.settings import PROJECT_FILE, Package, render_with
from catalog.redaction import SECRET_PREFIX
from catalog.templating.functions import base_names, secret_env_var


def install_packages(
    root: Package, flags: Flags, report: Report, *, upgrade: bool, lock_only: bool
) -> list[Requirement]:
    render_secrets = render_with(base_names(flags, report) | {"env_var": secret_env_var})

    def render(text: str) -> Any:
        """An address with a secret stays a template until it is used, so the lock file never holds one."""
        return text if SECRET_PREFIX in text else render_secrets(text)

    wanted = declared_packages(root.folder, render)
    if not wanted:
        report(Event("The project declares no packages."))
        return []
    lock = root.folder / LOCK_FILE
    with tempfile.TemporaryDirectory() as scratch:
        resolver = Resolver(root.folder, Path(scratch), render, render_secrets)
        if (
            not upgrade
            and lock.exists()
            and YamlFile.read(lock, lock.name).load().get("sha1_hash") == digest(wanted)
        ):
            packages = list(map(resolver.fetch, read_requirements(lock, render)))
        else:
            packages = resolver.resolve(wanted)
            pins = [msgspec.structs.replace(package.pinned, unrendered={}) for package in packages]
            content = {"packages": msgspec.to_builtins(pins), "sha1_hash": digest(wanted)}
            write_atomically(lock, yaml.safe_dump(content, sort_keys=False).encode())
        if not lock_only:
            _swap_in(packages, root.folder / root.settings.packages_install_path, report)
    return [package.pinned for package in packages]


def _swap_in(packages: list[Fetched], folder: Path, report: Report) -> None:
    names = [str(package.pinned.name) for package in packages]
    if repeated := {name for name in names if names.count(name) > 1}:
        raise CatalogError(f"two different packages are named '{min(repeated)}'")
    folder.mkdir(parents=True, exist_ok=True)
    originals = [package.folder for package in packages if package.pinned.local]
    for installed in folder.iterdir():
        if installed.is_symlink():
            installed.unlink()
        elif (installed / PROJECT_FILE).is_file() and installed.resolve() not in originals:
            shutil.rmtree(installed)
    for name, package in zip(names, packages, strict=True):
        pinned, place = package.pinned, folder / name
        if not pinned.local:
            shutil.move(package.folder, place)
        elif place.resolve() != package.folder:
            place.symlink_to(package.folder, target_is_directory=True)
        report(Event(f"Installed {name} {pinned.version or pinned.revision or pinned.local or ''}".rstrip()))
