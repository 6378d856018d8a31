"""What the site has for assistants, and its size on a static host."""

import re
import zipfile

from markdown_it import MarkdownIt


def linked(site):
    return dict(re.findall(r"^- \[(.+?)\]\((llms/.+?)\)", (site / "llms.txt").read_text(), re.MULTILINE))


def test_each_table_has_its_markdown(sample):
    site = sample.target / "site"
    links = linked(site)
    assert {path.stem for path in site.glob("nodes/model.*")} <= {path.stem for path in site.glob("llms/*")}
    assert all((site / path).read_text().startswith(f"## {name}\n") for name, path in links.items())
    orders = (site / links["fct_orders"]).read_text()
    for fact in (
        "Primary key: `order_id`",
        "`customer_id` → `dim_customers.customer_id`",
        "- `status` VARCHAR",
    ):
        assert fact in orders
    assert "llms/" not in (sample.target / "static_index.html").read_text()


def test_it_holds_only_what_is_published_and_text_stays_text(project):
    described = {
        "name": "a",
        "description": "# **One** <img src=x>\n## two",
        "columns": [{"name": "id", "description": "<b>"}],
    }
    project.write({"models/a.yml": {"models": [described]}})
    project.models(salaries="select 1 as id", a="select id from {{ ref('salaries') }}")
    project.models(quiet="{{ config(docs={'show': false}) }} select 1 as id").api.docs_generate()
    site = project.api.docs_generate(exclude=["salaries"]).site_dir
    text = "\n".join(path.read_text() for path in (site / "llms.txt", *site.glob("llms/*")))
    assert list(linked(site)) == ["a"]
    assert not re.search("salaries|quiet", text)
    html = MarkdownIt().render(text)
    assert not re.search("<img|<b>", html)
    assert "<p># <strong>One</strong> &lt;img src=x&gt; ## two</p>" in html


def test_names_can_be_copied_and_joins_need_no_relationship(project):
    project.models(shop__people="select 1 as id", _a_="select 1 as id", shop__visits="select 1 as person")
    both = "{{ ref('shop__visits') }} v join {{ ref('shop__people') }} p on v.person = p.id"
    site = project.models(report=f"select id from {both}").api.docs_generate().site_dir
    assert "\\_a\\_" in linked(site)
    text = (site / linked(site)["shop__visits"]).read_text()
    assert "Joins: `person = shop__people.id` (unknown to unknown, so rows may repeat)" in text
    assert "<h2>shop__visits</h2>" in MarkdownIt().render(text)


def test_a_large_site_shares_files_and_zips_its_table(project, monkeypatch):
    monkeypatch.setattr("catalog.portal.indexes.llms.MOST_FILES", 2)
    monkeypatch.setattr("catalog.portal.indexes.table.ZIPPED_ABOVE", 100)
    project.models(**{name: f"select 1 as of_{name}" for name in "abcde"})
    site = project.api.docs_generate().site_dir
    assert (len(linked(site)), len(list(site.glob("llms/*")))) == (5, 2)
    assert all(f"of_{name}" in (site / path).read_text() for name, path in linked(site).items())
    assert not (site / "dictionary.csv").exists()
    assert b"of_e" in zipfile.ZipFile(site / "dictionary.zip").read("dictionary.csv")
    assert all(
        'href="dictionary.zip"' in (site / page).read_text() for page in ("index.html", "coverage.html")
    )
