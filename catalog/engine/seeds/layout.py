"""Finding the table in a seed's text: its delimiter, its column names and its rows."""

import csv
import io
import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import merge
from itertools import islice
from typing import NamedTuple

from catalog.engine.seeds.packed import Packed
from catalog.engine.seeds.settings import Note, SeedSettings
from catalog.engine.seeds.titles import Row, header_line, is_blank
from catalog.engine.seeds.types import NULLS
from catalog.errors import CatalogError

_DELIMITERS = "\t;,|"  # of two that fit equally, the first wins: `price, net;1,5` has two values
_SAMPLE_ROWS = 200
_BATCH_CELLS = 200_000
_IF_TITLED = "If a title stands above the header, set the seed's `header_line`"


class Grid(NamedTuple):
    columns: dict[str, Packed[str | None]]
    lines: Sequence[int]  # of each row
    delimiter: str


def find_table(text: bytes, settings: SeedSettings, note: Note) -> Grid:
    """`text` is UTF-8. Its rows are read more than once, since a large file's wouldn't fit in memory."""
    delimiter, line = settings.delimiter, settings.header_line
    if hint := re.match(r"sep=(.)\r?\n", text[:16].decode(errors="ignore")):  # Excel's own
        text, delimiter = text[text.index(b"\n") :], hint[1]
    if line:  # lines are emptied and not removed, so that the others keep their numbers
        above = list(islice(_lines(text), min(line - 1, len(text))))
        text = b"\n" * len(above) + text[len("".join(above).encode()) :]
    if delimiter and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise CatalogError(f'`delimiter` is one character, such as ";" or "\\t", unlike {delimiter!r}')
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))

    likely = delimiter or max(_DELIMITERS, key=lambda each: _fit(_sample(text, each)))
    is_spaced = _is_spaced(_sample(text, likely))
    if not (sample := _sample(text, likely, is_spaced=is_spaced)):
        raise CatalogError("the file is empty: a seed needs at least a header")
    line = sample[0][0] if line else header_line(sample, likely, is_spaced=is_spaced)
    if line != sample[0][0]:
        note(f"line {line} is the header, and the title above it is left out", "info")
    if not delimiter and len(dict(sample)[line]) == 1:  # one column, whatever its values hold
        likely, is_spaced = ",", False

    def rows(skip: int = 1) -> Iterator[Row]:
        found = _rows(text, likely, is_spaced=is_spaced, strict=True)
        return islice((row for row in found if row[0] >= line), skip, None)

    blank = [(number, len(cells)) for number, cells in rows() if is_blank(cells)]
    if not (header := next(rows(skip=0), None)) or is_blank(header[1]):
        raise CatalogError("the header is empty", line=line)
    names = _names(header, rows(), note)
    body = _without_blanks(rows, blank, len(names), settings.keep_blank_rows, note) if blank else rows()
    return _grid(names, _filled_out(body, len(names), likely, note), likely)


def _grid(names: list[str], body: Iterator[Row], delimiter: str) -> Grid:
    columns = {name: Packed[str | None]() for name in names}
    lines = array("L")
    while batch := list(islice(body, _BATCH_CELLS // len(names) + 1)):
        lines.extend(line for line, _ in batch)
        for index, column in enumerate(columns.values()):
            column.add([None if (value := cells[index]) in NULLS else value for _, cells in batch])
    return Grid(columns, lines, delimiter)


def _lines(text: bytes) -> Iterator[str]:
    # A sample may end inside a letter.
    return io.TextIOWrapper(io.BytesIO(text), "utf-8", "ignore", newline="")


def _rows(text: bytes, delimiter: str, *, is_spaced: bool, strict: bool) -> Iterator[Row]:
    reader = csv.reader(_lines(text), delimiter=delimiter, strict=strict, skipinitialspace=is_spaced)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise CatalogError(
            "a quote in this row is never closed, or isn't doubled inside its value", line=line
        ) from None


def _sample(text: bytes, delimiter: str, *, is_spaced: bool = False) -> list[Row]:
    rows = _rows(text[:1_000_000], delimiter, is_spaced=is_spaced, strict=False)
    return list(islice((row for row in rows if not is_blank(row[1])), _SAMPLE_ROWS))


def _fit(sample: list[Row]) -> tuple[float, int]:
    """The share of rows that a delimiter splits, and then how evenly."""
    widths = [len(cells) for _, cells in sample if len(cells) > 1]
    return len(widths) / len(sample) if sample else 1, -len(set(widths))


def _is_spaced(sample: list[Row]) -> bool:
    """Whether the file was typed by hand, as `id, name`."""
    spaced = [all(cell[:1] in " " for cell in cells[1:]) for _, cells in sample if not is_blank(cells[1:])]
    return sum(spaced) > len(spaced) / 2 and spaced[0]


def _names(header: Row, body: Iterable[Row], note: Note) -> list[str]:
    line, names = header[0], [name.strip() for name in header[1]]
    if any("\0" in name for name in names):  # as UTF-16 has, when it is read as UTF-8
        raise CatalogError("the header holds a NUL character: set the seed's `encoding`", line=line)
    named = max(number for number, name in enumerate(names, 1) if name)
    if named < len(names) and all(is_blank(cells[named : len(names)]) for _, cells in body):
        del names[named:]  # columns that a spreadsheet kept though they are empty
    if not names[0]:  # the index that pandas and R write, which dbt names by its letter
        names[0] = "a_2" if "a" in map(str.lower, names) else "a"
        note(f"the first column has no name, and is loaded as '{names[0]}'", "info")
    seen = set()
    for number, name in enumerate(names, 1):
        if not name or name.lower() in seen:
            fault = f"repeats '{name}'" if name else f"has none. {_IF_TITLED}"
            raise CatalogError(
                f"each column needs a name of its own in the header, and column {number} {fault}", line=line
            )
        seen.add(name.lower())
    return names


def _without_blanks(
    body: Callable[[], Iterator[Row]], blank: list[tuple[int, int]], width: int, keep: bool | None, note: Note
) -> Iterator[Row]:
    """A row of empty cells is a gap that someone left, or else a row of nulls, as dbt takes it.

    `blank` has the line of each, and its number of cells.
    """

    def filled() -> Iterator[Row]:
        return (row for row in body() if not is_blank(row[1]))

    last = max((line for line, _ in filled()), default=0)
    if width == 1:  # `""` is how CSV writers spell a null there, and no spreadsheet leaves it behind
        last = max(last, max((line + 1 for line, cells in body() if cells == [""]), default=0))
    elif keep is None and (trailing := [line for line, cells in blank if cells > 1 and line > last]):
        advice = "To load them as nulls, as dbt does, set the seed's `keep_blank_rows` to true"
        note(f"the rows from line {trailing[0]} on are blank: left out. {advice}", "info")
    lines = [line for line, cells in blank if (cells > 1 or width == 1) and (keep or line < last)]
    if lines and keep is None:
        # If every other row starts with a value, that column is a key, and a row without one isn't a record.
        keep = width == 1 or not all(cells[0].strip() for _, cells in filled())
        which = f"line {lines[0]} is blank" + (f", as are {len(lines) - 1} more" if lines[1:] else "")
        done = "loaded as nulls, as in dbt" if keep else "left out"
        advice = f"set the seed's `keep_blank_rows` to {str(not keep).lower()}"
        note(f"{which}: {done}. To change that, {advice}", "info")
    return merge(filled(), ((line, [""] * width) for line in lines)) if keep else filled()


def _filled_out(body: Iterable[Row], width: int, delimiter: str, note: Note) -> Iterator[Row]:
    """Add the empty cells that some programs leave off the end of a row."""
    short = []
    for line, cells in body:
        if len(cells) == width:
            yield line, cells
            continue
        if not is_blank(cells[width:]):
            raise CatalogError(
                f"this row has {len(cells)} values, and the header has {width}: "
                f"put a value that holds {delimiter!r} in double quotes. {_IF_TITLED}",
                line=line,
            )
        if len(cells) == 1 and (other := re.search("[\t;,]", cells[0])) and other[0] != delimiter:
            raise CatalogError(
                f"this row is separated by {other[0]!r}, and the header by {delimiter!r}. {_IF_TITLED}",
                line=line,
            )
        if len(cells) < width:
            short.append(line)
        yield line, cells + [""] * (width - len(cells))
    if short:
        which = f"line {short[0]} ends early" + (f", as do {len(short) - 1} more" if short[1:] else "")
        note(f"{which}: the missing values are null", "info")
