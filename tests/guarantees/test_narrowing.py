"""Types that the conformance suite has no portable spelling for. The stored value comes first, then the new one."""

import pytest

from tests.sandbox import model
from tests.warehouses.venues import project_on

WIDENED = [
    ("duckdb", "[1]", "[1.5]", ["[1.0]", "[1.5]"]),
    ("duckdb", "{'a': 1}", "{'a': 2, 'b': 3}", ["{'a': 1, 'b': NULL}", "{'a': 2, 'b': 3}"]),
    ("duckdb", "null", "'text'", [None, "text"]),
    ("duckdb", "200::utinyint", "-1::tinyint", ["200", "-1"]),
    ("duckdb", "0.5::real", "0.1::double", ["0.5", "0.1"]),
    ("duckdb", "1", "'infinity'::double", ["1.0", "inf"]),
    ("duckdb", "timestamp_s '2024-01-01'", "timestamp '2024-01-01 00:00:00.5'", ["2024-01-01 00:00:00", "2024-01-01 00:00:00.5"]),
    ("postgres", "array[1]", "array[1.5]", ["{1}", "{1.5}"]),
    ("postgres", "9.99::numeric(3,2)", "9.999", ["9.99", "9.999"]),
    ("postgres", "time(0) '10:00'", "time '10:00:00.25'", ["10:00:00", "10:00:00.25"]),
    ("postgres", "'ab'::char(2)", "'abc  '::text", ["ab", "abc  "]),
    ("postgres", "1", "'NaN'::numeric", ["1", "NaN"]),
]  # fmt: skip
REFUSED = [
    ("duckdb", "true", "5"),
    ("duckdb", "1", "'1.5'"),
    ("duckdb", "1.25::decimal(5,2)", "'10.505'"),
    ("duckdb", "1.25::decimal(5,2)", "'010.5'"),
    ("duckdb", "1.25::decimal(5,2)", "'1000'"),
    ("duckdb", "date '2024-01-01'", "'2024-01-01 10:00:00'"),
    ("duckdb", "9007199254740993", "0.5::double"),
    ("postgres", "9007199254740993", "0.5::float8"),
]


def build(project, number, value, **config):
    sql = f"select {number} as id, {value} as v"
    return project.models(m=model(sql, materialized="incremental", **config)).api.run()


def texts(project):
    return [text for _, text in project.rows("m", "id, cast(v as text)")]


@pytest.mark.parametrize(("venue", "stored", "new", "expected"), WIDENED)
def test_the_column_widens(request, tmp_path, venue, stored, new, expected):
    with project_on(venue, request, tmp_path) as project:
        for number, value in enumerate((stored, new)):
            run = build(project, number, value)
            assert run.success, run.results[0].message
        assert texts(project) == expected


@pytest.mark.parametrize(("venue", "stored", "new"), REFUSED)
def test_no_type_holds_both(request, tmp_path, venue, stored, new):
    with project_on(venue, request, tmp_path) as project:
        build(project, 0, stored)
        before = texts(project)
        assert "converting would change some values" in build(project, 1, new).results[0].message
        assert texts(project) == before


def test_a_column_keeps_its_type_while_the_values_fit(request, tmp_path):
    with project_on("duckdb", request, tmp_path) as project:
        build(project, 0, "1")
        build(project, 1, "2.0::double")
        assert texts(project) == ["1", "2"]


@pytest.mark.parametrize("venue", ["duckdb", "oceanbase"])  # PostgreSQL inserts no text into a number
@pytest.mark.parametrize("kind", ["decimal(5,2)", "double"])
def test_text_fits_a_number_whatever_zeros_end_its_fraction(request, tmp_path, venue, kind):
    new = ["10.5", "10.500", "100", "0", "-0.1"]
    with project_on(venue, request, tmp_path) as project:
        build(project, 0, f"cast(1.25 as {kind})")
        for number, text in enumerate(new, 1):
            run = build(project, number, f"'{text}'")
            assert run.success, run.results[0].message
        assert [float(value) for _, value in project.rows("m")] == [1.25, *map(float, new)]


def test_stored_text_keeps_its_zeros(project):
    for number, value in enumerate(("'1.10'", "1.5::decimal(5,1)")):
        assert build(project, number, value, on_schema_change="sync_all_columns").success
    assert texts(project) == ["1.10", "1.5"]


def test_a_contracts_new_type_widens_the_column(request, tmp_path):
    with project_on("postgres", request, tmp_path) as project:
        for number, kind in enumerate(("integer", "numeric(5,1)")):
            columns = [{"name": "id", "data_type": "integer"}, {"name": "v", "data_type": kind}]
            project.write({"models/m.yml": {"models": [{"name": "m", "columns": columns}]}})
            config = {"contract": {"enforced": True}, "on_schema_change": "append_new_columns"}
            assert build(project, number, f"cast(1.25 as {kind})", **config).success
        assert texts(project) == ["1.0", "1.3"]
