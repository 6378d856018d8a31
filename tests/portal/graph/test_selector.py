from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from catalog.errors import CatalogError
from catalog.graph.selection import select
from tests.portal.graph.projects import shop

CASES = yaml.safe_load(Path(__file__).with_name("selector_cases.yml").read_text())
MANIFEST = shop().manifest
MANIFEST.nodes = {id_: node for id_, node in MANIFEST.nodes.items() if node.resource_type != "test"}
REFUSED = "refused"

IN_BROWSER = """async (text) => {
  const { selector, loadProject, Problem } = Catalog.graph;
  try {
    return Array.from(selector.select(await loadProject(), text), (node) => node.id);
  } catch (error) {
    if (error instanceof Problem) return null;
    throw error;
  }
}"""


def names(ids):
    return REFUSED if ids is None else {id_.split(".", 2)[2] for id_ in ids}


def in_python(text):
    try:
        return names(select(MANIFEST, [text], []))
    except CatalogError:
        return REFUSED


EXPECTED = {text: set(picks.split()) for text, picks in CASES["picks"].items()}
EXPECTED |= dict.fromkeys(CASES["refused"], REFUSED)


@pytest.mark.parametrize("text", EXPECTED)
def test_python_gives_the_answer(text):
    assert in_python(text) == EXPECTED[text]


def test_the_browser_gives_the_answers(scripts):
    assert {text: names(scripts.evaluate(IN_BROWSER, text)) for text in EXPECTED} == EXPECTED


pieces = [*"*?./[]!-", "**", "a-s", ".sql", "shop", "marts", "models", "stg_", "revenue", "v2", "app", "ly"]
terms = st.tuples(
    st.sampled_from(["", "+", "1+"]),
    st.sampled_from(["", "", "tag:", "path:", "source:", "file:", "package:"]),
    st.lists(st.sampled_from(["*", "*", *pieces]), min_size=1, max_size=4).map("".join),
    st.sampled_from(["", "+", "+2"]),
).map("".join)


@given(st.sampled_from(" ,"), st.lists(terms, min_size=1, max_size=2))
def test_the_two_agree_on_any_selector(scripts, separator, parts):
    text = separator.join(parts)
    assert names(scripts.evaluate(IN_BROWSER, text)) == in_python(text)
