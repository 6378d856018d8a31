"""How much of each entry the parts of the site read. A part is kept for as long as that stays the same."""

from msgspec.structs import replace

from catalog.dictionary.entries import Details, Entry, EntryColumn, Health, Joining


def as_listed(entry: Entry) -> Entry:
    """Drops what the indexes don't use, so that editing a model's SQL doesn't rebuild them."""
    columns = list(map(_as_searched, entry.columns))
    health = Health(entry.health.status)
    return replace(
        entry,
        sql="",
        details=Details(meta=entry.details.meta),
        clauses=[],
        inputs=[],
        problems=[],
        columns=columns,
        health=health,
    )


def _as_searched(column: EntryColumn) -> EntryColumn:
    return replace(
        column, steps=[], uses=[], readers=[], fields=column.fields and list(map(_as_searched, column.fields))
    )


def without_code(entry: Entry) -> Entry:
    """Drops what the pages about the whole project don't show, so that most edits of SQL keep those."""
    details, columns = replace(entry.details, source_code=""), list(map(_without_steps, entry.columns))
    return replace(entry, sql="", clauses=[], inputs=[], joining=Joining(), details=details, columns=columns)


def _without_steps(column: EntryColumn) -> EntryColumn:
    if not (column.steps or column.fields):
        return column
    return replace(column, steps=[], fields=list(map(_without_steps, column.fields)))


def formulas(entry: Entry) -> list[list[str]]:
    return [[step.sql for step in column.steps] for column in entry.columns_and_fields()]
