"""Reading a seed's CSV file as people save it."""

import codecs
import json
from contextlib import suppress
from typing import TYPE_CHECKING

from catalog import limits
from catalog.artifacts.nodes import Node
from catalog.engine.seeds.columns import ColumnReader
from catalog.engine.seeds.layout import find_table
from catalog.engine.seeds.settings import Note, SeedSettings, settings_of
from catalog.errors import CatalogError
from catalog.events import Event, Level
from catalog.warehouses.core.seeds import Seed

if TYPE_CHECKING:
    from catalog.engine.runtime import Runtime

_HEAD_BYTES = 64 * 1024
_TYPED_BYTES = 1024 * 1024
_SAVE_AGAIN = 'save it as "CSV UTF-8", or set the seed\'s `encoding` (such as cp1252, cp1250 or shift_jis)'


def read_seed_of(runtime: "Runtime", node: Node) -> Seed:
    path = runtime.shared.shown_path(node)

    def note(message: str, level: Level) -> None:
        runtime.report(Event(f"{path}: {message}.", level))

    try:
        file = runtime.workspace.root.folder / path
        return read_seed(limits.read_bytes(file, limits.SEED_BYTES, path), settings_of(node), note)
    except CatalogError as error:
        raise error.at(path) from None


def header_of(runtime: "Runtime", node: Node) -> list[str]:
    """The seed's column names, from the start of its file. Empty if that can't be read, which loading will report."""
    try:
        settings = settings_of(node)
        with (runtime.workspace.root.folder / runtime.shared.shown_path(node)).open("rb") as file:
            start = _as_utf8(file.read(_HEAD_BYTES) + file.readline(_HEAD_BYTES), settings.encoding)
        return list(find_table(start, settings, lambda *_: None).columns)
    except (CatalogError, OSError):
        return []


def column_types_of(runtime: "Runtime", node: Node, names: list[str]) -> list[str]:
    """The types that loading the seed would give these columns. A large file gives only its `column_types`."""
    warehouse, types = runtime.warehouse, {}
    if not runtime.shared.macros.is_overridden("create_csv_table", node.package_name):
        path = runtime.shared.shown_path(node)
        with suppress(CatalogError, OSError):  # loading will report it
            content = limits.read_bytes(runtime.workspace.root.folder / path, _TYPED_BYTES, path)
            seed = read_seed(content, settings_of(node), lambda *_: None)
            types = {column.name.lower(): warehouse.tables.seed_type(column) for column in seed.columns}
    for name, declared in (node.config.get("column_types") or {}).items():
        types[str(name).lower()] = warehouse.column_class.translate_type(str(declared))
    return [types.get(name.lower(), "") for name in names]


def read_seed(content: bytes, settings: SeedSettings, note: Note) -> Seed:
    content = _as_utf8(content, settings.encoding)
    table = find_table(content, settings, note)
    del content  # a large file's is a large part of the memory that it takes
    return Seed(list(map(ColumnReader(table, settings, note).column, table.columns)), table.lines)


def _as_utf8(content: bytes, named: str | None) -> bytes:
    """Only Unicode can be recognised from its bytes. Any other encoding must be named."""
    if content.startswith(codecs.BOM_UTF8):  # saved again since its encoding was named
        named = None
    encoding = named or json.detect_encoding(content)  # UTF-8, UTF-16 or UTF-32
    try:
        return content.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise CatalogError(f"this isn't {named or 'Unicode'} text: {_SAVE_AGAIN}", line=line) from None
    except (LookupError, ValueError):
        raise CatalogError(f"there is no encoding named '{encoding}'") from None
