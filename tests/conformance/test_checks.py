"""Data tests, unit tests and source freshness."""

from datetime import UTC, datetime, timedelta

import pytest


@pytest.fixture
def orders(project):
    project.configure(seeds={"+quote_columns": False})
    return project.write(
        {"seeds/orders.csv": "id,status\n1,new\n1,it's\n,new\n3,lost\n", "seeds/known.csv": "id\n1\n"}
    )


def verdict(project, test, column="id"):
    project.write(
        {"seeds/p.yml": {"seeds": [{"name": "orders", "columns": [{"name": column, "data_tests": [test]}]}]}}
    )
    (result,) = [result for result in project.api.build().results if result.unique_id.startswith("test.")]
    return result.status, result.failures


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("unique", ("fail", 1)),
        ("not_null", ("fail", 1)),
        ({"relationships": {"arguments": {"to": "ref('known')", "field": "id"}}}, ("fail", 1)),
        ({"accepted_values": {"values": [2], "quote": False}}, ("fail", 2)),
        ({"accepted_values": {"values": [2], "quote": False, "limit": 1}}, ("fail", 1)),
        ({"unique": {"config": {"where": "status = 'new'"}}}, ("pass", 0)),
        ({"unique": {"severity": "warn"}}, ("warn", 1)),
        (
            {"unique": {"config": {"fail_calc": "sum(n_records)", "error_if": "> 2", "warn_if": "> 1"}}},
            ("warn", 2),
        ),
    ],
)
def test_verdicts(orders, test, expected):
    assert verdict(orders, test) == expected


def test_accepted_values_are_text(orders):
    assert verdict(orders, {"accepted_values": {"values": ["new", "it's", "lost"]}}, "status") == ("pass", 0)


def test_a_generic_test_of_the_projects_own(orders):
    body = "{{ config(severity='warn') }} select * from {{ model }} where {{ column_name }} > {{ most + 1 }}"
    orders.write(
        {"tests/generic/t.sql": f"{{% test small(model, column_name, most) %}}{body}{{% endtest %}}"}
    )
    assert verdict(orders, {"small": {"most": "{{ 0 + 1 }}"}}) == ("warn", 1)
    assert verdict(orders, {"small": {"most": 1, "config": {"severity": "error"}}}) == ("fail", 1)


@pytest.mark.parametrize("kind", ["table", "view"])
def test_stored_failures(orders, kind):
    for _ in range(2):
        assert verdict(
            orders, {"not_null": {"name": "kept", "config": {"store_failures_as": kind, "schema": None}}}
        ) == ("fail", 1)
    assert orders.sql("select * from {s}_dbt_test__audit.kept") == [(None, "new")]


def unit_test(project, expect, given=None, **more):
    given = given or [{"input": "ref('orders')", "rows": [{"id": 5, "status": "it's"}, {"id": 6}]}]
    return project.write(
        {
            "models/p.yml": {
                "unit_tests": [{"name": "logic", "model": "m", "given": given, "expect": expect, **more}]
            }
        }
    )


@pytest.fixture
def doubling(orders):
    orders.write({"tests/fixtures/doubled.csv": "twice\n12\n10\n"})
    return orders.models(m="select id * {{ var('by', 2) }} as twice, status from {{ ref('orders') }}")


@pytest.mark.parametrize(
    "expect",
    [
        {"rows": [{"twice": 12}, {"twice": 10, "status": "it's"}]},
        {"format": "csv", "rows": "twice,status\n10,it's\n12,"},
        {"format": "csv", "fixture": "doubled"},
        {"format": "sql", "rows": "select 8 + 2 * generated_number as twice from (SERIES) numbers"},
    ],
)
def test_a_unit_test_passes(doubling, expect):
    if expect.get("format") == "sql":
        expect = expect | {
            "rows": expect["rows"].replace("SERIES", doubling.warehouse().expressions.generate_series(2))
        }
    assert unit_test(doubling, expect).statuses()["m"] == "success"


def test_a_failed_unit_test_shows_the_rows_and_stops_its_model(doubling):
    unit_test(doubling, {"rows": [{"twice": 15}, {"twice": 12}]}, overrides={"vars": {"by": 3}})
    assert doubling.failure().splitlines()[-2:] == ["missing     12", "unexpected  18"]
    assert doubling.api.build(select="m").results[-1].status == "skipped"


def test_a_unit_test_of_incremental_logic(orders):
    newer = "{% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}"
    orders.models(
        m="{{ config(materialized='incremental') }} select id from {{ ref('orders') }}" + newer
    ).build()
    given = [{"input": "ref('orders')"}, {"input": "this", "rows": [{"id": 2}]}]
    unit_test(orders, {"rows": [{"id": 3}]}, given, overrides={"macros": {"is_incremental": True}})
    assert orders.api.test().results[0].status == "pass"


def test_source_freshness(project):
    loaded = datetime.now(UTC) - timedelta(hours=30)
    project.configure(seeds={"+quote_columns": False}).write(
        {"seeds/t.csv": f"loaded\n{loaded:%Y-%m-%d %H:%M:%S}\n"}
    ).build()
    project.write({"models/s.yml": """
        sources:
          - name: raw
            schema: "{{ target.schema }}"
            config:
              loaded_at_field: loaded
              freshness: {warn_after: {count: 2, period: day}, error_after: {count: 3, period: day}}
            tables:
              - {name: fresh, identifier: t}
              - {name: late, identifier: t, freshness: {warn_after: {count: 1, period: day}}}
              - {name: empty, identifier: t, freshness: {filter: 1 = 0}}
              - {name: queried, identifier: t, loaded_at_query: "select max(loaded) from {{ this }}"}
              - {name: unchecked, identifier: t, freshness: null}
              - {name: missing}
    """})  # fmt: skip
    assert project.cli("source", "freshness").exit_code == 1
    statuses = {
        r["unique_id"].split(".")[-1]: r["status"] for r in project.artifact("sources.json")["results"]
    }
    assert statuses == {
        "fresh": "pass",
        "late": "warn",
        "empty": "error",
        "queried": "pass",
        "missing": "runtime error",
    }
