"""Finding the files under each `--consumers PATH`, and giving them to the readers."""

import os
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path

from msgspec.structs import replace

from catalog import limits
from catalog.consumers.record import Consumer, Files, Place, consumer_id, relation
from catalog.errors import CatalogError
from catalog.events import Event, Report
from catalog.settings import ConsumerSettings

# Each reader's module, and the endings of the files that make it worth importing.
READERS = {
    "saved_sql": (".sql",),
    "lookml": (".lkml", ".lookml"),
    "superset": (".zip", ".yaml", ".yml"),
}
_SKIPPED = ("node_modules", "__pycache__", "__MACOSX")


def read_consumers(
    settings: Sequence[ConsumerSettings], project: Path, report: Report, *, for_pages: bool = True
) -> list[Consumer]:
    """Files' paths are relative to `project`. With `for_pages`, those outside it hide the machine's folders."""
    found: dict[str, Consumer] = {}
    seen: set[Path] = set()
    for given in settings:
        path = Path(given.path)
        listed = _listed(path)
        files = _files(
            path, [each for each in listed if each not in seen], project.resolve(), for_pages, report
        )
        seen.update(listed)
        consumers = [_settled(each, given) for name in _readers(files) for each in _read(name, files)]
        if not consumers and (files.paths or not listed):
            report(Event(f"{files.shown(path)} has no consumer of a kind that Catalog reads", "warn"))
        for consumer in _named_apart(consumers, set(found)):
            found[consumer.id] = consumer
    return list(found.values())


def _settled(consumer: Consumer, given: ConsumerSettings) -> Consumer:
    url = consumer.url
    if url and url.startswith("/"):
        url = given.url and given.url.rstrip("/") + url
    return replace(consumer, url=url, owner=consumer.owner or given.owner, names=given.names)


def _readers(files: Files) -> list[str]:
    names = [path.name.lower() for path in files.paths]
    return [reader for reader, endings in READERS.items() if any(name.endswith(endings) for name in names)]


def _read(reader: str, files: Files) -> Iterator[Consumer]:
    yield from import_module(f"catalog.consumers.{reader}").read(files)


def _listed(path: Path) -> list[Path]:
    """Links that lead out of the folder are left alone, since what they point at would be published."""
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise CatalogError("no such file or folder of consumers", str(path))
    if (path / "dbt_project.yml").is_file():
        raise CatalogError("this is a dbt project: name the folder that holds its consumers", str(path))
    found: list[Path] = []
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if _is_searched(Path(folder, name))]
        files = (Path(folder, name) for name in names if name[0] not in ".#~")
        found += (
            f for f in files if f.is_file() and (not f.is_symlink() or f.resolve().is_relative_to(path))
        )
        if len(found) > limits.CONSUMER_FILES:
            raise CatalogError(f"the folder has more than {limits.CONSUMER_FILES:,} files", str(path))
    return sorted(found)


def _is_searched(folder: Path) -> bool:
    return not (folder.name[0] == "." or folder.name in _SKIPPED or (folder / "dbt_project.yml").is_file())


def _files(path: Path, listed: list[Path], project: Path, for_pages: bool, report: Report) -> Files:
    root = path if path.is_dir() else path.parent
    start = path.parent if for_pages and not path.is_relative_to(project) else project

    def shown(file: Path) -> str:
        return file.as_posix() if file.drive != start.drive else Path(os.path.relpath(file, start)).as_posix()

    def text(file: Path) -> str:
        try:
            decoded = limits.read_bytes(file, limits.PROJECT_FILE_BYTES, shown(file)).decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise CatalogError("this isn't UTF-8 text: save the file as UTF-8", shown(file), line) from None
        return decoded.replace("\r\n", "\n").replace("\r", "\n")

    def warn(cause: str, place: Place) -> None:
        report(
            Event(str(CatalogError(cause, place.path, place.line)), "warn", path=place.path, line=place.line)
        )

    return Files(root, listed, shown, text, warn)


def _named_apart(consumers: list[Consumer], earlier: set[str]) -> Iterator[Consumer]:
    """Number the names that an earlier path has taken, and update this path's references to them."""
    taken, own = set(earlier), {consumer.id for consumer in consumers}
    ids: dict[str, str] = {}
    named = []
    for consumer in consumers:
        name, number = consumer.name, 1
        while (id_ := consumer_id(consumer.tool, name)) in taken or (number > 1 and id_ in own):
            number += 1
            name = f"{consumer.name}_{number}"
        taken.add(id_)
        ids.setdefault(consumer.id, id_)
        named.append(replace(consumer, name=name))
    moved = {old: new for old, new in ids.items() if old != new}

    def follow(sql: str | None) -> str | None:
        for old, new in moved.items() if sql else ():
            sql = sql and sql.replace(relation(old), relation(new))
        return sql

    for consumer in named:
        if moved:
            consumer.inputs = [
                replace(each, consumer=moved.get(each.consumer or "", each.consumer), sql=follow(each.sql))
                for each in consumer.inputs
            ]
        yield consumer
