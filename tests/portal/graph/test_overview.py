import pytest
from playwright.sync_api import expect

from tests.portal.graph.viewing import Viewer


@pytest.fixture
def viewer(page, sprawling_site):
    return Viewer(page, sprawling_site)


def test_a_large_project_is_shown_by_folder_in_the_order_of_its_layers(viewer):
    headings = viewer.open().page.locator(".heading")
    assert viewer.cards() == set()
    by_position = sorted(headings.all(), key=lambda heading: heading.bounding_box()["x"])
    assert [heading.locator("title").text_content() for heading in by_position] == [
        "staging, 200 nodes",
        "intermediate, 200 nodes",
        "marts, 200 nodes",
    ]
    expect(viewer.page.locator(".flow")).to_have_count(2)


def test_a_tile_is_named_picked_and_opened_as_cards(viewer):
    corner = viewer.open().page.locator(".tiles").first.bounding_box()
    viewer.page.mouse.move(corner["x"] + 4, corner["y"] + 2)
    expect(viewer.page.locator(".graph-tip")).to_have_text("int_0")
    viewer.page.mouse.click(corner["x"] + 4, corner["y"] + 2)
    expect(viewer.panel.get_by_role("heading", level=2)).to_have_text("int_0")
    viewer.page.get_by_role("button", name="Zoom in").click()
    viewer.page.get_by_role("button", name="Zoom in").click()
    expect(viewer.page.locator(".tile-names .faded").first).to_be_attached()
    viewer.panel.get_by_role("link", name="Centre on this").click()
    viewer.page.wait_for_url("**/graph.html?node=*")
    assert viewer.settled().cards() == {"stg_0", "int_0", "mart_0"}


def test_the_keyboard_reaches_any_node_through_its_folder(viewer):
    viewer.open().page.get_by_role("button", name="staging, 200 nodes").focus()
    assert viewer.press("ArrowRight", "ArrowRight", "Enter").focused() == "marts"
    viewer.panel.get_by_role("button", name="and 100 more").press("Enter")
    viewer.panel.get_by_role("button", name="mart_99", exact=True).press("Enter")
    expect(viewer.panel.get_by_role("heading", level=2)).to_have_text("mart_99")


def test_a_selection_that_fits_is_drawn_either_way(viewer):
    assert len(viewer.open(select="intermediate+").cards()) == 400
    expect(viewer.choose("view", "overview").page.locator(".heading")).to_have_count(2)
