"""From what a project asks for to one exact version of each package, its packages' packages included."""

import functools
import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from packaging.version import InvalidVersion, Version

from catalog.artifacts.metadata import DBT_VERSION
from catalog.errors import CatalogError
from catalog.project.files import YamlFile
from catalog.project.packages import hub
from catalog.project.packages.declared import Requirement, declared_packages
from catalog.project.packages.fetching import fetch_git, fetch_tarball
from catalog.project.settings import PROJECT_FILE
from catalog.project.versions import satisfies

_MAX_ROUNDS = 50


@dataclass(frozen=True)
class Fetched:
    pinned: Requirement  # as the lock file records it, secrets still as templates
    folder: Path
    needs: list[Requirement]


class Resolver:
    def __init__(
        self, project: Path, scratch: Path, render: Callable[[str], Any], render_secrets: Callable[[str], Any]
    ) -> None:
        self._project, self._scratch = project, scratch
        self._render, self._render_secrets = render, render_secrets
        self._listing = functools.cache(hub.listing)
        self._fetched: dict[bytes, Fetched] = {}

    def resolve(self, wanted: Sequence[Requirement]) -> list[Fetched]:
        """A version can change what else is needed, so this repeats until nothing changes."""
        chosen: list[Fetched] = []
        for _ in range(_MAX_ROUNDS):
            mentions: dict[str, list[Requirement]] = {}
            for requirement in (*wanted, *(need for package in chosen for need in package.needs)):
                mentions.setdefault(requirement.place, []).append(requirement)
            previous, chosen = chosen, [self.fetch(self._pin(same)) for same in mentions.values()]
            if chosen == previous:
                return chosen
        raise CatalogError("the packages' requirements never settle on one set of versions")

    def _pin(self, mentions: list[Requirement]) -> Requirement:
        first = mentions[0]
        if first.git:
            revisions = {str(mention.revision) for mention in mentions if mention.revision}
            if len(revisions) > 1:
                raise CatalogError(
                    f"{first.git} is asked for at different revisions: {', '.join(sorted(revisions))}"
                )
            return msgspec.structs.replace(first, revision=min(revisions, default=None))
        if not first.package:
            return first
        bounds = [bound for mention in mentions for bound in mention.bounds]
        if not first.bounds:
            raise CatalogError(f"the package {first.package} needs a `version`")
        releases = self._listing(first.package).versions
        allows_prerelease = any(mention.install_prerelease for mention in mentions)
        fitting = [
            number
            for number in releases
            if (version := _version(number))
            and satisfies(number, bounds)
            and (allows_prerelease or not version.is_prerelease or number in map(str, bounds))
        ]
        if not fitting:
            known = ", ".join(sorted(filter(_version, releases), key=Version)[-5:])
            raise CatalogError(
                f"no version of {first.package} is {' and '.join(map(str, bounds))}. The latest are {known}."
            )
        best = max(fitting, key=lambda number: (_runs_here(releases[number]), Version(number)))
        return Requirement(package=first.package, version=best)

    def fetch(self, pinned: Requirement) -> Fetched:
        key = msgspec.json.encode(pinned)
        if key not in self._fetched:
            self._fetched[key] = self._fetch(pinned)
        return self._fetched[key]

    def _fetch(self, pinned: Requirement) -> Fetched:
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        if pinned.local:
            folder = (self._project / pinned.local).resolve()
        elif pinned.git:
            url = self._render_secrets(pinned.git)
            url = str(self._project / url) if url.startswith(".") else url
            commit = fetch_git(url, (pinned.revision and str(pinned.revision)) or None, folder)
            pinned, folder = (
                msgspec.structs.replace(pinned, revision=commit),
                folder / (pinned.subdirectory or ""),
            )
        elif pinned.package:
            release = self._listing(pinned.package).versions.get(str(pinned.version))
            if release is None:
                raise CatalogError(f"the hub has no version {pinned.version} of {pinned.package}")
            folder = fetch_tarball(release.downloads.tarball, folder)
        else:
            folder = fetch_tarball(self._render_secrets(pinned.tarball or ""), folder)
        if not (folder / PROJECT_FILE).is_file():
            raise CatalogError(f"{pinned.place} isn't a dbt package: it has no {PROJECT_FILE}")
        name = str(YamlFile.read(folder / PROJECT_FILE, f"{pinned.place}/{PROJECT_FILE}").load().get("name"))
        if not name.isidentifier():
            raise CatalogError(
                f"{pinned.place} is named '{name}', and a package's name is letters, digits and _"
            )
        needs = declared_packages(folder, self._render)
        for need in needs:
            if need.local and pinned.local:  # relative to the package that names it
                need.local = os.path.relpath(folder / need.local, self._project.resolve())
        return Fetched(msgspec.structs.replace(pinned, name=name), folder, needs)


def _version(number: str) -> Version | None:
    try:
        return Version(number)
    except InvalidVersion:
        return None


def _runs_here(release: hub.Release) -> bool:
    required = release.require_dbt_version or []
    return satisfies(DBT_VERSION, [required] if isinstance(required, str) else required)
