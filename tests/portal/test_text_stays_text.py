"""Whatever an author writes is shown, and never run."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from catalog.artifacts.history import Outcome
from catalog.artifacts.manifest import Manifest, ManifestMetadata
from catalog.artifacts.nodes import DependsOn, Docs, DocumentedColumn, Exposure, Node, Owner
from catalog.artifacts.reader import Artifacts
from catalog.portal.addresses import node_path, safe_name
from catalog.portal.pages.assets import Assets
from catalog.portal.pages.listings import listing_path
from catalog.portal.pages.prose import Prose
from catalog.settings import Settings, SiteSettings

MARKUP = "='</script><!--<img src=x onerror=window.ran=1><script>window.ran=1</script>"
QUOTED = f'{MARKUP}" onfocus="window.ran=1'
MODEL = f"model.p.../../{MARKUP}"


@pytest.fixture(scope="module")
def hostile(make_site):
    text = f"{QUOTED}\n\n[link](javascript:window.ran=1) <a href='java&#115;cript:window.ran=1'>link</a>"
    common = {
        "package_name": "p",
        "description": text,
        "tags": [QUOTED],
        "meta": {QUOTED: QUOTED, "owner": QUOTED},
    }
    sql = f'select 1 as "{MARKUP}" -- {QUOTED}'
    model = Node(
        unique_id=MODEL,
        name=QUOTED,
        resource_type="model",
        original_file_path=f"models/{QUOTED}/a.sql",
        raw_code=sql,
        compiled_code=sql,
        relation_name=QUOTED,
        schema=QUOTED,
        docs=Docs(node_color=QUOTED),
        config={"materialized": QUOTED, "sql_header": QUOTED},
        columns={MARKUP: DocumentedColumn(MARKUP, text, {QUOTED: QUOTED}, QUOTED, tags=[QUOTED])},
        **common,
    )
    exposure = Exposure(
        unique_id="exposure.p.e",
        name=QUOTED,
        resource_type="exposure",
        url="javascript:window.ran=1",
        owner=Owner(QUOTED, QUOTED),
        depends_on=DependsOn(nodes=[MODEL]),
        **common,
    )
    manifest = Manifest(
        metadata=ManifestMetadata(project_name="p", adapter_type="duckdb", generated_at=QUOTED),
        nodes={MODEL: model},
        exposures={exposure.unique_id: exposure},
    )
    outcomes = {MODEL: Outcome(status="error", at=QUOTED, message=QUOTED)}
    return make_site(
        Artifacts(manifest=manifest, outcomes=outcomes), settings=Settings(site=SiteSettings(QUOTED))
    )


def assert_inert(page):
    assert page.evaluate("window.ran") is None
    assert page.locator("body :is(script, [onerror], [onfocus], [href^='javascript' i])").count() == 0


@pytest.mark.parametrize("mode", ["http", "single"])
def test_no_page_runs_it_even_without_the_policy(new_page, hostile, mode):
    page = new_page(bypass_csp=True)
    root = hostile.target / "site"
    for path in root.rglob("*.html"):
        page.goto(hostile.url(path.relative_to(root).as_posix(), mode))
        expect(page.locator(".brand")).to_have_text(QUOTED)
        assert_inert(page)

    page.goto(hostile.url(node_path(MODEL), mode))
    expect(page.locator("#source")).to_contain_text(QUOTED)
    page.get_by_role("button", name="Explain").click()
    expect(page.locator(".hop")).to_contain_text(MARKUP)
    page.get_by_role("dialog").get_by_role("button", name="What breaks?").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert (
        next(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))["owner"]
        == f"'{QUOTED}"
    )
    assert_inert(page)
    page.keyboard.press("Escape")
    page.keyboard.press("/")
    page.keyboard.type("onerror")
    expect(page.get_by_role("listbox")).to_contain_text(MARKUP)
    assert_inert(page)


@pytest.mark.parametrize("mode", ["http", "file", "single"])
def test_the_policy_refuses_inline_script(browser, sample, mode):
    with browser.new_page() as page:
        page.goto(sample.url(mode=mode))
        page.locator("h1").wait_for()
        page.evaluate("document.head.append(Catalog.element('script', {}, 'window.ran = 1'))")
        assert page.evaluate("window.ran") is None


def test_python_and_the_browser_spell_names_alike(page, hostile):
    page.goto(hostile.url())
    names = [MODEL, "model.p.größe 😀", "a~7e", "é" * 300]
    assert page.evaluate("names => names.map(Catalog.safeName)", names) == list(map(safe_name, names))


@given(st.lists(st.lists(st.text("aA.^_~/p2", max_size=3), max_size=2).map(tuple), max_size=20, unique=True))
def test_no_two_listings_share_a_file_even_where_case_is_ignored(keys):
    paths = [listing_path("tags", key, page).lower() for key in keys for page in (1, 2)]
    assert len(set(paths)) == len(paths)
    assert all(path.count("/") == 1 for path in paths)


@pytest.fixture(scope="module")
def prose(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "docs/img").mkdir(parents=True)
    for name in ("docs/img/a b.png", "docs/img/page.html", "private.png"):
        (folder / name).touch()
    (folder / "docs/img/link.png").symlink_to(folder / "private.png")
    return Prose({"model.p.a"}, Assets((folder / "docs/img",)))


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("An array<string> of <b>ids</b>", "<p>An array&lt;string&gt; of <b>ids</b></p>"),
        ("One of:\n- a\n- b", "<p>One of:</p>\n<ul>\n<li>a</li>\n<li>b</li>\n</ul>"),
        (
            "See https://example.com/a_b.",
            '<p>See <a href="https://example.com/a_b">https://example.com/a_b</a>.</p>',
        ),
        ("`https://example.com`", "<p><code>https://example.com</code></p>"),
        ("One of:\n  - a", "<p>One of:</p>\n<ul>\n<li>a</li>\n</ul>"),
        ("- a\n  - b", "<ul>\n<li>a<ul>\n<li>b</li>\n</ul>\n</li>\n</ul>"),
        ("```\na:\n  - b\n```", '<pre tabindex="0"><code>a:\n  - b\n</code></pre>'),
        ("# Title", "<h2>Title</h2>"),
        ("[a](#!/model/model.p.a)", '<p><a href="../nodes/model.p.a.html">a</a></p>'),
        ("[b](#!/model/model.p.unpublished)", "<p><a>b</a></p>"),
        ("![x](docs/img/a%20b.png)", '<p><img alt="x" src="../assets/docs/img/a~20b.png"></p>'),
        ("![x](docs/img/../../private.png)", '<p><img alt="x"></p>'),
        ("![x](docs/img/link.png)", '<p><img alt="x"></p>'),
        ("[x](docs/img/page.html)", "<p><a>x</a></p>"),
        ("[x](data:text/html,a)", "<p><a>x</a></p>"),
    ],
)
def test_markdown(prose, written, shown):
    assert prose.render(written) == shown


PIECES = [
    "a",
    "é",
    "1",
    " ",
    "  ",
    "_",
    "*",
    "**",
    "`",
    "`a_b`",
    "**a**",
    "**a b**",
    "\na",
    "\n\na",
    "www.a.b",
    *".,:;!#-+|'\"()]=~/{\n\t\xa0\\",
    "https://a",
]


@given(st.lists(st.sampled_from(PIECES), max_size=8))
def test_the_shortcut_for_simple_text_agrees_with_markdown(prose, pieces):
    text = f"a{''.join(pieces)}"
    assert prose.render(text) == prose.render_in_full(text, "../")
