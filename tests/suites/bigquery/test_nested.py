"""Structs and arrays, from a contract to the portal; and the rest of BigQuery's catalog."""

import pytest

from tests.sandbox import model
from tests.suites.bigquery.helpers import sent, table

ORDERS = """
    select 1 as id, struct('Lagos' as city, struct(6 as north) as place) as address,
        [struct('tea' as name, 2 as amount)] as items
"""
FIELDS = [
    "id",
    "address",
    "address.city",
    "address.place",
    "address.place.north",
    "items",
    "items.amount",
    "items.name",
]
TEXT = 'It\'s "odd" \\ é\nand long'


def describe(project, columns, **config):
    return project.write(
        {"models/p.yml": {"models": [{"name": "orders", "config": config, "columns": columns}]}}
    )


@pytest.fixture
def orders(project):
    return project.models(orders=model(ORDERS, materialized="table"))


def test_fields_are_commented_catalogued_and_shown(orders):
    columns = [{"name": "address.City", "description": TEXT, "policy_tags": ["tags/private"]}]
    describe(orders, columns, persist_docs={"columns": True}).models(copy="select * from {{ ref('orders') }}")
    assert orders.api.docs_generate(build=True, profile_columns=True).success and not orders.said("warn")
    found = orders.artifact("catalog.json")["nodes"]["model.shop.orders"]["columns"]
    assert list(found) == FIELDS
    assert (found["address.city"]["comment"], found["items"]["type"]) == (
        TEXT,
        "ARRAY<STRUCT<name STRING, amount INT64>>",
    )
    assert table(orders, "orders").schema[1].fields[0].policy_tags.names == ("tags/private",)
    traced = orders.artifact("lineage.json")["nodes"]["model.shop.copy"]
    assert (traced["status"], list(traced["columns"])) == ("complete", ["id", "address", "items"])
    page = (orders.folder / "target/site/nodes/model.shop.copy.html").read_text()
    assert all(f'id="column-{name}"' in page for name in FIELDS)
    assert "and long" in page  # inherited with its struct


def test_macros_see_fields_as_dbts_do(orders):
    orders.build()
    listing = """
        {%- for c in adapter.get_columns_in_relation(ref('orders')) -%}
        {{ c.dtype }} {{ c.mode }} {{ c.fields | length }} {{ c.flatten() | map(attribute='name') | join(',') }};
        {%- endfor %}"""
    assert orders.compiled(listing).split(";")[:3] == [
        "INT64 NULLABLE 0 id",
        "RECORD NULLABLE 2 address.city,address.place.north",
        "RECORD REPEATED 2 items.name,items.amount",
    ]


def test_a_contract_lists_fields_under_dotted_names(orders):
    types = {"id": "integer", "address.city": "text", "address.place.north": "int64", "items": "array"}
    types |= {"items.name": "string", "items.amount": "int64"}

    def contract(types):
        columns = [{"name": name, "data_type": kind} for name, kind in types.items()]
        return describe(orders, columns, contract={"enforced": True})

    (create,) = sent(contract(types), "create or")
    assert create.startswith(
        "create or replace table `orders` (id INT64, address struct<`city` STRING, `place` struct<`north` int64>>,"
        " items array<struct<`name` string, `amount` int64>>) as ("
    )
    assert "address: the contract has" in contract(types | {"address.place.north": "string"}).failure()
    assert (
        "'address.place.north' needs a data_type" in contract(types | {"address.place.north": None}).failure()
    )


def test_a_struct_gains_fields(project):
    for fields in ("1 as a", "2 as a, 'new' as b"):
        config = {"materialized": "incremental", "on_schema_change": "append_new_columns"}
        project.models(m=model(f"select struct({fields}) as s", **config)).build()
    assert project.rows("m", "s.a, s.b") == [(1, None), (2, "new")]


def test_a_fixture_gives_structs_as_sql(orders):
    row = {
        "address": "struct('Accra' as city, struct(5 as north) as place)",
        "items": ["struct('x' as name, 3 as amount)"],
    }
    test = {"name": "t", "model": "m", "given": [{"input": "ref('orders')", "rows": [row]}]}
    orders.write(
        {"models/u.yml": {"unit_tests": [test | {"expect": {"rows": [{"city": "Accra", "size": 1}]}}]}}
    )
    orders.models(m="select address.city, array_length(items) as size from {{ ref('orders') }}").build()


def test_date_shards_are_one_source_and_a_table_tells_its_own_age(project):
    project.sql("""
        create schema {s};
        create table {s}.events_20240101 as select 1 as old_one;
        create table {s}.events_20240102 as select 2 as new_one union all select 3;
        create table {s}.report_20240101 as select 1 as x
    """)
    fresh = {"name": "report_20240101", "freshness": {"warn_after": {"count": 1, "period": "day"}}}
    tables = [{"name": "events", "identifier": "events_*"}, fresh]
    sources = [{"name": "raw", "schema": "{{ target.schema }}", "tables": tables}]
    assert project.write({"models/s.yml": {"sources": sources}}).api.docs_generate(build=True).success
    events, report = (
        project.artifact("catalog.json")["sources"][f"source.shop.raw.{t['name']}"] for t in tables
    )
    assert (list(events["columns"]), list(report["columns"])) == (["new_one"], ["x"])
    assert [events["stats"][name]["value"] for name in ("row_count", "bytes")] == [3, 24]
    assert [result["status"] for result in project.artifact("sources.json")["results"]] == ["pass"]
