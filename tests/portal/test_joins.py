"""The section "Joins to", and routes in the relationships view."""

import pytest
from playwright.sync_api import expect

from catalog import open_dictionary


def test_a_page_lists_its_joins_and_leads_to_a_route(page, sample, mode):
    page.goto(sample.url("nodes/model.retail.dim_customers.html", mode))
    join = page.locator("#joins details", has=page.locator("b", has_text="fct_orders"))
    expect(join.locator("summary")).to_contain_text("one to many")
    join.locator("summary").click()
    expect(join).to_contain_text("a row of dim_customers is repeated for each row of fct_orders")
    expect(join.locator("pre")).to_contain_text("on dim_customers.customer_id = fct_orders.customer_id")
    page.get_by_role("link", name="Find a route").click()
    page.get_by_label("Join dim_customers to").fill("dim_products")
    page.get_by_role("button", name="Route", exact=True).click()
    expect(page.locator(".graph-status")).to_have_text("4 tables · 3 joins")
    expect(page.locator(".graph-panel")).to_contain_text("Fan trap")


@pytest.mark.parametrize(
    "tables",
    ["fct_order_items dim_customers", "dim_customers dim_products", "fct_payments fct_order_items"],
)
def test_the_browser_and_the_command_give_one_route(page, sample, tables):
    route = open_dictionary(sample.target.parent).join(tables)
    page.goto(sample.url(f"erd.html?from={route.tables[0].node}&to={route.tables[-1].node}"))
    expect(page.locator(".graph-query")).to_contain_text(route.sql[route.sql.index("\nfrom ") :])
    for warning in route.warnings:
        said = warning.text if warning.node else warning.text.partition(":")[0]
        if warning.kind != "ambiguous":
            expect(page.locator(".graph-panel")).to_contain_text(said)


def test_a_page_from_before_the_joins_changed_gives_no_other_joins_sql(project, page):
    def generate(*referred):
        tests = {to: [{"relationships": {"to": f"ref('{to}')", "field": "id"}}] for to in referred}
        columns = [{"name": f"{to}_id", "data_tests": each} for to, each in tests.items()]
        project.write({"models/p.yml": {"models": [{"name": "c", "columns": columns}]}}).api.docs_generate()

    project.models(a="select 1 as id", b="select 1 as id", c="select 1 as a_id, 1 as b_id")
    generate("a", "b")
    page.goto((project.folder / "target/site/nodes/model.shop.c.html").as_uri())
    generate("b")
    for join in page.locator("#joins details").all():
        join.locator("summary").click()
        expect(join).to_contain_text("The portal has changed")
    page.reload()
    page.locator("#joins summary").click()
    expect(page.locator("#joins pre")).to_contain_text("on c.b_id = b.id")
