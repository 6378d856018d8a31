"""The data dictionary as a table: a row for each column."""

import csv
import io
from collections.abc import Iterable, Iterator

from catalog.artifacts.lineage import ColumnRef
from catalog.dictionary.entries import Entries, Entry

HEADER = (
    *("table", "resource_type", "layer", "owner", "column", "data_type", "description", "description_from"),
    *("keys", "tests", "lineage", "comes_from", "drift"),
)
_STARTS_A_FORMULA = frozenset("=+-@\t\r")


def dictionary_csv(entries: Entries, chosen: Iterable[Entry]) -> bytes:
    """With a byte order mark, without which Excel misreads UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(HEADER)
    for entry in chosen:
        writer.writerows(_rows(entries, entry))
    return text.getvalue().encode("utf-8-sig")


def qualified(entries: Entries, ref: ColumnRef) -> str:
    return f"{entries[ref.node].name if ref.node else ref.relation}.{ref.column}"


def _rows(entries: Entries, entry: Entry) -> Iterator[tuple[str, ...]]:
    table, kind, layer, owner = (
        _inert(entry.name),
        entry.kind,
        _inert(entry.layer),
        _inert(entry.owner or ""),
    )
    labels = {test.id: test.label for test in entry.tests if not test.about}
    for column in entry.columns:
        origin = "warehouse comment" if column.from_comment else ""
        yield (
            table,
            kind,
            layer,
            owner,
            _inert(column.name),
            _inert(column.type),
            _inert(column.description),
            _inert(qualified(entries, column.inherited_from)) if column.inherited_from else origin,
            " ".join(column.keys),
            _inert(" ".join([labels[id_] for id_ in column.tests if id_ in labels])) if column.tests else "",
            column.kind or "",
            _inert(", ".join([qualified(entries, source) for source in column.sources])),
            column.drift or "",
        )


def _inert(text: str) -> str:
    """A spreadsheet shows this as text, where it would have run it."""
    return f"'{text}" if text[:1] in _STARTS_A_FORMULA else text
