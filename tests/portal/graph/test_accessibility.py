import pytest
from playwright.sync_api import expect

from tests.portal.graph.viewing import Viewer
from tests.portal.test_accessibility import axe  # noqa: F401

VIEWS = [
    ("graph.html", {"pick": "model.shop.customers", "color": "health"}),
    ("graph.html", {"node": "model.shop.orders", "column": "amount"}),
    ("graph.html", {"view": "overview", "folder": "marts:marts"}),
    ("graph.html", {"select": "order"}),
    ("erd.html", {"pick": "model.shop.orders", "columns": "open"}),
]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1360), ("dark", 390)])
def test_axe_finds_nothing(new_page, graph_site, axe, scheme, width):  # noqa: F811
    viewer = Viewer(new_page(color_scheme=scheme, viewport={"width": width, "height": 900}), graph_site)
    for path, state in VIEWS:
        page = viewer.open(path, **state).page
        page.evaluate(axe)
        violations = page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })")["violations"]
        assert [(state, each["id"], each["nodes"][0]["html"]) for each in violations] == []


@pytest.mark.parametrize("path", ["graph.html", "erd.html"])
def test_without_scripts_it_points_to_the_tables_own_pages(new_page, graph_site, path):
    page = new_page(java_script_enabled=False)
    page.goto(graph_site.url(path))
    expect(page.locator(".graph")).to_be_hidden()
    page.get_by_role("link", name="browse the tables").click()
    page.wait_for_url("**/browse/folders.html")
