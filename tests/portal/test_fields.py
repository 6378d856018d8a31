"""Fields of structs and JSON, in the browser."""

import itertools
import json

from playwright.sync_api import expect

from catalog.artifacts.paths import remainders
from catalog.dictionary.fields import locate, name_of
from catalog.dictionary.questions.unknown_fields import may_exist, nearest
from tests.dictionary.awkward import explained

EVENTS = "nodes/source.shop.raw.events.html"
NAMES = """async (names) => {
  await Catalog.require("lineage.js");
  const { lineage } = Catalog;
  const answers = [];
  for (const name of names) {
    const place = await lineage.placeOf("model.shop.stg", name);
    const asked = [lineage.known(place.node).column(place.column), place.path];
    answers.push([lineage.nameOf(place), Catalog.fields.mayExist(...asked), Catalog.fields.nearest(...asked)]);
  }
  return answers;
}"""


def test_the_browser_and_python_read_a_typed_name_alike(page, nested):
    names = [
        *(
            "PAYLOAD.Device.OS",
            "payload.device.oss",
            "payload.os",
            'payload."a.b".c',
            "payload.`a.b`",
            "payload[0].x",
        ),
        *("items[3].sku", "items.skus", "address.cty", "address.north", "address.city.x", "id.x", "email.x"),
    ]
    entry = explained(nested.target).entries["model.shop.stg"]
    places = [(entry.column(ref.column), ref) for ref in (locate(entry, name) for name in names)]
    page.goto(nested.url())
    assert page.evaluate(NAMES, names) == [
        [name_of(ref), may_exist(column, ref.path), nearest(column, ref.path)] for column, ref in places
    ]


def test_the_browser_and_python_match_paths_alike(page, nested):
    keys = ("a", "B", "b", "[]", "*", "[key]")
    paths = [path for length in (1, 2, 3) for path in itertools.product(keys, repeat=length)]
    page.goto(nested.url())
    script = """async (paths) => {
      await Catalog.require("fields.js");
      return JSON.stringify(paths.map((one) => paths.map((other) => Catalog.fields.remainders(one, other))));
    }"""
    expected = [[remainders(one, other) for other in paths] for one in paths]
    assert json.loads(page.evaluate(script, list(map(list, paths)))) == json.loads(json.dumps(expected))


def test_a_columns_tree_leads_to_a_fields_impact(page, nested, mode):
    page.goto(nested.url(EVENTS, mode))
    row = page.locator('[id="column-payload.device.os"]')
    expect(row).to_contain_text("The operating system.")
    expect(row).to_contain_text("Reads the whole value")
    expect(page.locator('[id="column-payload.<b>"] th')).to_contain_text("payload.<b>")
    row.get_by_role("button", name="Impact of payload.device.os").click()
    dropped = page.locator("[data-scenario=if_dropped]")
    expect(dropped.locator("[data-effect=null]").first).to_contain_text("Becomes null")
    expect(dropped.locator("[data-effect=rows]")).to_contain_text("filters on payload.device.os of stg")
    expect(dropped).not_to_contain_text("pages")


def test_a_long_tree_is_folded_until_it_is_opened_searched_or_linked_to(page, nested):
    page.goto(nested.url("nodes/model.shop.wide.html"))
    row = page.locator('[id="column-many.k7"]')
    toggle = page.get_by_role("button", name="20 fields")
    expect(toggle).to_have_attribute("aria-expanded", "false")
    expect(row).to_be_hidden()
    page.get_by_label("Filter columns").fill("k7")
    expect(row).to_be_visible()
    page.get_by_label("Filter columns").fill("")
    expect(row).to_be_hidden()
    toggle.click()
    expect(row).to_be_visible()
    toggle.click()
    page.goto(nested.url("nodes/model.shop.wide.html#column-many.k7"))
    expect(row).to_be_visible()


def test_explain_follows_a_field_and_links_to_its_row(page, nested):
    page.goto(nested.url("nodes/model.shop.devices.html?explain=device.os"))
    page.get_by_role("dialog").locator(".origins").get_by_role("link").click()
    expect(page.locator("tr.target")).to_have_id("column-payload.device.os")


def test_a_link_to_a_field_that_nothing_names(page, nested):
    page.goto(nested.url(f"{EVENTS}?impact=payload.device.oss"))
    expect(page.locator(".answer .notice")).to_contain_text("The nearest known field is payload.device.os.")
    page.goto(nested.url(f"{EVENTS}?impact=address.cty"))
    expect(page.get_by_role("alert")).to_have_text("raw.events has no column address.cty.")


def test_the_graph_draws_only_the_path_of_a_field(page, nested):
    page.goto(nested.url("graph.html?node=model.shop.stg&column=payload.device.os"))
    expect(page.get_by_text("field of stg")).to_be_visible()
    drawn = page.locator("main svg")
    expect(drawn.get_by_text("device.os", exact=True)).to_be_visible()
    expect(drawn.get_by_text("system_copy", exact=True)).to_be_visible()
    expect(drawn.get_by_text("pages", exact=True)).to_have_count(0)


def test_the_graph_offers_a_columns_fields_and_takes_a_key_that_nothing_names(page, nested):
    page.goto(nested.url("graph.html?node=model.shop.stg&column=payload"))
    page.get_by_role("button", name="stg.payload.page", exact=True).click()
    expect(page.get_by_text("field of stg")).to_be_visible()
    page.goto(nested.url("graph.html?node=model.shop.stg&column=payload.device.model"))
    expect(page.locator("main svg").get_by_text("device.model", exact=True)).to_be_visible()
    expect(page.get_by_text("though JSON can hold any key")).to_be_visible()


def test_a_flat_project_loads_no_script_for_fields(page, awkward):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(awkward.url("nodes/model.shop.stg_orders.html?impact=amount"))
    expect(page.locator("[data-effect=fails]").first).to_be_visible()
    assert any(url.endswith("/lineage.js") for url in requested)
    assert not any(url.endswith("/fields.js") for url in requested)
