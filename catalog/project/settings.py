"""`dbt_project.yml`, of the project and of each installed package."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from catalog.artifacts.metadata import DBT_VERSION
from catalog.errors import CatalogError
from catalog.masking.taint import plain
from catalog.project.faults import Keys
from catalog.project.files import YamlFile, read_text, refuse_misnamed, walk
from catalog.project.version_ranges import satisfies
from catalog.templating.inputs import Vars
from catalog.templating.renderer import MISSING, render_value

PROJECT_FILE = "dbt_project.yml"
HOOK_KEYS = ("pre-hook", "post-hook", "pre_hook", "post_hook")
_RENDERED_LATER = ("on-run-start", "on-run-end", "vars", "query-comment")
_UNDECODED = re.compile("[\udc80-\udcff]")  # how Python holds a file name's bytes that aren't text
Folder = Annotated[str, msgspec.Meta(pattern=r"^[^\x00]*$")]


def _paths(*defaults: str) -> Any:
    return msgspec.field(default_factory=lambda: list(defaults))


class Dispatch(msgspec.Struct):
    macro_namespace: str
    search_order: list[str]


class QueryComment(msgspec.Struct):
    comment: str | None = None
    append: bool = False
    job_label: bool = msgspec.field(default=False, name="job-label")


class Settings(msgspec.Struct, kw_only=True, rename="kebab"):
    name: str
    version: str | float | None = None
    profile: str | None = None
    require_dbt_version: str | float | list[str] = []
    model_paths: list[Folder] = _paths("models")
    seed_paths: list[Folder] = _paths("seeds")
    test_paths: list[Folder] = _paths("tests")
    analysis_paths: list[Folder] = _paths("analyses")
    macro_paths: list[Folder] = _paths("macros")
    snapshot_paths: list[Folder] = _paths("snapshots")
    function_paths: list[Folder] = _paths("functions")
    docs_paths: list[Folder] | None = None
    asset_paths: list[Folder] = []
    target_path: Folder = "target"
    packages_install_path: Folder = "dbt_packages"
    clean_targets: list[str] | None = None
    vars: dict[str, Any] = {}
    quoting: dict[str, bool] = {}
    dispatch: list[Dispatch] = []
    flags: dict[str, Any] = {}
    on_run_start: str | list[str] = []
    on_run_end: str | list[str] = []
    query_comment: str | QueryComment | None = msgspec.field(default_factory=QueryComment)
    restrict_access: bool = False

    @property
    def source_paths(self) -> list[str]:
        return [
            *self.model_paths, *self.seed_paths, *self.snapshot_paths, *self.analysis_paths,
            *self.macro_paths, *self.test_paths, *self.function_paths,
        ]  # fmt: skip


class SourceFile(NamedTuple):
    package: "Package"
    original_path: Folder  # within the package
    path: str  # within the folder that was searched

    @property
    def shown(self) -> str:
        return self.package.prefix + self.original_path

    @property
    def stem(self) -> str:
        """The file's name in Unicode's composed form (NFC), since macOS may store it decomposed."""
        return unicodedata.normalize("NFC", self.path.rpartition("/")[2].rpartition(".")[0])

    def fqn(self, *names: str) -> list[str]:
        return [self.package.name, *self.path.split("/")[:-1], *names]

    def read(self) -> str:
        return read_text(f"{self.package.folder}/{self.original_path}", self.shown)


@dataclass(eq=False)
class Package:
    """The root project is one too."""

    folder: Path
    prefix: str  # its folder relative to the root project's, with a final slash; empty for the root
    file: YamlFile
    written: dict[str, Any]
    rendered: dict[str, Any]
    settings: Settings
    # By folder, since each is searched for several kinds of file.
    _listings: dict[str, list[str]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.settings.name

    def files(self, folders: list[str], *extensions: str) -> Iterator[SourceFile]:
        """Those with one of the extensions, in any case."""
        seen = set()
        for folder in folders:
            start = os.path.normpath(folder).replace(os.sep, "/")
            if start not in self._listings:
                self._listings[start] = list(walk(self.folder, start))
            for path in self._listings[start]:
                if not path.lower().endswith(extensions):
                    continue
                original = path if start == "." else f"{start}/{path}"
                if original not in seen and not self.is_ignored(original):
                    if not original.isascii() and _UNDECODED.search(original):
                        shown = self.prefix + _UNDECODED.sub("?", original)
                        raise CatalogError("its name isn't UTF-8: rename the file", shown)
                    seen.add(original)
                    yield SourceFile(self, original, path)

    @cached_property
    def is_ignored(self) -> Callable[[str], bool]:
        path = self.folder / ".dbtignore"
        if not path.exists():
            return lambda _: False
        from pathspec import GitIgnoreSpec

        return GitIgnoreSpec.from_lines(read_text(path, self.prefix + path.name).splitlines()).match_file


def find_project(given: str | None) -> Path:
    """The named folder, or else the nearest one from here up that holds a project."""
    start = Path(given or ".").absolute()
    for folder in [start] if given else [start, *start.parents]:
        if (folder / PROJECT_FILE).is_file():
            return folder
    refuse_misnamed(start / PROJECT_FILE)
    raise CatalogError(
        f"there is no {PROJECT_FILE} in {start}: run this in a dbt project, or pass --project-dir"
    )


def render_with(names: Mapping[str, Any]) -> Callable[[str], Any]:
    return lambda text: render_value(text, lambda name: names.get(name, MISSING))


def read_package(folder: Path, prefix: str, names: Mapping[str, Any]) -> Package:
    """Without `target` among the names, the configs of nodes, which may read it, are left unrendered."""

    def is_rendered_later(keys: Keys) -> bool:
        if len(keys) == 1 and "target" not in names and isinstance(written[str(keys[0])], dict):
            return True
        return bool(keys) and (keys[0] in _RENDERED_LATER or str(keys[-1]).strip("+ ") in HOOK_KEYS)

    file = YamlFile.read(folder / PROJECT_FILE, prefix + PROJECT_FILE)
    written = {
        str(key): value for key, value in file.load().items() if value is not None or key == "query-comment"
    }
    rendered = file.rendered(written, render_with(names), is_rendered_later)
    known = rendered if "target" in names else {k: v for k, v in rendered.items() if k != "quoting"}
    return Package(folder, prefix, file, written, rendered, file.convert(plain(known), Settings))


def check_dbt_version(package: Package) -> None:
    required = package.settings.require_dbt_version
    try:
        if not satisfies(DBT_VERSION, required if isinstance(required, list) else [required]):
            raise CatalogError(
                f"{package.name} asks for dbt {required}, and Catalog follows dbt {DBT_VERSION}. "
                "Pass --no-version-check to try it anyway."
            )
    except CatalogError as error:
        raise package.file.locate(error, ["require-dbt-version"]) from None


def installed_packages(root: Package, names: Mapping[str, Any]) -> list[Package]:
    place = root.settings.packages_install_path.rstrip("/")
    found = sorted((root.folder / place).glob(f"*/{PROJECT_FILE}"))
    packages = {root.name: root}
    for path in found:
        package = read_package(path.parent, f"{place}/{path.parent.name}/", names)
        if package.name == "dbt" or packages.setdefault(package.name, package) is not package:
            raise package.file.error(f"the name '{package.name}' is taken by another package", "name")
    return list(packages.values())[1:]


def vars_for(package: Package, root: Package, given: Mapping[str, Any]) -> Vars:
    """The root's vars beat a package's own, and those scoped to the package beat those that aren't."""
    merged: dict[str, Any] = {}
    for declared in (package.settings.vars, root.settings.vars):
        scoped = declared.get(package.name)
        merged |= declared | (scoped if isinstance(scoped, dict) else {})
    return Vars(merged, given)
