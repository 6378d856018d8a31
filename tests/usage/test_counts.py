"""From a log file to counts, coverage, search, joins and pages."""

import pytest

from catalog import open_dictionary
from catalog.api.from_artifacts import docs_from_artifacts
from catalog.artifacts.reader import read_artifacts
from catalog.artifacts.usage import LoggedQuery, QueryLog, Reads
from catalog.errors import CatalogError
from catalog.lineage.project import trace_project
from catalog.lineage.relations import Relations
from catalog.usage.counting import count_usage
from tests.guarantees.folders import unpacked
from tests.sandbox import Sandbox, model
from tests.usage.shop import everything_written, reads, stock, write_log

ONCE, STAR, PERHAPS = (1, 0, 0), (0, 1, 0), (0, 0, 1)
TOTAL = {"orders": ONCE, "orders.total": ONCE}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    project = stock(Sandbox(tmp_path_factory.mktemp("usage") / "shop"))
    project.models(old_regions=model("select 'n' as code", alias="regions", schema="old"))
    sources = [
        {"name": "raw", "tables": [{"name": "events"}]},
        {"name": "again", "schema": "main", "tables": [{"name": "prices"}]},
    ]
    project.write({"models/sources.yml": {"sources": sources}, "seeds/prices.csv": "price\n1\n"}).build()
    return project


def generate(shop, *rows, **flags):
    shop.api.docs_generate(usage=write_log(shop.folder.parent / "log.jsonl", *rows), **flags)
    return open_dictionary(shop.folder)


CASES = {
    "SELECT Total FROM db.main.ORDERS": TOTAL,
    "select count(*) from orders": {"orders": ONCE},
    "select total from (select * from orders)": TOTAL,
    "select a.total, b.total from orders a, orders b": TOTAL,
    "select * from main.regions where code = 'x'": {"regions": ONCE, "regions.code": ONCE, "regions.title": STAR},
    "with orders as (select 1 as total) select total from orders": {},
    "select total from dev.orders": {},
    "select 'orders', total from elsewhere -- orders": {},
    "select price from prices": dict.fromkeys(["prices", "prices.price", "again.prices", "again.prices.price"], ONCE),
    "select anything from raw.events": {"raw.events": ONCE},
    # Other statements
    "set x = 1; select total from orders; select total from orders;": TOTAL,
    "create temp table mine as (with t as (select total from orders) select * from t)": TOTAL,
    "insert into mine (a) select total from orders on conflict do nothing": TOTAL,
    "copy (select total from orders) to 'out.csv' with (format csv)": TOTAL,
    "copy orders (total) to 'out.csv'": TOTAL,
    "copy orders from 'in.csv'": {},
    "prepare q as select total from orders": TOTAL,
    "call summarize('orders')": {"orders": PERHAPS},
    "insert into raw.events values (1)": {},
    "explain select total from orders": {},
    "grant select on orders to ann": {},
    # What can't be resolved may read whatever it mentions
    "select code from regions": dict.fromkeys(["regions", "regions.code", "old_regions", "old_regions.code"], PERHAPS),
    "select total from orders where (": {"orders": PERHAPS, "orders.total": PERHAPS},
    "select total from orders where x = 'cut": {"orders": PERHAPS, "orders.total": PERHAPS},
    "update mine set a = total from orders": {"orders": PERHAPS, "orders.total": PERHAPS},
    "select total, since_dropped from orders": TOTAL,
    # The project's own
    '/* {"app": "dbt", "node_id": "x"} */ select total from orders': {},
    "select total from orders /* run of model.shop.customers */": {},
    "select total from orders where 'model.shop.customers' <> '' /* mine */": TOTAL,
    "select count(*) from (select total from orders) dbt_internal_test": {},
    "select total from orders where 'dbt_internal_test' <> ''": TOTAL,
    "create table main.customers as select total from orders": {},
    "with __dbt__cte__pasted as (select total from orders) select * from __dbt__cte__pasted": TOTAL,
}  # fmt: skip


@pytest.mark.parametrize("sql", CASES)
def test_what_a_query_reads(shop, sql):
    generate(shop, sql)
    assert reads(shop) == CASES[sql]


def test_a_short_name_is_looked_for_where_the_session_was(shop):
    shop.api.docs_generate()
    artifacts = read_artifacts(shop.folder / "target")
    places = [("db", "main_old"), ("db", "main"), ("db", "dev"), ("other", None), ("DB", None)]
    log = [
        LoggedQuery("select code from regions", 10**at, None, None, *each) for at, each in enumerate(places)
    ]
    usage = count_usage([QueryLog(log)], Relations(artifacts), trace_project(artifacts))
    assert usage.tables == {
        "model.shop.old_regions": Reads(1, 0, 10_000),
        "model.shop.regions": Reads(10, 0, 10_000),
    }


def test_calls_add_up_over_a_period(shop):
    dictionary = generate(
        shop,
        {"query": "select total from orders where id = 1", "calls": 30, "at": "2026-03-01T10:00:00Z"},
        {"query": "select total from orders where id = 22", "calls": 7, "at": "2026-03-31"},
        {"query": '/* {"app": "catalog"} */ select total from orders where id = 1', "calls": 500},
        {"query": "select note from orders", "calls": 0},
    )
    assert reads(shop) == dict.fromkeys(["orders", "orders.id", "orders.total"], (37, 0, 0))
    said = "Read 37 times (from 1 Mar 2026 to 31 Mar 2026)"
    assert said in shop.cli("describe", "orders").output
    assert said in shop.cli("describe", "orders.total").output
    assert "No logged reads" in shop.cli("describe", "orders.note").output
    page = (shop.folder / "target/site/nodes/model.shop.orders.html").read_text()
    assert page.count("Read 37 times") == 3 and "from 1 Mar 2026 to 31 Mar 2026" in page
    assert (dictionary.coverage().query_log.counted, dictionary.coverage().query_log.own) == (37, 500)

    shop.api.docs_generate()
    assert open_dictionary(shop.folder).describe("orders").usage is None
    assert "Read 37" not in (shop.folder / "target/site/nodes/model.shop.orders.html").read_text()
    assert "No query log was given" in shop.cli("coverage").output


def test_unused_is_what_no_query_may_have_read(shop):
    log = "select total from orders", "select * from main.regions", "select note from orders where ("
    found = generate(shop, *log).coverage(select="orders regions")
    assert {(each.column, each.finding) for each in found.unused} == {
        (name, "unused") for name in ("id", "buyer", "placed")
    }
    assert {each.column: each.finding for each in found.perhaps_unused} == {
        "note": "perhaps_read", "code": "only_star", "title": "only_star",
    }  # fmt: skip
    assert "1 couldn't be wholly resolved" in shop.cli("coverage").output
    page = (shop.folder / "target/site/coverage-by-folder.html").read_text()
    assert "<small>Read only through *</small>code, title" in page


def test_a_log_of_other_tables_is_not_taken_in_silence(shop):
    generate(shop, "select total from prod.orders")
    assert "No logged query was resolved to these tables" in shop.said("warn")
    assert "No logged query was resolved to these tables" in shop.cli("coverage").output


@pytest.mark.parametrize("table", ["customers", "orders"])
def test_search_opens_what_people_read(shop, table):
    assert (
        generate(shop, {"query": f"select id from {table}", "calls": 40}).search("id").hits[0].name == table
    )


@pytest.mark.parametrize(("schema", "first"), [("main", "regions"), ("main_old", "old_regions")])
def test_the_browser_ranks_by_reads_too(shop, page, schema, first):
    dictionary = generate(shop, {"query": f"select count(*) from {schema}.regions", "calls": 9000})
    expected = [hit.name for hit in dictionary.search("type:model region").hits]
    assert expected[0] == first
    page.goto((shop.folder / "target/site/index.html").as_uri())
    page.keyboard.press("/")
    page.get_by_role("combobox", name="Search").fill("type:model region")
    page.get_by_role("listbox").get_by_role("option").nth(1).wait_for()
    page.keyboard.press("Enter")
    page.get_by_role("heading", level=1, name=first, exact=True).wait_for()


def test_joins_that_people_make(shop):
    dictionary = generate(
        shop,
        {"query": "select 1 from orders o join customers c on c.id = o.buyer", "calls": 30},
        {"query": "select 1 from customers c, orders o where o.buyer = c.id", "calls": 7},
        {"query": "select 1 from customers c left join main.regions r on r.code = c.region", "calls": 5},
        "select 1 from orders join customers using (id)",
        "select 1 from orders o join main.regions r on r.title = o.note",
    )
    (step,) = dictionary.join(["orders", "customers"]).steps
    assert (step.columns, step.to_columns) == (["buyer"], ["id"])
    assert step.reason == "37 logged queries over an unknown period"
    assert b"37 logged queries" in unpacked(shop.folder / "target/site/data/entries/model.shop.orders.js")
    route = dictionary.join(["orders", "regions"])
    assert [step.to_name for step in route.steps] == ["customers", "regions"]
    assert len(shop.sql(route.sql)) == 1


def test_nothing_of_the_log_is_kept_or_said(shop):
    queries = [
        "select total as plantedalias from orders where note = 'plantedliteral' and id = 918273645 -- plantedcomment",
        'select "plantedcolumn" from raw.events e join orders o on o.id = e.plantedkey',
        "select plantedwrong from orders join plantedtable using (id)",
        "select 1 from orders o join customers c on c.id = o.buyer and c.email = 'plantedemail'",
        "select planted syntax error from orders (",
        "select 'plantedopen from orders",
        "call plantedprocedure('orders')",
    ]
    log = write_log(shop.folder.parent / "log.jsonl", *({"query": q, "user": "planteduser"} for q in queries))
    result = shop.cli("docs", "generate", "--usage", log, "--static", "--debug")
    assert result.exit_code == 0 and reads(shop)["orders.total"] == ONCE
    written = everything_written(shop.folder) + result.output.lower().encode()
    assert b"planted" not in written and b"918273645" not in written


def test_a_partial_portal_names_no_other_table(shop, tmp_path):
    join = {"query": "select email from orders o join customers c on c.id = o.buyer", "calls": 9}
    generate(shop, join, select="orders", site_dir=tmp_path / "site")
    assert reads(shop) == dict.fromkeys(["orders", "orders.buyer"], (9, 0, 0))
    assert b"shop.customers" not in everything_written(tmp_path / "site")


def test_catalog_yml_names_the_log_and_the_flag_overrides_it(project):
    stock(project).write({"log.csv": "query\nselect total from orders\nselect note from orders -- monitor\n"})
    project.write({"catalog.yml": {"usage": {"log": "log.csv", "ignore": "-- monitor"}}})
    project.api.docs_generate(offline=True)
    assert reads(project) == TOTAL
    other = write_log(project.folder / "other.jsonl", "select count(*) from customers")
    docs_from_artifacts(
        project.folder / "target", project.folder / "target", usage=[other, project.folder / "log.csv"]
    )
    assert reads(project) == TOTAL | {"customers": ONCE}

    project.write({"catalog.yml": {"usage": "warehouse"}}).api.docs_generate(offline=True)
    assert "needs a connection" in project.said("warn") and not reads(project)
    with pytest.raises(CatalogError, match="can't go with --offline"):
        project.api.docs_generate(offline=True, usage="warehouse")
    with pytest.raises(CatalogError, match="pass --usage FILE"):
        project.api.docs_generate()
    with pytest.raises(CatalogError, match=r"catalog\.yml:1: .*unknown field `dayz`"):
        project.write({"catalog.yml": {"usage": {"dayz": 3}}}).api.docs_generate()
    with pytest.raises(CatalogError, match=r"absent\.csv: the query log can't be read"):
        project.write({"catalog.yml": {"usage": "absent.csv"}}).api.docs_generate()
