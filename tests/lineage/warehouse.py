"""Holding lineage against what DuckDB does when a parent's column changes or goes."""

import random
from collections import Counter

import duckdb

from tests.lineage.helpers import TABLES, names

ROWS = 8
_SAMPLES = {
    "int": "{n}",
    "text": "['a', 'q1', 'q2', 'x,y'][{n} + 1]",
    "date": "date '2020-01-01' + {n}",
    "boolean": "{n} > 1",
    "json": """'{{"k": {{"l": {n}}}, "a": {n}}}'""",
    "int[]": "range({n} + 1)",
    "text[]": "list_resize(['a{n}', 'b', 'c'], {n} + 1, 'd')",
    "map(text, int)": "map {{'k': {n}}}",
    "struct(city text, zip int)": "{{'city': 'c{n}', 'zip': {n}}}",
    "struct(sku text, qty int)[]": "[{{'sku': 's{n}', 'qty': {n}}}]",
}


class Warehouse:
    def __init__(self):
        self.connection = duckdb.connect(config={"threads": 1})
        self.connection.execute("attach ':memory:' as db; use db; set lambda_syntax = 'ENABLE_SINGLE_ARROW'")
        for table in TABLES:
            self.fill(table)

    def fill(self, table, changed=None, dropped=None):
        columns = {name: type_ for name, type_ in TABLES[table].items() if name != dropped}
        draws = {name: random.Random(f"{table}{name}{name == changed}") for name in columns}

        def row():
            cells = (
                f"({_SAMPLES[t].format(n=draws[name].randrange(4))})::{t}" for name, t in columns.items()
            )
            return f"({', '.join(cells)})"

        rows, listed = ", ".join(row() for _ in range(ROWS)), ", ".join(f'"{name}"' for name in columns)
        self.connection.execute(f'create or replace table "{table}" as from (values {rows}) x ({listed})')

    def run(self, sql):
        """Each column's values, in no order."""
        relation = self.connection.sql(f"from (\n{sql}\n)")
        rows = relation.fetchall()
        return {
            name.lower(): Counter(repr(row[at]) for row in rows) for at, name in enumerate(relation.columns)
        }

    def check_changes(self, sql, lineage, tables):
        before = self.run(sql)
        assert list(before) == [name.lower() for name in lineage.columns]
        decide_rows = names([*lineage.indirect, *lineage.shapes_rows])
        for table, column in _columns(tables):
            source = f"{table}.{column}".lower()
            if source not in decide_rows:
                after = self._run_with(sql, table, changed=column)
                for name, traced in lineage.columns.items():
                    is_same = after[name.lower()] == before[name.lower()]
                    assert is_same or source in names(traced.sources), f"{source} changes {name}"

    def check_drops(self, sql, lineage, tables):
        failing = []
        for table, column in _columns(tables):
            try:
                self._run_with(f"from (\n{sql}\n) limit 0", table, dropped=column)
            except duckdb.Error:
                failing.append(f"{table}.{column}".lower())
        assert sorted(failing) == names(lineage.required), failing

    def _run_with(self, sql, table, **change):
        self.fill(table, **change)
        try:
            return self.run(sql)
        finally:
            self.fill(table)


def _columns(tables):
    return [(table, column) for table in tables for column in TABLES[table]]
