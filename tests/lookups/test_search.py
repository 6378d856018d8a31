import random
import shutil
from contextlib import suppress
from itertools import pairwise

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog import CatalogError
from catalog.dictionary.lookups import DataDictionary
from catalog.dictionary.search.packing import Lists, PackedLists, gaps, pack, totals
from catalog.dictionary.search.query import parse
from catalog.dictionary.search.tables import _Route, _varied
from catalog.dictionary.search.text import words
from catalog.dictionary.store.file import Store, write_store
from tests.guarantees.folders import unpacked
from tests.lookups.asking import ask, ask_json
from tests.portal.test_search import CASES, HITS, LOAD

# Without the other tables of each column, which the browser lists after the last result.
RESULTS = """async (query) => {
  const { hits } = await Catalog.search.find(query, {}, 500);
  return hits.filter((hit) => hit.others).map((hit) => [hit.name, hit.column].filter(Boolean).join("."));
}"""
PARSE = """async (texts) => {
  const index = await Catalog.search.loadIndex();
  return texts.map((text) => Catalog.search.query.parse(text, index));
}"""
EXPLAINED = """async (query) => {
  const { hits, corrections } = await Catalog.search.find(query, {}, 500);
  const explain = (hit) => [hit.name, hit.column ?? null, hit.missed, hit.columns ?? [], hit.relatedTo ?? null];
  return [hits.filter((hit) => hit.others).map(explain), Object.fromEntries(corrections)];
}"""


def explained(dictionary, query):
    found = dictionary.search(query, limit=500)
    hits = [[hit.name, hit.column, hit.missed, hit.matching_columns, hit.related_to] for hit in found.hits]
    return [hits, found.corrections]


def titles(dictionary, query):
    return [hit.title for hit in dictionary.search(query, limit=500).hits]


def test_first_hits_are_the_browsers(dictionary):
    assert {query: titles(dictionary, query)[:1] for query in CASES["first_hits"]} == {
        query: [hit] for query, hit in CASES["first_hits"].items()
    }
    assert [titles(dictionary, query) for query in CASES["nothing"]] == [[]] * len(CASES["nothing"])


def test_the_whole_ranking_is_the_browsers(dictionary, http, page):
    page.goto(str(http.base_url))
    vocabulary = sorted({word for entry in dictionary.selected() for word in words(entry.name)})
    for query in [
        *CASES["first_hits"],
        *vocabulary,
        *map(" ".join, pairwise(vocabulary)),
        "order id",
        "stg o",
    ]:
        ours, browsers = titles(dictionary, query)[:10], page.evaluate(HITS, query)
        # Once it has shown every result, the browser goes on to the other tables with the same columns.
        assert (query, browsers[: len(ours) or None]) == (query, ours)


@pytest.fixture
def library(project):
    def table(name, tags, owner, **columns):
        documented = [{"name": column, "description": text} for column, text in columns.items()]
        return {"name": name, "config": {"tags": tags, "meta": {"owner": owner}}, "columns": documented}

    project.models(
        ledger="select 1 as net_revenue, 2 as test_revenue, 3 as gross, 4 as shared",
        visits="select 1 as takings, 4 as shared",
    )
    ledger = table(
        "ledger",
        ["finance", "daily"],
        "Ada Park",
        test_revenue="Net revenue in trials.",
        gross="Revenue, not net.",
    )
    visits = table(
        "visits", ["web", "daily"], "Bo", takings=f"{'Long. ' * 60}\n\nThe net revenue of one quokka."
    )
    project.write({"models/p.yml": {"models": [ledger, visits]}}).api.docs_generate()
    return project


def test_the_query_language(library):
    expected = {query: set(hits) for query, hits in CASES["language"].items()}
    dictionary = library.api.dictionary()
    assert {query: set(titles(dictionary, query)) for query in expected} == expected
    assert titles(dictionary, "gross OR takings^9")[0] == "visits.takings"
    unquoted = ask_json(library.folder, "search", "tag:finance", "name:revenue", "-test*")
    assert [hit["title"] for hit in unquoted["hits"]] == ["ledger.net_revenue"]


def test_the_query_language_in_the_browser(library, page):
    page.goto((library.folder / "target/site/index.html").as_uri())
    page.evaluate(LOAD)
    expected = {query: set(hits) for query, hits in CASES["language"].items()}
    assert {query: set(page.evaluate(RESULTS, query)) for query in expected} == expected
    assert page.evaluate(RESULTS, "gross OR takings^9")[0] == "visits.takings"


def test_random_queries_rank_as_in_the_browser(dictionary, http, page):
    page.goto(str(http.base_url))
    page.evaluate(LOAD)
    pieces = [
        "revenue",
        "net",
        "order",
        "orders",
        "id",
        "customer",
        "the",
        "reveune",
        "stg_orders.status",
        "cust*",
        "*_id",
        "ord?r",
        "revenu~",
        "net^3",
        "OR",
        "OR",
        "AND",
        "NOT",
        "(",
        ")",
        "(order)",
        "tag:pii",
        "tag:finance",
        "tag:d*",
        "layer:marts",
        "type:column",
        "type:model",
        "owner:finance",
        "owner:data",
        "name:order",
        "description:order",
        "name:order_id",
        '"net~revenue"',
        '"the~order"',
        '"order~id"~3',
        "o",
    ]
    pieces = [piece.replace("~", " ", 1) if piece[0] == '"' else piece for piece in pieces]
    chance = random.Random(0)
    for _ in range(300):
        chosen = chance.choices(pieces, k=chance.randint(1, 4))
        query = " ".join(chance.choice(["", "", "", "-"]) + piece for piece in chosen)
        assert (query, page.evaluate(RESULTS, query)) == (query, titles(dictionary, query))


def test_questions_find_their_tables(dictionary):
    for question, needed in CASES["questions"].items():
        names = [hit.name for hit in dictionary.search(question, limit=5).hits]
        assert set(needed) <= set(names), (question, names)


def test_random_questions_are_answered_as_in_the_browser(dictionary, http, page):
    page.goto(str(http.base_url))
    page.evaluate(LOAD)
    vocabulary = " ".join([*CASES["questions"], *CASES["first_hits"], *CASES["sentences"]]).split()
    chance = random.Random(0)
    made_up = [" ".join(chance.choices(vocabulary, k=chance.randint(2, 9))) for _ in range(150)]
    for query in [*CASES["questions"], *made_up]:
        assert (query, page.evaluate(EXPLAINED, query)) == (query, explained(dictionary, query))


@pytest.mark.parametrize(("sentence", "plain"), CASES["sentences"].items())
def test_punctuation_in_a_sentence_is_no_operator(dictionary, sentence, plain):
    assert titles(dictionary, sentence) == titles(dictionary, plain) != []


def table(name, *columns, **properties):
    return {"name": name, "columns": list(columns), **properties}


def refers(column, to):
    return {"name": column, "data_tests": [{"relationships": {"to": f"ref('{to}')", "field": "id"}}]}


@pytest.fixture
def school(project):
    project.models(
        pupils="select 1 as id, 2 as life_time_value, 3 as dob, 4 as test_score, 5 as unitprice",
        courses="select 1 as id, 'open' as state, 3 as seat_qty, 4 as unit, 5 as price",
        links="select 1 as a, 1 as b",
        rooms="select 1 as state, 2 as cust_amt",
        sales="select 1 as total",
    )
    values = {"accepted_values": {"values": ["open", "cancelled"]}}
    tables = [
        table("pupils", config={"meta": {"owner": "Ada Park"}}),
        table("courses", {"name": "state", "data_tests": [values]}),
        table("links", refers("a", "pupils"), refers("b", "courses")),
        table(
            "sales",
            {"name": "total", "description": "每个客户的销售额"},
            description="顧客ごとの売上データです",
        ),
    ]
    project.write({"models/p.yml": {"models": tables}}).api.docs_generate()
    return project


def test_what_words_may_mean(school, page):
    dictionary = school.api.dictionary()
    page.goto((school.folder / "target/site/index.html").as_uri())
    page.evaluate(LOAD)
    for query, (title, *missed) in CASES["meanings"].items():
        found = dictionary.search(query)
        assert (query, found.hits[0].title, found.missed) == (query, title, missed)
        assert (query, page.evaluate(EXPLAINED, query)) == (query, explained(dictionary, query))

    assert titles(dictionary, "canceled") == ["courses.state"]  # and not the `state` of rooms
    assert dictionary.search("best").corrections == {} and titles(dictionary, "rest") == []
    hits = dictionary.search("Which pupils take which courses?").hits
    assert [(hit.name, hit.related_to) for hit in hits[:3]] == [
        ("courses", None),
        ("pupils", None),
        ("links", "courses"),
    ]
    (hit,) = dictionary.search("売上デ").hits
    assert [hit.excerpt[start:end] for start, end in hit.excerpt_matches] == ["売上デ"]
    printed = ask(school.folder, "search", "Which pupils have a birthday in Lent?").stdout
    assert "The best match lacks: lent" in printed and "Columns: dob" in printed


@pytest.fixture
def clubs(project):
    project.models(
        members="select 1 as id, 1 as a, 'f' as gender",
        trainers="select 1 as id, 2 as hrs",
        x1="select 1 as b, 1 as c",
        lockers="select 1 as b",
        sites="select 1 as id, 'DE' as country, 9 as cap",
        receipts="select 1 as c, 2 as fee, 2021 as year",
        orders="select 1 as state",
    )
    tables = [
        table("members", refers("a", "sites")),
        table("x1", refers("b", "members"), refers("c", "trainers")),
        table("lockers", refers("b", "members")),
        table("receipts", refers("c", "trainers")),
    ]
    project.write({"models/p.yml": {"models": tables}}).api.docs_generate()
    return project


def test_routes_values_and_shortened_words(clubs, page):
    dictionary = clubs.api.dictionary()
    page.goto((clubs.folder / "target/site/index.html").as_uri())
    page.evaluate(LOAD)
    for question, first in CASES["routes"].items():
        found = dictionary.search(question)
        names = list(dict.fromkeys(hit.name for hit in found.hits))
        assert (question, set(names[: len(first)]), found.corrections) == (question, set(first), {})
        assert (question, page.evaluate(EXPLAINED, question)) == (question, explained(dictionary, question))


def test_another_reading_comes_before_the_rest_of_a_route_that_is_shown():
    route, scores = _Route((1, 2), odds=1, chance=0.9), {1: 10.1, 2: 10.0, 3: 9.5, 4: 2.0}
    assert _varied(scores, [route], top=10) == {1: 10.1, 3: 10.0, 2: 9.5, 4: 2.0}
    assert _varied(scores, [], top=10) == scores


def test_a_table_with_many_joins_relates_none_of_them(project, page):
    spokes = [f"s{number}" for number in range(300)]  # more than a byte can number
    project.models(hub="select 1 as id", **dict.fromkeys(spokes, "select 1 as a"))
    project.write({"models/p.yml": {"models": [table(name, refers("a", "hub")) for name in spokes]}})
    project.api.docs_generate()
    dictionary = project.api.dictionary()
    page.goto((project.folder / "target/site/index.html").as_uri())
    page.evaluate(LOAD)
    for query, expected in {"What is in the hub?": ["hub"], "What is in s299?": ["s299", "hub"]}.items():
        assert page.evaluate(RESULTS, query) == titles(dictionary, query) == expected


@given(st.lists(st.lists(st.integers(0, 2**31 - 1) | st.integers(0, 300))))
def test_packed_numbers_read_back(lists):
    read = Lists(PackedLists.of(lists))
    for at, numbers in enumerate(lists):
        assert list(read[at]) == numbers
        assert totals(pack(gaps(numbers))) == sorted(set(numbers))


def test_a_doubled_last_letter_is_no_other_word(project):
    project.models(a="select 1 as shipped_at, 2 as ship_to, 3 as shipping_fee").api.docs_generate()
    for query in ("shipped", "shipping", "ships"):
        assert len(titles(project.api.dictionary(), query)) == 3


def test_a_package_in_a_name_counts_for_less_than_the_name(project):
    project.models(
        loan__staff="select 1 as id", loan__rooms="select 1 as id", bank__loan_terms="select 1 as id"
    )
    project.api.docs_generate()
    dictionary = project.api.dictionary()
    for query in ("loan", "How many loans are there?"):
        assert titles(dictionary, query) == ["bank__loan_terms", "loan__rooms", "loan__staff"]
    assert titles(dictionary, "name:loan staff") == ["loan__staff"]


def test_an_excerpt_says_that_its_description_is_derived(project, page):
    project.models(
        a="select now() as placed_at", b="select cast(placed_at as date) as day from {{ ref('a') }}"
    )
    described = {"name": "a", "columns": [{"name": "placed_at", "description": "The second of the sale."}]}
    project.write({"models/a.yml": {"models": [described]}}).api.docs_generate()
    expected = {
        "placed_at": "The second of the sale.",
        "day": "The second of the sale. (Derived from placed_at, cast to date)",
    }
    assert {hit.column: hit.excerpt for hit in project.api.dictionary().search("sale").hits} == expected
    page.goto((project.folder / "target/site/index.html").as_uri())
    page.evaluate(LOAD)
    hits = page.evaluate("Catalog.search.find('sale')")["hits"]
    assert {hit["column"]: hit["summary"] for hit in hits} == expected


def test_a_glossary_gives_synonyms(dictionary, tmp_path):
    whole = msgspec.structs.replace(
        dictionary.store.whole, synonyms=[["top line", "net revenue"], ["punter", "customer"]]
    )
    write_store(tmp_path / "store", whole, dictionary.store.origin, {})  # with no index, as 0.1.0 wrote it
    taught = DataDictionary(Store(tmp_path / "store"), tmp_path, print)
    assert titles(taught, "top line")[0] == "revenue_daily.net_revenue"
    assert titles(taught, "Who are our punters?")[0] == "dim_customers"


def test_any_text_is_parsed_as_in_the_browser(http, page):
    page.goto(str(http.base_url))
    page.evaluate(LOAD)
    chance = random.Random(0)
    pieces = [*PIECES, "What's ", " the ", " of ", *" " * 12, *'"()*?-~^2.,/[]\\']
    texts = ["".join(chance.choices(pieces, k=14)) for _ in range(2_000)]
    trees = page.evaluate(PARSE, texts)
    for text, tree in zip(texts, trees, strict=True):
        assert (text, tree) == (text, msgspec.to_builtins(parse(text)))


def test_matches_are_highlighted(library):
    found = library.api.dictionary().search("qoukka")
    (hit,) = found.hits
    assert found.corrections == {"qoukka": "quokka"}
    assert [hit.excerpt[start:end] for start, end in hit.excerpt_matches] == ["quokka"]
    assert (
        "ledger.net_\x1b[33m\x1b[1mrevenue\x1b[0m"
        in ask(library.folder, "search", "revenue", color=True).stdout
    )


def test_the_index_follows_the_portal_and_needs_no_site(library):
    library.api.docs_generate()  # which keeps the site's index as it is
    before = library.api.dictionary()
    library.models(visits="select 1 as takings, 2 as bounces").api.docs_generate()
    shutil.rmtree(library.folder / "target/site")
    assert titles(library.api.dictionary(), "bounces") == ["visits.bounces"]
    assert titles(before, "bounces") == [] and titles(before, "gross") == ["ledger.gross"]
    assert "tables" in before.store.search


PIECES = ["net", "reveune", "a", "tag:", "type:column", "name:", "x:y", "AND", "OR", "NOT", "ANDNOT", "顧客"]


@given(st.lists(st.sampled_from([*PIECES, *" " * 8, *'"()*?-~^2[]\\']), max_size=10).map("".join))
def test_any_query_is_answered_or_refused_in_words(dictionary, query):
    with suppress(CatalogError):
        found = dictionary.search(query, limit=5)
        assert len(found.hits) == min(5, found.total)


def test_a_query_has_a_limit(dictionary):
    with pytest.raises(CatalogError, match="over the limit of 1,000 characters"):
        dictionary.search("(" * 1_001)
    assert titles(dictionary, "clv".rjust(1_000)) == titles(dictionary, "clv")
    with pytest.raises(CatalogError, match="more than 20 brackets deep"):
        dictionary.search("(" * 21)


def test_a_hidden_models_accepted_values_are_not_published(project):
    column = {"name": "state", "data_tests": [{"accepted_values": {"name": "known", "values": ["quokka"]}}]}
    hidden = {"name": "a", "config": {"docs": {"show": False}}, "columns": [column]}
    project.models(a="select 'x' as state").write({"models/p.yml": {"models": [hidden]}}).api.docs_generate()
    files = (path for path in (project.folder / "target/site").rglob("*") if path.is_file())
    assert [path.name for path in files if b"quokka" in unpacked(path)] == []
