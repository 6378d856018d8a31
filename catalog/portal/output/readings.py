"""How much of each entry the parts of the site read. A part is kept for as long as that stays the same.

Columns are most of an entry, so they are divided into readings that don't overlap, and each is hashed once.
"""

from msgspec.structs import replace

from catalog.dictionary.entries import Details, Entry, EntryColumn, Health, Joining


def _listing(entry: Entry) -> Entry:
    details, health = Details(meta=entry.details.meta), Health(entry.health.status)
    return replace(
        entry, sql="", details=details, clauses=[], inputs=[], problems=[], columns=[], health=health
    )


def _all_but_code(entry: Entry) -> Entry:
    details = replace(entry.details, source_code="")
    return replace(entry, sql="", clauses=[], inputs=[], joining=Joining(), details=details, columns=[])


def _identity(entry: Entry) -> Entry:
    """Without its description, or anything that a run changes."""
    details, health = Details(elements=entry.details.elements), Health("unknown")
    return replace(
        _listing(entry),
        description="",
        details=details,
        health=health,
        tests=[],
        rows=None,
        bytes=None,
        relationships=[],
        joining=Joining(),
        grain="",
    )


def _columns(entry: Entry) -> list[EntryColumn]:
    return list(map(_bare, entry.columns))


def _bare(column: EntryColumn) -> EntryColumn:
    """Without what the three readings below have."""
    fields = column.fields and list(map(_bare, column.fields))
    return replace(
        column, description="", inherited_from=None, derivation=(), from_comment=False,
        steps=[], uses=[], readers=[], fields=fields,
    )  # fmt: skip


def _descriptions(entry: Entry) -> list[object]:
    return [(c.description, c.inherited_from, c.derivation, c.from_comment) for c in _with_fields(entry)]


def _uses(entry: Entry) -> list[object]:
    return [(each.uses, each.readers) for each in _with_fields(entry)]


def _formulas(entry: Entry) -> list[list[str]]:
    return [[step.sql for step in each.steps] for each in _with_fields(entry)]


def _with_fields(entry: Entry) -> list[EntryColumn]:
    return [*entry.columns, *(field for column in entry.columns for field in column.fields)]


# Most edits of SQL keep all three. A new description, or a run, keeps the glossary.
OF_INDEXES = (_listing, _columns, _descriptions)
OF_OVERVIEWS = (_all_but_code, _columns, _descriptions, _uses)
OF_GLOSSARY = (_identity, _columns, _formulas)
