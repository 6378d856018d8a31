import re
from html import unescape
from importlib.resources import files
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

from catalog import open_dictionary
from catalog.artifacts.reader import read_artifacts
from catalog.portal.pages import listings
from catalog.portal.pages.minified import SCRIPTS
from tests.guarantees.folders import unpacked


def heading(page):
    return page.get_by_role("heading", level=1)


@pytest.mark.parametrize("name", ["sample", "awkward"])
def test_every_link_leads_to_a_file_and_an_anchor(request, name):
    root = request.getfixturevalue(name).target / "site"
    pages = {path: path.read_text(encoding="utf-8") for path in root.rglob("*.html")}
    anchors = {path: set(map(unescape, re.findall(r' id="([^"]*)"', html))) for path, html in pages.items()}
    for path, html in pages.items():
        for link in map(urlsplit, map(unescape, re.findall(r' (?:href|src)="([^"]*)"', html))):
            if not link.scheme:
                target = (path.parent / link.path).resolve() if link.path else path
                assert target.is_file() and target.is_relative_to(root), (path, link)
                assert not link.fragment or unquote(link.fragment) in anchors[target], (path, link)


def test_the_home_page(page, sample, mode):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(sample.url(mode=mode))
    attention = page.locator("section", has_text="Needs attention")
    expect(attention).to_contain_text("inventory.stock_counts is stale")
    expect(attention).to_contain_text("not_null_stg_customers_email")
    overview = page.get_by_role("region", name="Overview")
    expect(overview.locator("img")).not_to_have_js_property("naturalWidth", 0)
    with page.expect_download() as download:
        page.get_by_role("link", name="data dictionary").click()
    assert download.value.path().read_bytes() == (sample.target / "site/dictionary.csv").read_bytes()
    overview.get_by_role("link", name="revenue_daily").click()
    expect(heading(page)).to_have_text("revenue_daily")
    assert all(url.startswith((sample.server, "file:", "data:", "blob:")) for url in requested)


@pytest.mark.parametrize(
    ("steps", "entry"),
    [
        (["Folders", "models", "marts", "finance"], "revenue_daily"),
        (["Layers", "staging"], "stg_orders"),
        (["Databases", "retail", "analytics_reference"], "stores"),
        (["Tags", "core"], "dim_customers"),
        (["Owners", "Supply Chain"], "inventory_health"),
        (["Groups", "marketing"], "channel_performance"),
    ],
)
def test_browsing(page, sample, steps, entry):
    page.goto(sample.url("browse/folders.html"))
    for step in [*steps, entry]:
        page.locator("main a").get_by_text(step, exact=True).first.click()
        expect(heading(page)).to_have_text(step)


def test_a_long_listing_has_pages(page, sample, make_site, monkeypatch):
    monkeypatch.setattr(listings, "PAGE_SIZE", 5)
    page.goto(make_site(read_artifacts(sample.target)).url("browse/layers.staging.html"))
    page.get_by_role("link", name="2", exact=True).click()
    expect(page.locator("tbody th")).to_have_text(
        ["stg_payments", "stg_products", "stg_returns", "stg_stock_counts"]
    )


def test_the_script_completes_each_columns_links(page, sample, mode):
    entries = open_dictionary(sample.target.parent).store
    links = "links => links.map(link => [link.textContent, link.href.split('/').pop()])"
    for name in ("fct_orders", "stg_orders"):
        page.goto(sample.url(f"nodes/model.retail.{name}.html", mode))
        expect(heading(page)).to_have_text(name)
        for column in entries[f"model.retail.{name}"].columns:
            refs = [column.inherited_from, *column.sources, *(use for use in column.uses if use.column)]
            shown = page.locator(f"#column-{column.name} a:has(> i)").evaluate_all(links)
            for ref in filter(None, refs):
                assert [
                    f"{entries[ref.node].name}.{ref.column}",
                    f"{ref.node}.html#column-{ref.column}",
                ] in shown


def test_links_stay_right_where_names_have_dots_or_are_folded_away(page, project):
    source = {"name": "a", "schema": "main", "tables": [{"name": "x", "identifier": "a"}]}
    project.write({"models/s.yml": {"sources": [source]}}).models(a="select 1 as id, 2 as x, 3 as y")
    both = "{{ ref('a') }} m, {{ source('a', 'x') }} s"
    project.models(b=f"select m.id, m.x as first, m.y as second from {both}")
    project.models(many="select " + ", ".join(f"id as c{n}" for n in range(45)) + " from {{ ref('a') }}")
    project.models(z="select id, x, y from {{ ref('a') }}")
    site = project.api.docs_generate().site_dir
    page.goto((site / "nodes/model.shop.b.html").as_uri())
    expect(page.locator("#column-first a")).to_have_attribute("href", "model.shop.a.html#column-x")
    page.goto((site / "nodes/model.shop.a.html").as_uri())
    expect(page.locator("#column-id")).to_contain_text("and 5 others")
    for column in "xy":
        link = page.locator(f"#column-{column} a", has_text=f"z.{column}")
        expect(link).to_have_attribute("href", f"model.shop.z.html#column-{column}")


def test_the_end_tags_that_are_left_out_change_no_element(page, sample, make_site, monkeypatch):
    artifacts = read_artifacts(sample.target)
    short = make_site(artifacts).target / "site"
    monkeypatch.setattr("catalog.portal.pages.environment._IMPLIED_END", re.compile("(?!)"))
    whole = make_site(artifacts).target / "site"
    parsed = """pages => pages.map(html =>
        new DOMParser().parseFromString(html, "text/html").body.innerHTML.replace(/\\s/g, ""))"""
    paths = [path.relative_to(short) for path in short.rglob("*.html")]
    texts = [[(site / path).read_text(encoding="utf-8") for path in paths] for site in (short, whole)]
    assert texts[0] != texts[1]
    assert page.evaluate(parsed, texts[0]) == page.evaluate(parsed, texts[1])


def test_long_compiled_sql_loads_with_its_tab(page, sample, mode):
    sql = open_dictionary(sample.target.parent).store["model.retail.fct_orders"].sql
    assert "data-pending" in (sample.target / "site/nodes/model.retail.fct_orders.html").read_text("utf-8")
    page.goto(sample.url("nodes/model.retail.fct_orders.html", mode))
    page.get_by_role("button", name="Compiled").click()
    expect(page.locator("#compiled .keyword").first).to_be_visible()
    assert page.locator("#compiled").text_content() == sql


def test_a_template_can_keep_long_compiled_sql_in_the_page(project):
    override = '{% extends "default/node_sections.html" %}{% set longest_compiled = 1000000 %}'
    project.write({"catalog.yml": {"site": {"templates": "own"}}, "own/node_sections.html": override})
    site = project.models(a="select '{{ 'x' * 2000 }}' as text").api.docs_generate().site_dir
    assert "x" * 2000 in (site / "nodes/model.shop.a.html").read_text("utf-8")


def test_a_models_page_is_light(page, sample):
    page.goto(sample.url("nodes/model.retail.fct_orders.html"), wait_until="networkidle")
    sizes = page.evaluate("performance.getEntries().map(each => each.decodedBodySize ?? 0)")
    assert 30_000 < sum(sizes) < 75_000


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_minified_script_nests_no_template_literal(name):
    source = (files("catalog.static") / name).read_text(encoding="utf-8")
    assert not re.search(r"\$\{(?:[^{}`]|\{[^{}`]*\})*`", source)


def test_a_node_page_reads_without_scripts(new_page, sample):
    page = new_page(java_script_enabled=False)
    page.goto(sample.url("nodes/model.retail.dim_customers.html"))
    expect(page.get_by_role("region", name="Health")).to_contain_text("not_null_stg_customers_email")
    expect(page.locator("#column-state")).to_contain_text("Inherited from shop.customers")
    expect(page.locator("#columns a[href*=stg_customers]").first).to_be_visible()
    expect(page.locator("#joins")).to_contain_text("one to many fct_orders on customer_id repeats rows")
    expect(page.locator("#query")).to_contain_text("select *")
    expect(page.locator("#source")).to_be_visible()
    expect(page.locator("#compiled")).to_contain_text("select")
    expect(page.locator(".essentials")).to_contain_text("600 rows")
    expect(page.locator("button:visible")).to_have_count(0)
    page.locator("#tests summary", has_text="unique").click()
    expect(page.locator("#tests [open] .code")).to_contain_text("customer_id")


@pytest.mark.parametrize(
    ("id_", "shown"),
    [
        ("source.retail.inventory.stock_counts", "Fails after"),
        ("model.retail.inventory_health", "may also go to replenishment_report, where"),
        ("seed.retail.stores", "store_id"),
        ("snapshot.retail.product_price_history", "dbt_valid_from"),
        ("analysis.retail.return_reasons_by_category", "Compiled"),
        ("exposure.retail.weekly_trading_dashboard", "finance-analytics@example.com"),
        ("metric.retail.net_revenue", "revenue_daily.net_revenue"),
        ("semantic_model.retail.daily_sales", "Measures"),
        ("macro.retail.cents_to_dollars", "stg_payments"),
        ("model.retail.customer_segments", "Column lineage is unavailable"),
    ],
)
def test_each_kind_of_node_has_a_page(page, sample, id_, shown):
    page.goto(sample.url(f"nodes/{id_}.html"))
    expect(page.locator("main")).to_contain_text(shown)


def test_filtering_columns_and_copying_the_query(new_page, sample):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    page.goto(sample.url("nodes/model.retail.dim_customers.html"))
    page.get_by_label("Filter columns").fill("Order DATE")
    expect(page.locator("#columns tbody th:visible")).to_have_text(
        ["first_order_dateDATE", "latest_order_dateDATE"]
    )
    page.get_by_label("Filter columns").fill("no such thing")
    expect(page.get_by_text("No column matches.")).to_be_visible()

    page.get_by_role("button", name="Query", exact=True).click()
    page.get_by_role("button", name="Copy query").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()").startswith("select\n    customer_id,\n    email,")


def test_failures_drift_colours_and_hidden_models(page, awkward):
    page.goto(awkward.url("nodes/model.shop.after_broken.html"))
    health = page.get_by_role("region", name="Health")
    health.locator("li", has_text="failed to build").get_by_role("link").click()
    expect(health.locator(".error")).to_contain_text("Could not convert")

    page.goto(awkward.url("coverage.html"))
    page.get_by_role("link", name="stg_orders.coupon").click()
    expect(page.locator("tr.target")).to_contain_text("Documented, but it doesn't exist")

    page.goto(awkward.url("browse/layers.marts.html"))
    expect(page.get_by_role("link", name="spend").locator("path")).to_have_attribute("fill", "#c0ffee")
    assert "backstage" not in (awkward.target / "site/browse/folders.models.html").read_text(encoding="utf-8")
    written = (path for path in (awkward.target / "site").rglob("*") if path.is_file())
    assert not [path for path in written if b"Nobody should read this" in unpacked(path)]


def test_searches_for_leaked_text_see_into_packed_shards(sample):
    shard = sample.target / "site/data/entries/model.retail.fct_orders.js"
    for path in (shard, sample.target / "static_index.html"):
        assert b'"name":"fct_orders"' not in path.read_bytes()
        assert b'"name":"fct_orders"' in unpacked(path)


def test_a_column_with_a_space_in_its_name_has_an_anchor(page, awkward, mode):
    page.goto(awkward.url("nodes/model.shop.front.html#column-Full%20Name", mode))
    expect(page.locator("tr.target")).to_contain_text("As on their passport.")


def test_links_made_for_dbts_site(page, sample, mode):
    home = sample.url("", mode).removesuffix("#/") + ("index.html" if mode == "file" else "")
    page.goto(f"{home}#!/model/model.retail.fct_orders?g_v=1#columns")
    expect(heading(page)).to_have_text("fct_orders")
    page.goto(f"{home}#!/source/source.retail.shop.orders")
    expect(heading(page)).to_have_text("shop.orders")
    page.goto(f"{home}#!/model/model.old_name.dim_stores")
    expect(page.get_by_role("listbox").get_by_role("option").first).to_contain_text("dim_stores")


def test_the_theme_follows_the_system_until_one_is_chosen(new_page, sample):
    page = new_page(color_scheme="dark")
    page.goto(sample.url())
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 18, 23)")
    page.get_by_role("button", name="Switch between light and dark").click()
    page.goto(sample.url("coverage.html"))
    expect(page.locator("body")).to_have_css("background-color", "rgb(248, 249, 251)")
