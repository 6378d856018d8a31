import csv
import io
import json

import markdown
import openpyxl
import pytest

from tests.lookups.asking import ask

TEXTS = [
    '=HYPERLINK("a", "b")',
    "+1",
    "@SUM(A1)",
    "{=1+1}",
    "007",
    "<r><t>a & b</r>",
    "<b>a</b> | [c](d) `e` *f*",
]


@pytest.mark.parametrize("format", ["csv", "markdown", "json", "openlineage"])
def test_the_terminal_python_and_http_agree(shop, dictionary, http, format):
    printed = ask(shop, "export", "--format", format, "--select", "+fct_orders", "--exclude", "stg_orders")
    served = http.get(
        "/api/export", params={"format": format, "select": "+fct_orders", "exclude": "stg_orders"}
    )
    assert printed.stdout_bytes == served.content == dictionary.export(format, "+fct_orders", "stg_orders")


def test_the_csv_is_the_portals(shop, dictionary):
    assert set(dictionary.export().splitlines()) == set(
        (shop / "target/site/dictionary.csv").read_bytes().splitlines()
    )


def test_a_selection(shop, dictionary):
    tables = json.loads(dictionary.export("json", "stg_orders+1,resource_type:model"))["tables"]
    assert {table["node"] for table in tables} == {
        "model.retail.stg_orders",
        *dictionary.describe("stg_orders").children,
    }
    nothing = ask(shop, "export", "--select", "fct_odrers")
    assert (nothing.exit_code, "Did you mean 'fct_orders'" in nothing.stderr) == (2, True)


def test_text_stays_text(project, tmp_path):
    columns = [{"name": f"c{at}", "description": text} for at, text in enumerate(TEXTS)]
    project.models(a=f"select {', '.join(f'1 as c{at}' for at in range(len(TEXTS)))}")
    described = {"name": "a", "description": "Plain \x1b[2J text", "columns": columns}
    project.write({"models/p.yml": {"models": [described]}}).api.docs_generate()

    for name in ("out.xlsx", "out.csv", "out.md"):
        assert project.cli("export", "--output", tmp_path / name).exit_code == 0
    cells = [row[6] for row in openpyxl.load_workbook(tmp_path / "out.xlsx")["Columns"].iter_rows(min_row=2)]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in TEXTS]
    rows = csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig")))
    assert [row["description"] for row in rows] == [f"'{text}" for text in TEXTS[:3]] + TEXTS[3:]
    html = markdown.markdown((tmp_path / "out.md").read_text(), extensions=["tables"])
    assert "<td>&lt;b&gt;a&lt;/b&gt; | [c](d) `e` *f*</td>" in html
    assert "\x1b[2J" not in project.cli("describe", "a", color=True).stdout


def test_no_formula_starts_where_a_spreadsheet_splits_at_semicolons(project):
    columns = [{"name": "x", "description": "a;=1+1\n-2+3\n- an item"}]
    project.models(a="select 1 as x").write({"models/p.yml": {"models": [{"name": "a", "columns": columns}]}})
    project.api.docs_generate()
    assert b"a;'=1+1\n'-2+3\n- an item" in project.api.dictionary().export("csv")


def test_openlineage_events(project):
    project.models(
        a="select 1 as id, 2 as cents", b="select sum(cents) as total from {{ ref('a') }} where id > 0"
    )
    project.api.docs_generate(build=True)
    content = project.api.dictionary().export("openlineage", "b", namespace="duckdb://shop")
    start, end = map(json.loads, content.splitlines())
    assert (start["eventType"], end["eventType"], start["run"]) == ("START", "COMPLETE", end["run"])
    assert [(each["namespace"], each["name"]) for each in end["inputs"] + end["outputs"]] == [
        ("duckdb://shop", "db.main.a"),
        ("duckdb://shop", "db.main.b"),
    ]
    facet = end["outputs"][0]["facets"]["columnLineage"]
    inputs = facet["fields"]["total"]["inputFields"] + facet["dataset"]
    assert [(each["name"], each["field"], *each["transformations"][0].values()) for each in inputs] == [
        ("db.main.a", "cents", "DIRECT", "AGGREGATION", "sum(cents)"),
        ("db.main.a", "id", "INDIRECT", "FILTER", "id > 0"),
    ]
