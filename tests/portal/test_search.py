from pathlib import Path

import yaml
from playwright.sync_api import expect

from catalog.dictionary.search.text import words

CASES = yaml.safe_load((Path(__file__).parent / "search_cases.yml").read_text(encoding="utf-8"))
LOAD = 'Catalog.require("search.js")'
HITS = """async (query) => {
  await LOAD;
  const { hits } = await Catalog.search.find(query);
  return hits.map((hit) => [hit.name, hit.column].filter(Boolean).join("."));
}""".replace("LOAD", LOAD)


def test_search_for_a_column_open_it_and_follow_it_upstream(page, sample, mode):
    page.goto(sample.url(mode=mode))
    page.get_by_role("heading", level=1).wait_for()
    page.keyboard.press("/")
    page.keyboard.type("lifetime valeu")
    expect(page.get_by_role("listbox").get_by_role("option").first).to_contain_text("customer_lifetime_value")
    page.keyboard.press("Enter")

    row = page.locator("tr.target")
    expect(page.get_by_role("heading", level=1)).to_have_text("dim_customers")
    expect(row).to_have_id("column-customer_lifetime_value")
    expect(row).to_be_in_viewport()
    row.get_by_role("link", name="total_spent").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("int_customer_orders")
    expect(row).to_have_id("column-total_spent")
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("dim_customers")


def test_first_hits(page, sample):
    page.goto(sample.url())
    assert {query: page.evaluate(HITS, query)[:1] for query in CASES["first_hits"]} == {
        query: [hit] for query, hit in CASES["first_hits"].items()
    }
    assert [page.evaluate(HITS, query) for query in CASES["nothing"]] == [[]] * len(CASES["nothing"])


def test_every_table_with_a_column_is_listed(page, sample):
    page.goto(sample.url())
    assert {"stg_orders.is_test_order", "shop.orders.is_test"} <= set(page.evaluate(HITS, "is_test"))
    assert {"dim_customers.has_opted_in", "stg_customers.has_opted_in"} <= set(
        page.evaluate(HITS, "has_opted_in")
    )


def test_python_and_the_browser_split_words_alike(page, sample):
    page.goto(sample.url())
    page.evaluate(LOAD)
    for text, expected in CASES["words"].items():
        assert words(text) == page.evaluate("text => Catalog.search.terms.words(text)", text) == expected


def test_filters_and_keys(page, sample):
    page.goto(sample.url("coverage.html"))
    page.keyboard.press("Control+k")
    page.get_by_role("combobox", name="Search").fill("revenue")
    page.get_by_label("Filter by type").select_option("metric")
    options = page.get_by_role("listbox").get_by_role("option")
    expect(options.first).to_contain_text("Net revenue")
    assert set(options.locator(".badge").all_inner_texts()) == {"metric"}

    page.get_by_label("Filter by type").select_option("")
    page.get_by_role("combobox", name="Search").press("ArrowDown")
    expect(options.nth(1)).to_have_attribute("aria-selected", "true")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_the_dialog_takes_operators_and_names_a_limit(page, sample, mode):
    page.goto(sample.url(mode=mode))
    page.get_by_role("heading", level=1).wait_for()
    page.keyboard.press("/")
    box, options = (
        page.get_by_role("combobox", name="Search"),
        page.get_by_role("listbox").get_by_role("option"),
    )
    box.fill('"lifetime value" -layer:staging')
    expect(options.first).to_contain_text("customer_lifetime_value")
    box.fill("x" * 1_001)
    expect(page.get_by_role("dialog").get_by_role("status")).to_contain_text("limit of 1,000 characters")
    expect(options).to_have_count(0)


def test_the_dialog_says_what_a_question_found_and_missed(page, sample, mode):
    page.goto(sample.url(mode=mode))
    page.get_by_role("heading", level=1).wait_for()
    page.keyboard.press("/")
    page.get_by_role("combobox", name="Search").fill("Which orders were cancelled in Zanzibar?")
    best = page.get_by_role("listbox").get_by_role("option").first
    expect(best).to_contain_text("fct_orders")
    expect(best.locator(".reasons")).to_contain_text("status")
    expect(page.get_by_role("dialog")).to_contain_text("The best match lacks: zanzibar.")


def test_a_hidden_model_is_not_found(page, awkward):
    page.goto(awkward.url())
    assert page.evaluate(HITS, "backstage") == []
    assert "front.Full Name" in page.evaluate(HITS, "passport")
