"""Reading a seed's CSV file as people save it, and typing its columns without changing a value."""

import csv
import io
import re
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import TYPE_CHECKING

from catalog.artifacts.nodes import Node
from catalog.errors import CatalogError
from catalog.warehouses.seeds import Seed, SeedColumn

if TYPE_CHECKING:
    from catalog.engine.runtime import Runtime

_DELIMITERS = ",;\t|"
_NULLS = frozenset({"", "null", "NULL", "Null"})
# No leading zero or plus sign: `007` and `+4912345` are codes.
_INTEGER = re.compile(r"-?(?:0|[1-9][0-9]*)")
_NUMBER = re.compile(r"-?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_DECIMAL_COMMA = re.compile(r"-?[0-9]+(?:,[0-9]+)?")
_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}(?:,[0-9]{3})?")
_DATE = r"([0-9]{4})-([0-9]{1,2})-([0-9]{1,2})"
# The spellings that dbt reads as times. A column that mixes them is text there, so it is here.
_DATES = re.compile(_DATE)
_SPACED_TIMES = re.compile(rf"{_DATE} ([0-9]{{1,2}}):([0-9]{{1,2}}):([0-9]{{1,2}})")
_ISO_TIMES = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:]+(?:\.[0-9]{1,6}0*)?(?:Z|[-+][0-9:]+)?")

Row = tuple[int, list[str]]  # with its line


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
    try:
        return read_seed(
            text, node.unrendered_config.get("delimiter") and config["delimiter"], config["column_types"]
        )
    except CatalogError as error:
        raise error.at(path) from None


def read_seed(text: str, delimiter: str | None = None, typed_by_user: Collection[str] = ()) -> Seed:
    if hint := re.match(r"sep=(.)\r?\n", text):  # Excel's own
        text, delimiter = "\n" + text[hint.end() :], hint[1]
    delimiter = delimiter or _delimiter_of(text)
    (line, header), *body = _table(_rows(text, delimiter))
    names = [name.strip() for name in header]
    while len(names) > 1 and not names[-1] and not any("".join(row[len(names) - 1 :]) for _, row in body):
        names.pop()  # columns that a spreadsheet kept though they are empty
    if "" in names or len({name.lower() for name in names}) < len(names):
        raise CatalogError("each column needs a name of its own in the header", line=line)
    for line, row in body:
        if len(row) < len(names) or "".join(row[len(names) :]):
            raise CatalogError(f"this row has {len(row)} values, and the header has {len(names)}", line=line)
    verbatim = {name.lower() for name in typed_by_user}
    columns = []
    for index, name in enumerate(names):
        values = [None if (value := row[index]) in _NULLS else value for _, row in body]
        if name.lower() in verbatim:
            columns.append(SeedColumn(name, "text", values))
        else:
            columns.append(_typed(name, values, decimal_commas=delimiter == ";"))
    return Seed(columns)


def _rows(text: str, delimiter: str) -> list[Row]:
    if len(delimiter) != 1:
        raise CatalogError(f"a delimiter is one character, unlike '{delimiter}'")
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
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


def _typed(name: str, values: list[str | None], *, decimal_commas: bool) -> SeedColumn:
    """The type that dbt infers, unless a value would change on the way in."""
    texts = {value.strip() for value in set(values) if value is not None} - _NULLS

    def column(kind: str, spell: Callable[[str], str] | None = None, scale: int = 0) -> SeedColumn:
        spelt = {text: spell(text) if spell else text for text in texts}
        plain = [None if value is None else spelt.get(value.strip()) for value in values]
        return SeedColumn(name, kind, plain, scale)  # type: ignore[arg-type]

    def all_match(pattern: re.Pattern[str]) -> bool:
        return all(map(pattern.fullmatch, texts))

    try:
        if all_match(_INTEGER):
            return column(_whole_type(list(map(int, texts))))
        if all_match(_NUMBER):
            kind, scale = _number_type(list(map(Decimal, texts)))
            return column(
                kind, lambda text: f"{Decimal(text):f}" if scale else str(int(Decimal(text))), scale
            )
        if decimal_commas and all_match(_DECIMAL_COMMA) and not all_match(_THOUSANDS):
            dotted = _typed(
                name, [value and value.replace(",", ".") for value in values], decimal_commas=False
            )
            return dotted if dotted.type != "text" else SeedColumn(name, "text", values)
        if all_match(_DATES):
            return column("date", lambda text: str(_moment(text).date()))
        if all_match(_SPACED_TIMES) or all_match(_ISO_TIMES):
            return column("timestamp", lambda text: str(_moment(text)))
    except ValueError:  # 2024-02-30, or more digits than any number holds
        pass
    if all(text.lower() in ("true", "false") for text in texts):
        return column("boolean", str.lower)
    return SeedColumn(name, "text", values)


def _whole_type(numbers: Sequence[int]) -> str:
    bits = max((max(number, -number - 1).bit_length() for number in numbers), default=0)
    if bits > 126:
        raise ValueError
    return "integer" if bits < 32 else "bigint" if bits < 64 else "decimal"


def _number_type(numbers: Sequence[Decimal]) -> tuple[str, int]:
    scale = max(len(f"{number:f}".partition(".")[2].rstrip("0")) for number in numbers)
    if scale == 0:
        return _whole_type(list(map(int, numbers))), 0
    if all(Decimal(repr(float(number))) == number for number in numbers):
        return "float", scale
    if scale + max(number.adjusted() + 1 for number in numbers) > 38 or scale > 38:
        raise ValueError
    return "decimal", scale


def _moment(text: str) -> datetime:
    if "T" not in text:
        return datetime(*map(int, re.findall("[0-9]+", text)))  # type: ignore[arg-type]
    moment = datetime.fromisoformat(text)
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
