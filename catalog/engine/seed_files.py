"""Reading a seed's CSV file as people save it."""

import csv
import io
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from catalog.artifacts.nodes import Node
from catalog.engine.seed_spellings import Respelling, date_readings, plain_dates, plain_numbers
from catalog.engine.seed_types import NULLS, distinct, inferred
from catalog.errors import CatalogError
from catalog.events import Event
from catalog.warehouses.seeds import Seed, SeedColumn

if TYPE_CHECKING:
    from catalog.engine.runtime import Runtime

_DELIMITERS = ",;\t|"
_DATE_TYPE = re.compile("date|timestamp", re.IGNORECASE)
_NUMBER_TYPE = re.compile("(big|small)?int|num|dec|float|double|real", re.IGNORECASE)

Row = tuple[int, list[str]]  # with its line


@dataclass(frozen=True)
class SeedSettings:
    delimiter: str | None = None
    column_types: Mapping[str, str] = field(default_factory=dict)  # by lower-case name
    date_format: str | None = None


def read_seed_of(runtime: "Runtime", node: Node) -> Seed:
    path, config = runtime.scope.shown_path(node), node.config
    encoding = config.get("encoding") or config["meta"].get("encoding") or "utf-8-sig"
    try:
        text = (runtime.workspace.root.folder / path).read_bytes().decode(encoding)
    except UnicodeDecodeError as error:
        raise CatalogError(
            'this isn\'t UTF-8 text: save it as "CSV UTF-8", or name its `encoding` (such as cp1252) in its config',
            path,
            error.object.count(b"\n", 0, error.start) + 1,
        ) from None
    except LookupError:
        raise CatalogError(f"there is no encoding named '{encoding}'", path) from None
    settings = SeedSettings(
        config["delimiter"] if "delimiter" in node.unrendered_config else None,
        {name.lower(): str(kind) for name, kind in config["column_types"].items()},
        config.get("date_format") or config["meta"].get("date_format"),
    )
    try:
        return read_seed(text, settings, lambda note: runtime.report(Event(f"{path}: {note}")))
    except CatalogError as error:
        raise error.at(path) from None


def read_seed(
    text: str, settings: SeedSettings = SeedSettings(), note: Callable[[str], object] = str
) -> Seed:
    delimiter = settings.delimiter
    if hint := re.match(r"sep=(.)\r?\n", text):  # Excel's own
        text, delimiter = "\n" + text[hint.end() :], hint[1]
    delimiter = delimiter or _delimiter_of(text)
    (line, header), *body = _table(_rows(text, delimiter))
    if len(header) > 1 and all(name.startswith(" ") for name in header[1:]):  # typed by hand: `id, name`
        (line, header), *body = _table(_rows(text, delimiter, padded=True))
    names = [name.strip() for name in header]
    while len(names) > 1 and not names[-1] and not any("".join(row[len(names) - 1 :]) for _, row in body):
        names.pop()  # columns that a spreadsheet kept though they are empty
    if "" in names or len({name.lower() for name in names}) < len(names):
        raise CatalogError("each column needs a name of its own in the header", line=line)
    for line, row in body:
        if len(row) < len(names) or "".join(row[len(names) :]):
            raise CatalogError(f"this row has {len(row)} values, and the header has {len(names)}", line=line)
    columns = []
    for index, name in enumerate(names):
        values = [None if (value := row[index]) in NULLS else value for _, row in body]
        columns.append(_column(name, values, settings, delimiter, note))
    return Seed(columns)


def _column(
    name: str, values: list[str | None], settings: SeedSettings, delimiter: str, note: Callable[[str], object]
) -> SeedColumn:
    declared = settings.column_types.get(name.lower())
    column = SeedColumn(name, "text", values) if declared else inferred(name, values)
    if column.type != "text" or not (texts := distinct(values)):
        return column
    plain: Respelling | None = None
    if not declared or _NUMBER_TYPE.match(declared):
        plain = plain_numbers(texts, commas_are_free=delimiter != ",")
    if not plain and (_DATE_TYPE.match(declared) if declared else settings.date_format):
        plain = plain_dates(name, texts, settings.date_format)
    if plain:
        respelt = [value and plain.get(value.strip()) for value in values]
        return SeedColumn(name, "text", respelt) if declared else inferred(name, respelt)
    # dbt leaves such dates as text, and its projects' models parse them: they can't just become dates.
    if not declared and (formats := date_readings(texts)):
        choices = " or ".join(f"'{spelling}'" for spelling in formats)
        note(
            f"'{name}' stays text, as in dbt. To load it as dates, set the seed's `date_format` to {choices}."
        )
    return column


def _rows(text: str, delimiter: str, *, padded: bool = False) -> list[Row]:
    if len(delimiter) != 1:
        raise CatalogError(f"a delimiter is one character, unlike '{delimiter}'")
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, strict=True, skipinitialspace=padded
    )
    rows: list[Row] = []
    line = 1
    try:
        for row in reader:
            rows.append((line, row))
            line = reader.line_num + 1
    except csv.Error:
        raise CatalogError(
            "a quote in this row is never closed, or isn't doubled inside its value", line=line
        ) from None
    return rows


def _delimiter_of(text: str) -> str:
    """The first one that splits the last lines of a sample evenly; a single column has none."""
    sample = "".join(text[:1_000_000].splitlines(keepends=True)[:200])
    for delimiter in _DELIMITERS:
        rows = [row for row in csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter) if row]
        widths = [len(row) for row in rows]
        header = next((index for index, width in enumerate(widths[:4]) if width > 1), None)
        # The header has the delimiter too; a line above it, being a title, has none.
        if (
            header is not None
            and _is_even(widths[header:])
            and (header == 0 or _splits_into_names(rows[header]))
        ):
            return delimiter
    return ","


def _is_even(widths: list[int]) -> bool:
    return widths.count(widths[0]) >= 0.9 * len(widths)


def _splits_into_names(row: list[str]) -> bool:
    return all(re.fullmatch(r"\s*[^\W\d][\w ()%/-]*", cell) for cell in row)


def _table(rows: list[Row]) -> list[Row]:
    """From the header on, without the titles above it or blank rows."""
    filled = [index for index, (_, row) in enumerate(rows) if "".join(row).strip()]
    if not filled:
        raise CatalogError("the file is empty: a seed needs at least a header")
    headers = (index for index in filled[:4] if "".join(rows[index][1][1:]).strip())
    start = next(headers, filled[0])
    if start != filled[0] and not _splits_into_names([cell for cell in rows[start][1] if cell]):
        start = filled[0]
    if len(rows[start][1]) == 1:  # in a single column, an empty line is a null
        return [(line, row or [""]) for line, row in rows[start : filled[-1] + 1]]
    # Bare delimiters between rows are a row of nulls, as in dbt. After the last, a spreadsheet left them.
    return [(line, row) for line, row in rows[start : filled[-1] + 1] if len(row) > 1 or "".join(row).strip()]
