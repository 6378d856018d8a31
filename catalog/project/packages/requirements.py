"""`packages.yml`, `dependencies.yml` and `package-lock.yml`."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from catalog.errors import CatalogError
from catalog.project.files import YamlFile

LOCK_FILE = "package-lock.yml"


class Requirement(msgspec.Struct, kw_only=True, omit_defaults=True):
    """Exactly one of `package` (on the hub), `git`, `tarball` and `local` says where it is."""

    name: str | None = None
    package: str | None = None
    git: str | None = None
    tarball: str | None = None
    local: str | None = None
    version: str | float | list[str | float] | None = None
    revision: str | float | None = None
    subdirectory: str | None = None
    install_prerelease: bool = False
    warn_unpinned: bool | None = None
    unrendered: dict[str, Any] = {}  # the entry as it was written

    @property
    def place(self) -> str:
        """Identifies the package, whichever version is asked for."""
        if self.package:
            return self.package.lower()
        if self.git:
            return f"{self.git.removesuffix('.git')}/{self.subdirectory or ''}"
        return self.tarball or self.local or ""

    @property
    def bounds(self) -> list[str | float]:
        if isinstance(self.version, list):
            return self.version
        return [self.version] if self.version else []

    def as_locked(self) -> "Requirement":
        """An address stays as it was written, since any variable in it may be a token."""
        written = {kind: self.unrendered[kind] for kind in ("git", "tarball") if kind in self.unrendered}
        return msgspec.structs.replace(self, **written, warn_unpinned=None, unrendered={})


def locked_digest(folder: Path) -> str | None:
    if not (folder / LOCK_FILE).exists():
        return None
    return str(YamlFile.read(folder / LOCK_FILE, LOCK_FILE).load().get("sha1_hash"))


def locked_pins(folder: Path) -> list[Requirement]:
    """The packages that were last installed, if the lock file can say."""
    with suppress(CatalogError):
        pins = read_requirements(folder / LOCK_FILE, lambda text: text)
        return [pin for pin in pins if pin.name and pin.name.isidentifier()]
    return []


def declared_packages(folder: Path, render: Callable[[str], Any]) -> list[Requirement]:
    for name in ("packages.yml", "dependencies.yml"):
        if (folder / name).is_file() and (found := read_requirements(folder / name, render)):
            return found
    return []


def read_requirements(path: Path, render: Callable[[str], Any]) -> list[Requirement]:
    file = YamlFile.read(path, path.name)
    written = file.load()
    content = file.rendered(written, render, lambda _: False)
    if content.get("projects") and path.name == "packages.yml":
        raise file.error("`projects` belongs in dependencies.yml", "projects")
    listed = file.convert(content.get("packages") or [], list[dict[str, Any]], "packages")
    requirements = []
    for index, item in enumerate(listed):
        keys = {key.replace("-", "_"): value for key, value in item.items()}
        fields = keys | {"unrendered": written["packages"][index]}
        requirements.append(file.convert(fields, Requirement, "packages", index))
        if sum(bool(keys.get(key)) for key in ("package", "git", "tarball", "local")) != 1:
            cause = "Catalog doesn't support `private` packages: use `git`" if "private" in keys else None
            raise file.error(
                cause or "a package needs one of package, git, tarball or local", "packages", index
            )
    return requirements


def digest(requirements: list[Requirement]) -> str:
    """The lock file's record of what was asked for. It is dbt's, so each tool honours the other's lock."""
    fields = {
        "package": ("version", "install_prerelease"),
        "git": ("revision", "subdirectory"),
        "tarball": (),
        "local": (),
    }
    texts = []
    for requirement in requirements:
        kind = next(kind for kind in fields if getattr(requirement, kind))
        entry = {name: getattr(requirement, name) for name in (kind, "unrendered", *fields[kind])}
        if requirement.name:
            entry["name"] = requirement.name
        if kind == "git":
            entry["warn-unpinned"] = requirement.warn_unpinned
        texts.append(json.dumps(entry, sort_keys=True, default=str))
    return hashlib.sha1("\n".join(sorted(texts)).encode()).hexdigest()
