"""Coverage, and what to write next, laid out for a person."""

from collections.abc import Mapping

from catalog.cli.terminal.layout import Lines, aligned, bold, clean, dim, few, section
from catalog.dictionary.answers import CoverageReport, Shares
from catalog.dictionary.usage_wording import unused_note
from catalog.dictionary.wording import DRIFT
from catalog.wording import count

_UNUSED = {
    "unused": "Nothing uses",
    "table_unused": "In tables that nothing reads:",
    "only_star": "Read only through a logged `*`:",
    "perhaps_read": "Perhaps read, by logged queries that weren't resolved:",
}
_SHOWN, _NEXT = 15, 25


def coverage(found: CoverageReport, names: Mapping[str, str]) -> Lines:
    def row(each: Shares, unnamed: str) -> list[str]:
        shares = (each.described_tables, each.described, each.tested, each.tested_columns, each.traced)
        percents = ["-" if share is None else f"{int(share)}%" for share in shares]
        return [clean(each.name or unnamed), f"{each.counts.tables:,}", *percents]

    rows = [
        ["", "", *map(dim, ("Tables", "Columns", "Tables", "Columns", "Columns"))],
        ["", *map(dim, ("Tables", "described", "described", "tested", "tested", "traced"))],
        row(found.overall, ""),
        *([], [bold("By folder")], *(row(each, ".") for each in found.by_folder)),
        *([], [bold("By owner")], *(row(each, "no owner") for each in found.by_owner)),
    ]
    yield from aligned(rows, indent="")
    yield from ("", _described(found))
    drift = [(clean(f"{names[each.node]}.{each.column}"), DRIFT[each.finding]) for each in found.drift]
    yield from section(f"Drift: {count(len(drift), 'column')}", drift, _SHOWN)
    for finding, heading in _UNUSED.items():
        columns: dict[str, list[str]] = {}
        for each in (*found.unused, *found.perhaps_unused):
            if each.finding == finding:
                columns.setdefault(each.node, []).append(each.column)
        unused = [(clean(names[id_]), clean(few(listed))) for id_, listed in columns.items()]
        yield from section(f"{heading} {count(sum(map(len, columns.values())), 'column')}", unused, _SHOWN)
    if found.unused or found.query_log:
        yield from ("", dim(unused_note(found.query_log)), dim(found.scope))


def what_next(found: CoverageReport) -> Lines:
    yield _described(found)
    rows = [
        (clean(f"{each.name}.{each.column}"), f"{each.heirs:,} would inherit", dim(clean(each.owner or "")))
        for each in found.next
    ]
    covered = sum(each.heirs + 1 for each in found.next[:_NEXT])
    heading = f"{count(len(rows[:_NEXT]), 'description')} would cover {count(covered, 'column')}"
    yield from section(heading, rows, _NEXT)


def _described(found: CoverageReport) -> str:
    counts = found.overall.counts
    own, derived = counts.described_columns - counts.inherited_columns, counts.derived_descriptions
    origins = f"{own:,} own, {counts.inherited_columns - derived:,} inherited, {derived:,} derived"
    return f"Described: {counts.described_columns:,} of {count(counts.columns, 'column')} ({origins})."
