"""Lineage says what a change to a parent's column can do; DuckDB shows what it does."""

import random
import re

import pytest
from hypothesis import given, note, settings
from hypothesis import strategies as st

from catalog.lineage.dialects.adapters import DUCKDB
from catalog.lineage.dialects.functions import is_aggregate
from tests.lineage.helpers import TABLES, trace
from tests.lineage.queries import BASE_TABLES, Queries
from tests.lineage.test_cases import CASES
from tests.lineage.warehouse import Warehouse

pytestmark = pytest.mark.slow

# The others read tables that don't exist, or take a date part from a column.
RUNNABLE = [
    case
    for case in CASES
    if case.dialect == "duckdb"
    and not case.problem
    and not re.search(r"other\.|read_csv|\(status, o", case.sql)
]


@pytest.fixture(scope="module")
def warehouse():
    return Warehouse()


@settings(max_examples=60)
@given(seed=st.integers(0, 2**32))
def test_generated_queries(warehouse, seed):
    sql = Queries(random.Random(seed)).query()
    note(sql)
    lineage = trace(sql)
    assert lineage.status == "complete"
    warehouse.check_changes(sql, lineage, BASE_TABLES)
    warehouse.check_drops(sql, lineage, BASE_TABLES)


@pytest.mark.parametrize("case", RUNNABLE, ids=lambda case: case.place)
def test_cases(warehouse, case):
    tables = [table for table in TABLES if re.search(rf"\b{table}\b", case.sql, re.IGNORECASE)]
    warehouse.check_changes(case.sql, trace(case.sql), tables)


def test_aggregates_are_known_by_name(warehouse):
    """GROUP BY ALL rests on this."""
    listed = "select distinct function_name from duckdb_functions() where function_type = ?"
    aggregates, scalars = (
        {
            name
            for (name,) in warehouse.connection.execute(listed, [type_]).fetchall()
            if not name.startswith("_")
        }
        for type_ in ("aggregate", "scalar")
    )
    assert {name for name in aggregates | scalars if is_aggregate(DUCKDB, name)} == aggregates
