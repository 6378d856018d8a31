"""Reading `consumers` in `catalog.yml`, the flag that overrides it, and the files that they name."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from catalog.consumers.record import Consumer
from catalog.errors import did_you_mean
from catalog.events import Report
from catalog.settings import ConsumerSettings, Settings

if TYPE_CHECKING:
    from catalog.project.files import YamlFile


def read_listed_consumers(written: object, file: "YamlFile", folder: Path) -> tuple[ConsumerSettings, ...]:
    found, known = [], ConsumerSettings.__struct_fields__
    for at, entry in enumerate(written if isinstance(written, list) else [written]):
        keys: tuple[str | int, ...] = ("consumers", at) if isinstance(written, list) else ("consumers",)
        given = {"path": entry} if isinstance(entry, str) else entry
        if not isinstance(given, dict):
            raise file.error("each of `consumers` is a path, or has one under `path`.", *keys)
        for key in (str(key) for key in given if key not in known):
            hint = did_you_mean(key.lower(), known) or f" The settings are {', '.join(known)}."
            raise file.error(f"there is no setting '{key}'.{hint}", *keys, key)
        listed = file.convert({k: v for k, v in given.items() if v is not None}, ConsumerSettings, *keys)
        if listed.url and not listed.url.lower().startswith(("https://", "http://")):
            raise file.error("`url` must start with https:// or http://.", *keys, "url")
        if not listed.path.strip():
            raise file.error("a path under `consumers` is empty.", *keys)
        found.append(replace(listed, path=str((folder / listed.path.replace("\\", "/")).resolve())))
    return tuple(found)


def chosen_consumers(
    flag: str | Path | Sequence[str | Path] | None, listed: Sequence[ConsumerSettings]
) -> Sequence[ConsumerSettings]:
    """A path that the flag names keeps the settings that the file gives it."""
    paths = [str(Path(each).resolve()) for each in ([flag] if isinstance(flag, str | Path) else flag or ())]
    by_path = {each.path: each for each in listed}
    return [by_path.get(path) or ConsumerSettings(path) for path in paths] or listed


def watched_consumers(flag: Sequence[str | Path], settings: Settings) -> list[Path]:
    return [Path(each.path) for each in chosen_consumers(flag, settings.consumers)]


def consumers_in(
    listed: Sequence[ConsumerSettings],
    project: Path,
    secrets: Sequence[str],
    report: Report,
    *,
    for_pages: bool = True,
) -> list[Consumer]:
    """Without secrets."""
    if not listed:
        return []
    from catalog.consumers.discovery import read_consumers
    from catalog.dictionary.build.redaction.artifacts import discreet_consumers

    return discreet_consumers(read_consumers(listed, project, report, for_pages=for_pages), secrets, project)
