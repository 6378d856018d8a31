"""The glossary: its file, its links along lineage, and names with several formulas."""

import pytest

from catalog import Project
from catalog.api.lookups import open_dictionary
from catalog.api.settings_file import read_settings
from catalog.errors import CatalogError
from catalog.events import ignore
from catalog.settings import Term
from tests.guarantees.folders import unpacked
from tests.sandbox import Sandbox, model

GLOSSARY = """
glossary:
  Revenue:
    definition: What we **earned**. See postgres://me:hunter2secret@db/x.
    synonyms: [takings, top line]
    owner: Finance
  Customer: Someone who has bought.
  Layoff pool: Zzwithheld.
  "<b>Odd</b>/..": {definition: "<script>x</script>", synonyms: ["<i>x</i>"], owner: "<u>x</u>"}
"""
STAGED = " from {{ ref('stg') }} s"
MODELS = {
    "staging/stg": "select 1 as buyer, 10 as gross, 2 as refund, 3 as tax",
    "staging/net": "select buyer, gross - refund as amount" + STAGED,
    "staging/all_in": "select buyer, gross + tax as amount" + STAGED,
    "marts/sales": "select buyer, gross - refund as revenue, gross * 2 as twice, 'a' || tax as tag" + STAGED,
    "marts/same": "select S.\"gross\"-s.REFUND /* net */ as revenue, GROSS*2 as twice, 'A' || tax as tag"
    + STAGED,
    "marts/rollup": "select sum(revenue) as revenue, count(buyer) as buyers from {{ ref('sales') }}",
    "marts/total": "select sum(revenue) as total, md5('a' || buyer) as key from {{ ref('sales') }} group by 2",
    "marts/filled": "select coalesce(twice, 0) as twice, md5('b' || buyer) as key from {{ ref('sales') }}",
    "marts/board": "select cast(revenue as int) as earned, revenue / 2 as half from {{ ref('rollup') }}",
    "marts/ads": "select gross as spend, gross + tax as income, buyer as visitor" + STAGED,
    "marts/either": "select revenue as x from {{ ref('sales') }} union all select buyer from {{ ref('sales') }}",
    "marts/paid": "select avg(amount) as mean from {{ ref('net') }}",
    "marts/billed": "select avg(amount) as mean from {{ ref('all_in') }}",
    "marts/hidden": model("select buyer, gross * 7 as twice" + STAGED, docs={"show": False}),
    "marts/hr": "select 1 as person",
    "metricflow_time_spine": "select current_date as date_day",
}
PROPERTIES = """
models:
  - {name: stg, columns: [{name: buyer, config: {meta: {term: customer}}}]}
  - {name: sales, columns: [{name: revenue, config: {meta: {term: Top-Line}}}]}
  - name: ads
    columns:
      - {name: income, config: {meta: {term: [Revenue]}}}
      - {name: visitor, config: {meta: {term: false}}}
      - {name: spend, config: {meta: {term: revenu}}}
  - name: hr
    config: {meta: {term: layoff_pool}}
    columns: [{name: person, config: {meta: {term: "<b>Odd</b>/.."}}}]
semantic_models:
  - name: selling
    model: ref('sales')
    defaults: {agg_time_dimension: day}
    entities: [{name: buyer, type: primary}]
    dimensions: [{name: day, type: time, expr: current_date, type_params: {time_granularity: day}}]
    measures: [{name: revenue, agg: sum}, {name: top, agg: max, expr: revenue}]
metrics:
  - {name: revenue, label: Earned, type: simple, type_params: {measure: revenue}}
  - {name: top, label: Top, type: simple, type_params: {measure: top}}
  - {name: best, label: Best, type: simple, type_params: {measure: top}, config: {meta: {term: Customer}}}
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Sandbox(tmp_path_factory.mktemp("glossary")).models(**MODELS)
    project.write({"models/p.yml": PROPERTIES, "catalog.yml": GLOSSARY}).api.docs_generate(offline=True)
    return project


def links(project, term):
    (found,) = project.api.dictionary().glossary(term).terms
    return {each.title: each.how for each in found.links}


def test_a_term_follows_copies_conversions_and_sums(project):
    assert links(project, "TAKINGS") == {
        "revenue": "From sales.revenue, summed",
        "ads.income": "",
        "sales.revenue": "",
        "rollup.revenue": "From sales.revenue, summed",
        "total.total": "From sales.revenue, summed",
        "board.earned": "From sales.revenue, summed, cast to integer",
    }
    assert set(links(project, "customer")) == {
        "best",
        "stg.buyer",
        "net.buyer",
        "all_in.buyer",
        "sales.buyer",
    }
    assert links(project, "layoff pool") == {"hr": ""}
    assert project.api.dictionary().describe("board.earned").terms == ["Revenue"]


def test_an_unknown_term_is_reported_with_the_nearest(project):
    message = "ads.spend names the term 'revenu', which is not in the glossary. Did you mean 'Revenue'?"
    assert message in project.said("warn")
    assert message in project.cli("glossary").stdout
    with pytest.raises(CatalogError, match="Did you mean 'Customer'"):
        project.api.dictionary().glossary("custmer")


def test_one_name_with_different_formulas(project):
    found = {
        each.name: sorted(sorted(column.title for column in formula.columns) for formula in each.formulas)
        for each in project.api.dictionary().glossary().conflicts
    }
    assert found == {
        "Revenue": [["ads.income"], ["board.earned", "rollup.revenue", "sales.revenue", "total.total"]],
        "mean": [["billed.mean"], ["paid.mean"]],  # the same SQL, over amounts that differ
        "tag": [["sales.tag"], ["same.tag"]],
    }
    assert "gross + tax" in project.cli("glossary", "top", "line").stdout


def test_a_term_is_found_but_takes_no_nodes_name(project):
    dictionary = project.api.dictionary()
    assert "term.revenue" in [hit.node for hit in dictionary.search("takings").hits]
    assert dictionary.describe("revenue").resource_type == "metric"
    assert dictionary.describe("Layoff pool").description == "Zzwithheld."
    assert "term" not in {each.resource_type for each in dictionary.nodes().nodes}


def test_its_text_stays_text_and_its_passwords_are_masked(project):
    pages = [path.read_text(encoding="utf-8") for path in (project.folder / "target/site").rglob("*.html")]
    assert any("<strong>earned</strong>" in page for page in pages)
    assert any("&lt;b&gt;Odd" in page for page in pages)
    for text in ("hunter2secret", "<b>Odd", "<script>x", "<i>x<", "<u>x", "gross * 7"):
        assert not any(text in page for page in pages), text


def test_artifacts_give_the_same_and_part_of_a_project_keeps_only_its_terms(project, tmp_path):
    target = project.folder / "target"
    assert (
        open_dictionary(artifacts=target, target_path=tmp_path).glossary()
        == project.api.dictionary().glossary()
    )
    part = Project(project.folder, project.folder, target_path=str(tmp_path / "part"))
    part.docs_generate(offline=True, select="+rollup")
    assert [each.term for each in part.dictionary().glossary().terms] == ["Customer", "Revenue"]
    files = [path for path in (tmp_path / "part/site").rglob("*") if path.is_file()]
    assert not [path for path in files if b"zzwithheld" in unpacked(path).lower()]


def read(folder, text):
    (folder / "catalog.yml").write_text(f"glossary:\n{text}", encoding="utf-8")
    return read_settings(folder, ignore).glossary


@pytest.mark.parametrize(
    "text",
    [
        "  ARR: {definition: Yearly., synonyms: [run rate, annual], owner: Ada}",
        "  - {name: ARR, definition: Yearly., synonyms: 'run rate, annual', owner: {name: Ada}}",
    ],
)
def test_a_mapping_or_a_list(tmp_path, text):
    assert read(tmp_path, text) == (Term("ARR", "Yearly.", ("run rate", "annual"), "Ada"),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("  A:\n    definiton: x", "catalog.yml:3: a term has no 'definiton'. Did you mean 'definition'"),
        ("  A: x\n  B:", "catalog.yml:3: the term 'B' needs a `definition`"),
        ("  A: x\n  B: {definition: y, synonyms: [a]}", "catalog.yml:3: 'a' already names the term 'A'"),
        ("  A: {definition: [x]}", "catalog.yml:2: a term's `definition` must be text"),
        ("  - definition: x", "catalog.yml:2: a term needs a `name`"),
        ("  - churn", "catalog.yml:2: a term needs a `name` and a `definition`"),
        ("  2024: x", "catalog.yml:2: a term's `name` must be text"),
        ("  churn", "catalog.yml:1: under `glossary`, expected terms"),
    ],
)
def test_a_mistake_names_its_line(tmp_path, text, message):
    with pytest.raises(CatalogError) as caught:
        read(tmp_path, text)
    assert str(caught.value).startswith(message)
