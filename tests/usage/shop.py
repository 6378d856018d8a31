"""A small project for the tests of usage, and asking what was read in it."""

import json

from catalog import open_dictionary
from tests.guarantees.folders import unpacked
from tests.sandbox import model

CUSTOMERS = "select 1 as id, 'Ann' as name, 'north' as region, 'a@b.c' as email"
ORDERS = "select 1 as id, 1 as buyer, 9.5 as total, date '2026-01-02' as placed, 'x' as note"


def stock(project):
    return project.models(
        customers=model(CUSTOMERS, materialized="table"),
        orders=model(ORDERS, materialized="table"),
        regions="select 'north' as code, 'North' as title",
    )


def write_log(path, *rows):
    """A row is a query, or a mapping of the log's keys."""
    path.write_text("".join(json.dumps({"query": r} if isinstance(r, str) else r) + "\n" for r in rows))
    return path


def reads(project):
    """(named, through `*`, possible) for each table and column that has any."""
    dictionary, found = open_dictionary(project.folder), {}
    for entry in dictionary.selected():
        table = dictionary.describe(entry.id)
        named = [(entry.name, table), *((f"{entry.name}.{each.column}", each) for each in table.columns)]
        for name, each in named:
            if each.usage:
                found[name] = (each.usage.reads, each.usage.star_reads, each.usage.possible_reads)
    return {name: counts for name, counts in found.items() if any(counts)}


def everything_written(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return b"\n".join(unpacked(path) for path in files).lower()
