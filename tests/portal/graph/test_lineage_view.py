import pytest
from playwright.sync_api import expect

from tests.guarantees.folders import unpacked
from tests.portal.graph.projects import MARKUP, Project, shop
from tests.portal.graph.viewing import Viewer

ORDERS = "model.shop.orders"


def test_from_a_link_to_a_columns_path_to_its_page(viewer, mode):
    viewer.open(mode=mode, node=ORDERS).click("3 columns of orders").click("amount in orders")
    assert "cents in app.raw_orders" in viewer.rows(".lit")
    viewer.panel.get_by_role("link", name="Explain this column").click()
    viewer.page.wait_for_url("**/nodes/model.shop.orders.html#column-amount")
    viewer.page.go_back()
    assert viewer.settled().rows(".picked") == {"amount in orders"}


def test_with_nothing_asked_it_shows_the_whole_project_without_tests(viewer):
    viewer.open()
    assert len(viewer.cards()) == 12
    assert {"app.raw_orders > stg_orders", "revenue.v2 > board"} <= viewer.links()


def test_a_hidden_model_is_drawn_only_where_lineage_needs_it_or_on_request(viewer):
    assert viewer.open().cards(".unlisted") == {"stg_events"}
    assert viewer.open(select="scratch").cards(".unlisted") == {"scratch"}


def test_depth_is_set_each_way(viewer):
    viewer.open(node=ORDERS).choose("up", "1").choose("down", "0")
    assert viewer.cards() == {"stg_orders", "orders"}
    viewer.choose("up", "all").choose("down", "1")
    assert viewer.cards() == {
        "app.raw_orders",
        "stg_orders",
        "orders",
        "customers",
        "revenue.v1",
        "revenue.v2",
    }


def test_excluding_keeps_the_depth(viewer):
    viewer.open(node=ORDERS, up="all", down="0").type("source:app", field="Exclude")
    assert viewer.cards() == {"stg_orders", "orders"}


def test_a_busy_side_starts_with_one_step(page, make_site):
    project = Project()
    project.model("root", ["id"], "select 1 as id")
    project.model("hub", ["id"], "select id from db.main.root")
    for number in range(50):
        project.model(f"spoke_{number}", ["id"], "select id from db.main.hub")
    assert Viewer(page, make_site(project.artifacts)).open(node="model.shop.root").cards() == {"root", "hub"}


def test_a_card_offers_the_neighbours_that_are_not_drawn(viewer):
    viewer.open(select="customers").click("Show 2 more upstream of customers")
    assert viewer.cards() == {"stg_customers", "orders", "customers"}


def test_selecting_and_excluding(viewer):
    viewer.open().type("+customers").type("source:*", field="Exclude")
    assert viewer.cards() == {"stg_orders", "stg_customers", "orders", "customers"}
    viewer.type("--select tag:daily --exclude tag:pii")
    assert viewer.cards() == {"orders"}
    assert viewer.state() == {"select": "tag:daily", "exclude": "tag:pii"}


@pytest.mark.parametrize(
    ("pasted", "cards"),
    [
        ('dbt run --exclude=tag:pii --select "tag:daily stg_orders"', {"stg_orders", "orders"}),
        ("-s orders", {"orders"}),
        ("--select 'tag:pii'", {"stg_customers", "customers"}),
    ],
)
def test_a_pasted_command_replaces_the_whole_selection(viewer, pasted, cards):
    assert viewer.open(node=ORDERS, up="all", exclude="customers").type(pasted).cards() == cards


def test_terms_that_match_nothing_are_named(viewer):
    warning = viewer.open(select="orders ordres+", exclude="tag:nope").page.locator(".graph-warning")
    expect(warning).to_have_text("Nothing matches “ordres+”. Nothing matches “tag:nope”.")
    viewer.type("-s orders")
    expect(warning).to_be_empty()


def test_typed_text_survives_the_other_controls(viewer):
    field = viewer.open(node=ORDERS).page.get_by_label("Select", exact=True)
    field.fill("customers")
    viewer.choose("color", "health").click("stg_orders")
    expect(field).to_have_value("customers")
    viewer.choose("up", "0")
    expect(field).to_have_value("customers")
    assert viewer.cards() == {"customers", "log"}


def test_back_undoes_a_pick_and_then_a_selection(viewer, mode):
    viewer.open(mode=mode, select="tag:pii").type("+orders").choose("color", "health").click("orders")
    viewer.back()
    expect(viewer.panel).to_be_hidden()
    assert viewer.cards() == {"app.raw_orders", "stg_orders", "orders"}
    viewer.back()
    expect(viewer.page.get_by_label("Select", exact=True)).to_have_value("tag:pii")
    assert viewer.cards() == {"stg_customers", "customers"}
    viewer.page.go_forward()
    expect(viewer.card("orders")).to_be_visible()


def test_a_name_alone_shows_what_is_around_it(viewer):
    viewer.open().type("app.raw_orders")
    assert viewer.cards() == {"app.raw_orders", "stg_orders", "orders"}


def test_the_term_being_typed_is_completed(viewer):
    viewer.open().page.get_by_label("Select", exact=True).fill("orders +hour")
    expect(viewer.page.locator("datalist option")).to_have_attribute("value", "orders +tag:hourly")


@pytest.mark.parametrize(
    ("state", "words"),
    [
        ({"select": "ordres"}, "Nothing matches “ordres”"),
        ({"select": "state:modified"}, "can't select by “state:”"),
        ({"select": "orders,tag:nope"}, "Nothing matches “tag:nope”"),
        ({"select": "--selector nightly"}, "can't select with “--selector”"),
        ({"select": "+orders --exlude stg_orders"}, "can't select with “--exlude”"),
        ({"select": "@orders"}, "Try +orders+"),
        ({"select": "orders", "exclude": "orders"}, "leaves nothing"),
        ({"node": "model.shop.gone"}, "has no “model.shop.gone”"),
    ],
)
def test_it_says_why_there_is_nothing_to_draw_and_recovers(viewer, state, words):
    expect(viewer.open(**state).page.get_by_role("alert")).to_contain_text(words)
    viewer.page.get_by_role("button", name="Show the whole project").click()
    assert len(viewer.settled().cards()) == 12


def test_part_of_a_name_brings_offers(viewer):
    offers = viewer.open().type("Custom").page.get_by_role("alert").get_by_role("button")
    expect(offers).to_have_text(["customers", "stg_customers", "app.raw_customers"])
    offers.first.click()
    assert viewer.settled().cards(".subject") == {"customers"}


def test_an_empty_project_says_so(page, make_site):
    Viewer(page, make_site(Project().artifacts)).open()
    expect(page.get_by_role("alert")).to_contain_text("no models")


def test_nonsense_in_the_address_is_ignored(viewer):
    viewer.open(node=ORDERS, up="-1", color="constructor", also="x,y", toggled=",", pick="z", view="?")
    assert "app.raw_orders" in viewer.cards()


def test_picking_a_card_lights_its_lineage_and_tells_of_it(viewer):
    viewer.open().click("orders")
    assert viewer.cards(".faded") == {"app.raw_customers", "stg_customers", "web.raw_events", "stg_events"}
    assert "stg_customers > customers" not in viewer.links(".lit")
    expect(viewer.panel).to_contain_text("One row for each real order.")
    viewer.panel.get_by_role("button", name="customers").click()
    expect(viewer.panel).to_contain_text("Upstream: stg_customers")
    viewer.panel.get_by_role("link", name="Centre on this").click()
    viewer.page.wait_for_url("**/graph.html?node=model.shop.customers")
    assert viewer.settled().cards(".subject") == {"customers"}


def test_colours(viewer):
    def color(name):
        return viewer.card(name).locator(".dot").evaluate("dot => getComputedStyle(dot).fill")

    legend = viewer.open().page.get_by_label("Legend").locator("li:has(.swatch)")
    assert color("stg_orders") == color("stg_customers") != color("orders") == color("revenue.v1")
    assert color("customers") == "rgb(255, 0, 170)"
    viewer.choose("color", "materialization")
    assert color("stg_orders") == color("revenue.v1") != color("orders")
    expect(legend).to_have_text(["source", "view", "table", "incremental", "not stored"])
    viewer.choose("color", "health")
    assert len({color("stg_customers"), color("customers"), color("orders"), color("app.raw_orders")}) == 4
    expect(legend).to_have_text(["failing", "trouble upstream", "passing", "not checked"])


def test_the_address_brings_back_the_same_view(viewer, new_page):
    viewer.open(node=ORDERS).choose("down", "1").choose("color", "health")
    viewer.click("Show 1 more upstream of customers").click("3 columns of orders").click("amount in orders")
    again = Viewer(new_page(), viewer.site).open(**viewer.state())
    assert (again.cards(), again.rows(), again.links(".lit")) == (
        viewer.cards(),
        viewer.rows(),
        viewer.links(".lit"),
    )
    expect(again.page.get_by_label("Colour")).to_have_value("health")


def test_markup_in_names_stays_text(viewer):
    viewer.open(node="source.shop.app.raw_customers", column=MARKUP, also="exposure.shop.board")
    expect(viewer.panel.get_by_role("heading", level=2)).to_have_text(MARKUP)
    expect(viewer.card("board").locator(".title")).to_have_text(MARKUP)
    expect(viewer.page.locator(".graph img")).to_have_count(0)


def test_what_is_not_published_is_not_in_the_graphs_data(make_site):
    site = make_site(shop(), selected=frozenset({ORDERS, "model.shop.stg_orders"}))
    data = "".join(unpacked(path).decode() for path in (site.target / "site/data/graph").iterdir())
    assert "stg_orders" in data
    assert "customers" not in data
