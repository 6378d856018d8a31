"""The cross-database macros."""

from datetime import date, datetime

import pytest

from tests.warehouses.venues import local, plain

DAY = "dbt.date(2024, 1, 31)"
LATE, EARLY = (
    f"""dbt.cast("'{text}'", dbt.type_timestamp())"""
    for text in ("2023-12-31 23:59:59", "2024-01-01 00:00:01")
)
SCALARS = [
    (f"dbt.cast(dbt.dateadd('month', 1, {DAY}), 'date')", date(2024, 2, 29)),
    (f"dbt.cast(dbt.dateadd('quarter', -1, {DAY}), 'date')", date(2023, 10, 31)),
    (f"dbt.datediff({DAY}, dbt.date(2024, 2, 1), 'month')", 1),
    (f"dbt.datediff({DAY}, dbt.date(2024, 2, 3), 'week')", 0),
    (f"dbt.datediff({DAY}, dbt.date(2024, 2, 5), 'week')", 1),
    (f"dbt.datediff({DAY}, dbt.date(2023, 12, 31), 'day')", -31),
    (f"dbt.cast(dbt.date_trunc('month', {DAY}), 'date')", date(2024, 1, 1)),
    (f"dbt.last_day({DAY}, 'quarter')", date(2024, 3, 31)),
    ("dbt.concat([\"'a'\", \"'b'\"])", "ab"),
    ("dbt.hash(\"'a'\")", "0cc175b9c0f1b6a831c399e269772661"),
    ("dbt.split_part(\"'a-b-c'\", \"'-'\", -1)", "c"),
    ("dbt.right(\"'abc'\", 2)", "bc"),
    ("dbt.position(\"'b'\", \"'abc'\")", 2),
    ("dbt.length(dbt.replace(\"'abc'\", \"'b'\", \"'xx'\"))", 4),
    ('dbt.string_literal(dbt.escape_single_quotes("it\'s"))', "it's"),
    ("dbt.safe_cast(\"'12'\", dbt.type_int())", 12),
    ("dbt.cast(dbt.dateadd('month', 1, dbt.date(2024, 4, 30)), 'date')", date(2024, 5, 30)),
    (f"dbt.cast(dbt.dateadd('week', '1 + 1', {DAY}), 'date')", date(2024, 2, 14)),
    ("dbt.split_part(\"'a--b--c'\", \"'--'\", 2)", "b"),
    ("dbt.right(\"'abc'\", 5)", "abc"),
    ("dbt.length(\"'é'\")", 1),
    ("dbt.cast_bool_to_text('1 = 2')", "false"),
]


def values(project, calls, rest=None):
    """One model holds them all, which is quicker than one each."""
    items = ", ".join(f"{{{{ {call} }}}} as c{number}" for number, call in enumerate(calls))
    project.models(a=f"select {items} {rest}" if rest else project.select(items)).build()
    return project.rows("a")


def test_scalars(project):
    calls = [call for call, _ in SCALARS]
    (row,) = plain(values(project, calls))
    assert list(zip(calls, row, strict=True)) == SCALARS


@pytest.mark.needs("real server")
def test_datediff_counts_the_boundaries_crossed(project):
    parts = {"year": 1, "quarter": 1, "month": 1, "day": 1, "hour": 1, "minute": 1, "second": 2}
    calls = [f"dbt.datediff({LATE}, {EARLY}, '{part}')" for part in parts]
    assert values(project, calls) == [tuple(parts.values())]


@pytest.mark.needs("real server")
def test_times_of_day(project):
    calls = [f"dbt.dateadd('second', 2, {LATE})", f"dbt.date_trunc('hour', {LATE})"]
    (row,) = values(project, calls)
    assert [each.replace(tzinfo=None) for each in row] == [
        datetime(2024, 1, 1, 0, 0, 1),
        datetime(2023, 12, 31, 23),
    ]


def test_weeks_start_when_dbts_adapter_says(project):
    saturday_to_sunday = "dbt.datediff(dbt.date(2024, 2, 3), dbt.date(2024, 2, 4), 'week')"
    assert values(project, [saturday_to_sunday]) == [(local("FIRST_WEEKDAY", "Sunday") == "Sunday",)]


def test_aggregates(project):
    project.write({"seeds/s.csv": "n,word,same\n2,b,x\n1,a,x\n3,c,x"})
    listing = "dbt.listagg('word', \"'|'\", 'order by n', {})".format
    calls = [listing(None), listing(2), listing(5), "dbt.any_value('same')", "dbt.bool_or('n > 2')"]
    assert values(project, calls, "from {{ ref('s') }}") == [("a|b|c", "a|b", "a|b|c", "x", True)]


def test_set_operators(project):
    series = "select * from ({{{{ dbt.generate_series({}) }}}}) numbers".format
    project.models(a=f"{series(12)} {{{{ dbt.except() }}}} {series(10)}").build()
    assert project.rows("a") == [(11,), (12,)]


def test_date_spine(project):
    project.models(a="{{ dbt.date_spine('day', dbt.date(2024, 2, 28), dbt.date(2024, 3, 1)) }}").build()
    assert plain(project.rows("a")) == [(date(2024, 2, 28),), (date(2024, 2, 29),)]
