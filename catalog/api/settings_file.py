"""Reading `catalog.yml`, and the var `catalog_site` that overrides its `site`."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from catalog.errors import CatalogError, did_you_mean
from catalog.events import Event, Report, ignore
from catalog.settings import IMAGE_SUFFIXES, ProjectSettings, Settings, SiteSettings
from catalog.spelling import meant_key

if TYPE_CHECKING:
    from catalog.project.files import YamlFile

Fail = Callable[[str, str], CatalogError]  # from a cause and the key that it is about

_NAMES = ("catalog.yml", "catalog.yaml")
_HEX_COLOR = re.compile(r"#(?:[0-9a-fA-F]{3}){1,2}")


class _File(msgspec.Struct):
    """The file's keys, as they are written."""

    site: dict[str, Any] | None = None
    usage: Any = None
    sensitive: list[str] | str | None = None
    glossary: Any = None
    consumers: Any = None
    projects: Any = None


def read_settings(project_dir: Path | None, report: Report) -> Settings:
    """From the project's root or else the working directory. Paths in the file start at its folder."""
    folders = [project_dir, Path()] if project_dir else [Path()]
    path = next((folder / name for folder in folders for name in _NAMES if (folder / name).is_file()), None)
    if path is None:
        return Settings()
    from catalog.api.consumers_file import read_listed_consumers
    from catalog.api.glossary_file import read_glossary
    from catalog.api.projects_file import read_listed_projects
    from catalog.api.usage_setting import read_usage
    from catalog.project.files import YamlFile  # slow to import

    file = YamlFile.read(path, path.name)
    content = file.load(_refuse)
    known = frozenset(_File.__struct_fields__)
    if content and not any(key in known or meant_key(str(key), known) for key in content):
        # Other tools have a file of this name, and so may a folder of dbt's property files.
        report(Event(f"{path.name} is ignored: it has none of the keys {', '.join(sorted(known))}", "warn"))
        return Settings()
    _check_keys(content, _File.__struct_fields__, file.error)
    written = file.convert(content, _File)
    site = _site(SiteSettings(), written.site, path.parent, lambda cause, key: file.error(cause, "site", key))
    usage = read_usage(written.usage or [], path.parent, file)
    glossary = read_glossary(written.glossary, file) if written.glossary else ()
    consumers = read_listed_consumers(written.consumers, file, path.parent) if written.consumers else ()
    projects = read_listed_projects(written.projects, file, path.parent) if written.projects else ()
    return Settings(
        site=site,
        usage=usage,
        sensitive=_sensitive(written.sensitive, file),
        glossary=glossary,
        consumers=consumers,
        projects=projects,
    )


def home_and_settings(project_dir: str | None) -> tuple[Path | None, Settings]:
    """The current project's folder and its settings. The folder is None where `catalog.yml` only lists projects."""
    from catalog.project.settings import find_project

    def own_settings(folder: Path) -> Settings:
        return read_settings(folder, ignore) if any((folder / n).is_file() for n in _NAMES) else Settings()

    start = Path(project_dir or ".")
    if not (start / "dbt_project.yml").is_file() and (settings := own_settings(start)).projects:
        return None, settings
    try:
        home = find_project(project_dir).resolve()
    except CatalogError:
        return None, Settings()
    return home, own_settings(home)


def with_site_var(
    settings: Settings, var: object, project_dir: Path, where: str = "dbt_project.yml"
) -> Settings:
    """Each key of the var `catalog_site` overrides that of the file's `site`."""

    def fail(cause: str, _: str) -> CatalogError:
        return CatalogError(f"in the var `catalog_site`: {cause}", where)

    return replace(settings, site=_site(settings.site, var, project_dir, fail))


def project_of(artifacts: Path, project_dir: str | Path | None) -> Path | None:
    """The project that is named or, as dbt's target folder is usually in it, the artifacts' parent."""
    if project_dir:
        return Path(project_dir)
    folders = (artifacts.resolve().parent, Path())
    return next((folder for folder in folders if (folder / "dbt_project.yml").is_file()), None)


def root_for(artifacts: Sequence[Path], project_dir: str | Path | None) -> Path | None:
    """The folder to read settings from. With several projects, it is the portal's own and not any one project's."""
    if artifacts[1:]:
        return Path(project_dir or ".")
    return project_of(artifacts[0], project_dir)


def projects_in(folders: Sequence[Path], settings: Settings) -> list[ProjectSettings]:
    """Those of a repeated `--artifacts`, each with what `catalog.yml` says of that folder or of its project."""
    listed = {Path(each.path): each for each in settings.projects}
    return [
        replace(listed.get(folder) or listed.get(folder.parent) or ProjectSettings(""), path=str(folder))
        for folder in map(Path.resolve, folders)
    ]


def artifact_folders(given: "str | Path | Sequence[str | Path] | None") -> list[Path]:
    paths = [given] if isinstance(given, str | Path) else given or ()
    return list({folder.resolve(): folder for folder in map(artifacts_folder, paths)}.values())


def artifacts_folder(path: str | Path) -> Path:
    """People name the manifest as often as its folder."""
    return Path(path).parent if Path(path).name == "manifest.json" else Path(path)


def settings_for_artifacts(
    artifacts: Sequence[Path], project_dir: str | Path | None, vars: dict[str, Any], report: Report
) -> Settings:
    root = root_for(artifacts, project_dir)
    settings = read_settings(root, report)
    if "catalog_site" in vars:
        return with_site_var(settings, vars["catalog_site"], root or Path(), "--vars")
    return with_site_var(settings, _site_var(root / "dbt_project.yml", report), root) if root else settings


def _site_var(path: Path, report: Report) -> object:
    """Artifacts hold no vars. They need no project either, so one that can't be read is only a warning."""
    from catalog.project.files import YamlFile

    try:
        file = YamlFile.read(path, path.name) if path.is_file() else None
        project = file.load() if file and "catalog_site" in file.text else {}
    except CatalogError as error:
        report(Event(f"The var `catalog_site` wasn't read: {error}", "warn"))
        return None
    if not isinstance(shared := project.get("vars"), dict):
        return None
    own = shared.get(str(project.get("name")))
    return (shared | own if isinstance(own, dict) else shared).get("catalog_site")


def _site(base: SiteSettings, written: object, folder: Path, fail: Fail) -> SiteSettings:
    if not written:
        return base
    if not isinstance(written, dict):
        raise fail("expected keys and values, such as `title: Acme data`.", "")
    _check_keys(written, SiteSettings.__struct_fields__, fail)
    given: dict[str, Any] = {}
    for key, value in written.items():
        if value is None and key == "color":
            raise fail("`color` is empty. Put it in quotes, since # starts a comment.", key)
        if value is not None and not isinstance(value, str):
            raise fail(f"`{key}` must be text. Put it in quotes.", key)
        if value:
            given[key] = (folder / value).resolve() if key in ("logo", "templates") else value
    if "color" in given and not _HEX_COLOR.fullmatch(given["color"]):
        raise fail(f"`color` must be a hex colour such as '#0b6e4f', not '{given['color']}'.", "color")
    if "logo" in given and not (given["logo"].is_file() and given["logo"].suffix.lower() in IMAGE_SUFFIXES):
        raise fail(f"`logo` must be an image file in the project, and '{written['logo']}' is not.", "logo")
    if "templates" in given and not given["templates"].is_dir():
        cause = f"`templates` must be a folder in the project, and '{written['templates']}' is not."
        raise fail(cause, "templates")
    site = replace(base, **given)
    try:
        site.parse_repository()
    except ValueError as error:
        raise fail(str(error), "repository") from None
    return site


def _sensitive(written: list[str] | str | None, file: "YamlFile") -> tuple[str, ...]:
    if written is None:
        return Settings().sensitive
    names = written.split(",") if isinstance(written, str) else written
    if not all(name.strip() for name in names):
        raise file.error("under `sensitive`, a tag's name is empty", "sensitive")
    return tuple(dict.fromkeys(name.strip() for name in names))


def _check_keys(written: dict[Any, Any], known: Iterable[str], fail: Fail) -> None:
    for key in map(str, written):
        if key not in known:
            hint = did_you_mean(key.lower(), known) or f" The settings are {', '.join(known)}."
            raise fail(f"there is no setting '{key}'.{hint}", key)


def _refuse(slip: CatalogError) -> None:
    raise slip
