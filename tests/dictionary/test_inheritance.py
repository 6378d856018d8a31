"""Descriptions follow the steps that keep a value's meaning, and no others."""

import csv
import io

import pytest

from catalog.artifacts.lineage import ColumnRef
from tests.sandbox import Sandbox

KEPT = {
    "cast(placed as date)": ("cast to date",),
    "placed::date": ("cast to date",),
    "date(placed)": ("cast to date",),
    "try_cast(code as bigint)": ("cast to integer",),
    "cast(total as varchar)": ("cast to text",),
    "lower(trim(code))": ("trimmed", "in lower case"),
    "(upper((code)))": ("in upper case",),
    "trim(both ' ' from code)": ("trimmed",),
    "nullif(trim(code), '')": ("trimmed", "with blanks as null"),
    "case when trim(code) = '' then null else trim(code) end": ("trimmed", "with blanks as null"),
    "cast(doc.size as integer)": ("cast to integer",),
    "cast(raw ->> 'kind' as date)": ("cast to date",),
}
CHANGED = [
    "total * 100",
    "-total",
    "round(total)",
    "cast(total / 100 as integer)",
    "cast(total as integer) + 1",
    "cast(total as boolean)",
    "cast(placed as time)",
    "date_trunc('month', placed)",
    "placed at time zone 'Asia/Tokyo'",
    "coalesce(lower(code), 'none')",
    "lower(coalesce(code, 'none'))",
    "lower(code) || 'x'",
    "trim(code, '0')",
    "nullif(code, 'void')",
    "length(trim(code))",
    "case when code = '' then null else total end",
    "case when code = '' then 'none' else code end",
    "md5(lower(code))",
    "case when total > 0 then lower(code) end",
    "lower(lag(code) over ())",
    "lower(code[1])",
    "cast(doc.size + 1 as integer)",
    "(select lower(max(code)) from {{ ref('origin') }})",
]
ORIGIN = """select timestamp '2024-01-01' as placed, '1' as code, 2.5 as total, 1 as deleted, {'size': 1} as doc,
    '{"kind": "2024-01-01"}'::json as raw"""
FROM = " from {{ ref('origin') }}"
MODELS = {
    "origin": ORIGIN,
    "kept": "select " + ", ".join(f"{sql} as c{at}" for at, sql in enumerate(KEPT)) + FROM,
    "changed": "select " + ", ".join(f"{sql} as c{at}" for at, sql in enumerate(CHANGED)) + FROM,
    "later": "select c0 as day, cast(c0 as varchar) as label from {{ ref('kept') }}",
    "flags": "select cast(deleted as boolean) as is_deleted" + FROM,
    "staged": f"""with a as (select trim(code) as t, total * 2 as twice {FROM})
        select lower(t) as clean, cast(twice as integer) as doubled from a""",
    "stacked": f"""select lower(code) as a, code as b, code as c, lower(code) as d {FROM}
        union all select code, cast(null as varchar), 'other', cast(total as varchar) {FROM}""",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    names = ("placed", "code", "total", "deleted", "doc.size", "raw.kind")
    columns = [{"name": name, "description": f"About {name}."} for name in names]
    columns[1]["config"] = {"meta": {"owner": {"name": "Ada"}}}
    origin = {"name": "origin", "columns": columns, "config": {"meta": {"owner": "Sales"}}}
    project = Sandbox(tmp_path_factory.mktemp("inheritance")).models(**MODELS)
    project.write({"models/p.yml": {"models": [origin]}}).api.docs_generate(offline=True)
    return project


def facts(project, table):
    return {each.column: each for each in project.api.dictionary().describe(table).columns}


def test_a_description_is_derived_through_conversions(project):
    found = facts(project, "kept").values()
    assert dict(zip(KEPT, (tuple(each.derivation) for each in found), strict=True)) == KEPT
    assert {each.description_origin for each in found} == {"derived"}
    assert facts(project, "flags")["is_deleted"].description == "About deleted."


def test_a_calculation_inherits_nothing(project):
    found = zip(CHANGED, facts(project, "changed").values(), strict=True)
    assert [sql for sql, each in found if each.description or each.kind == "unknown"] == []


def test_conversions_add_up_across_ctes_unions_and_models(project):
    found = facts(project, "later") | facts(project, "staged") | facts(project, "stacked")
    assert {name: each.derivation for name, each in found.items() if each.description} == {
        "day": ["cast to date"],
        "label": ["cast to date", "cast to text"],
        "clean": ["trimmed", "in lower case"],
        "a": ["in lower case in some rows"],
        "b": ["null in some rows"],
    }
    assert found["label"].inherited_from == ColumnRef("model.shop.origin", "placed")


def test_a_derived_description_says_so_wherever_it_is_shown(project):
    dictionary = project.api.dictionary()
    assert "Derived from origin.placed, cast to date" in project.cli("describe", "later.day").stdout
    assert "(derived: cast to date)" in project.cli("describe", "later").stdout
    page = (project.folder / "target/site/nodes/model.shop.later.html").read_text(encoding="utf-8")
    assert "<b>placed</b></a>, cast to date<" in page
    for format in ("markdown", "openlineage"):
        assert b"Derived from placed, cast to date" in dictionary.export(format, "later")
    day = next(csv.DictReader(io.StringIO(dictionary.export("csv", "later").decode("utf-8-sig"))))
    assert (day["description_from"], day["derivation"]) == ("origin.placed", "cast to date")


def test_a_columns_own_owner_is_exported(project):
    dictionary = project.api.dictionary()
    rows = list(csv.DictReader(io.StringIO(dictionary.export("csv", "origin").decode("utf-8-sig"))))
    assert [(row["owner"], row["table_owner"]) for row in rows[:2]] == [("Sales", "Sales"), ("Ada", "Sales")]
    assert dictionary.describe("origin.code").owner == facts(project, "origin")["code"].owner == "Ada"
