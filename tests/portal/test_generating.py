"""The site's folder, its settings, and what `--select` keeps out of it."""

import pytest
from playwright.sync_api import expect

from catalog import Project
from catalog.api.docs.generation import make_portal
from catalog.api.docs.options import DocsOptions
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.reader import Artifacts, read_artifacts
from catalog.errors import CatalogError
from catalog.ledger import LEDGER
from catalog.portal.addresses import SiteFile
from catalog.portal.output.folder import write_site
from catalog.settings import Settings, SiteSettings
from tests.guarantees.folders import unpacked


def files(*paths):
    return [SiteFile(path, b"ours") for path in paths]


def contents(folder):
    return {p.relative_to(folder).as_posix(): unpacked(p) for p in folder.rglob("*") if p.is_file()}


def test_only_changed_pages_are_rewritten(awkward, tmp_path):
    artifacts, options = read_artifacts(awkward.target), DocsOptions(target_path=tmp_path)
    make_portal(artifacts, options)
    before = {path: path.stat().st_ino for path in options.site.rglob("*.*")}
    artifacts.manifest.nodes["model.shop.spend"].raw_code += " -- edited"
    events = []
    make_portal(artifacts, options, events.append)
    assert [path.name for path, inode in before.items() if path.stat().st_ino != inode] == [
        "model.shop.spend.html"
    ]
    assert events[0].message == "Traced 27 columns in 13 models"
    assert events[1].message.endswith(" 1 changed)")


def test_only_what_catalog_made_is_removed(tmp_path):
    write_site(tmp_path, files("index.html", "nodes/old.html", "gone/deep/old.js"))
    (tmp_path / "nodes/notes.txt").write_text("theirs")
    write_site(tmp_path, files("index.html"))
    assert set(contents(tmp_path)) == {LEDGER, "index.html", "nodes/notes.txt"}
    assert not (tmp_path / "gone").exists()


@pytest.mark.parametrize("name", ["index.html", "coverage.html"])
def test_a_file_that_catalog_did_not_make_is_not_replaced(tmp_path, name):
    (tmp_path / name).write_text("theirs")
    with pytest.raises(CatalogError, match="did not make this file"):
        write_site(tmp_path, files("coverage.html", "index.html"))
    assert (tmp_path / name).read_text() == "theirs"


def test_an_edited_ledger_removes_nothing_outside(tmp_path):
    site, outside = tmp_path / "site", tmp_path / "outside.txt"
    outside.touch()
    write_site(site, files("index.html"))
    (site / "link").symlink_to(tmp_path)
    (site / LEDGER).write_text(f"index.html\n../outside.txt\n{outside}\nlink/outside.txt\n")
    write_site(site, files("index.html"))
    assert outside.exists()


def test_nothing_is_written_through_a_link(tmp_path):
    (tmp_path / "a.html").symlink_to(tmp_path / "theirs")
    with pytest.raises(CatalogError, match="did not make this file"):
        write_site(tmp_path, files("a.html", "index.html"))
    assert not (tmp_path / "theirs").exists()


def test_an_interrupted_run_is_cleared_up_by_the_next(tmp_path):
    def interrupted():
        yield from files("a.html", "b.html")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_site(tmp_path, interrupted())
    write_site(tmp_path, files("a.html", "index.html"))
    assert set(contents(tmp_path)) == {LEDGER, "a.html", "index.html"}


def test_a_file_in_place_of_the_folder_is_an_error(tmp_path):
    (tmp_path / "site").touch()
    with pytest.raises(CatalogError, match="can't write the site"):
        write_site(tmp_path / "site", files("index.html"))


def test_an_empty_project_has_a_site(page, make_site):
    site = make_site(Artifacts(manifest=Manifest()))
    for path in ("index.html", "coverage.html", "browse/tags.html"):
        page.goto(site.url(path))
    page.keyboard.press("/")
    page.keyboard.type("anything")
    expect(page.get_by_role("status")).to_have_text("Nothing found")


def test_no_absolute_path_reaches_the_site(sample):
    folder = str(sample.target.parent).encode()
    assert [path for path, content in contents(sample.target / "site").items() if folder in content] == []


def test_nothing_that_is_not_selected_is_published(page, awkward, make_site):
    chosen = frozenset({"model.shop.spend", "model.shop.paid", "model.shop.mirror_notes"})
    site = make_site(read_artifacts(awkward.target), selected=chosen)
    published = b"".join(
        content for path, content in contents(site.target / "site").items() if "static/" not in path
    )
    # A published model's own SQL names its parents; nothing else may.
    for secret in (
        "board_pack",
        "diamond",
        "receipt",
        "the till",
        "cents",
        "model.shop.stg_orders",
        "not_null",
        "raw.",
    ):
        assert secret.encode() not in published
    page.goto(site.url("nodes/model.shop.spend.html?explain=total"))
    expect(page.locator(".hop").last).to_contain_text("a table that isn't published")
    expect(page.locator(".trust")).to_contain_text("an unpublished table has a warning")


def test_a_compile_error_shows_on_its_page(project):
    project.models(
        good="select 1 as a", bad="{% if execute %}{{ 1 / 0 }}{% endif %} select 1"
    ).api.docs_generate()
    html = (project.folder / "target/site/nodes/model.shop.bad.html").read_text(encoding="utf-8")
    assert "does not compile" in html and "division by zero" in html


def test_title_logo_colour_and_templates(page, awkward, make_site, tmp_path, mode):
    (tmp_path / "logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="31" height="24"/>')
    (tmp_path / "base.html").write_text(
        '{% extends "default/base.html" %}{% block footer %}<footer>Ask {{ site_title }}</footer>{% endblock %}'
    )
    settings = Settings(site=SiteSettings("Acme data", tmp_path / "logo.svg", "#0b6e4f", tmp_path))
    site = make_site(read_artifacts(awkward.target), settings=settings, project_dir=tmp_path)
    page.goto(site.url("nodes/model.shop.spend.html", mode))
    expect(page).to_have_title("spend · Acme data")
    expect(page.locator("footer")).to_have_text("Ask Acme data")
    expect(page.locator(".brand img")).to_have_js_property("naturalWidth", 31)
    expect(page.locator("html")).to_have_css("--brand", "#0b6e4f")


@pytest.mark.parametrize("line", ["{{ no_such_name }}", "{% if %}", '{% include "missing.html" %}'])
def test_a_broken_override_names_its_file_and_line(tmp_path, line):
    (tmp_path / "home.html").write_text(f"fine\n{line}")
    options = DocsOptions(target_path=tmp_path, settings=Settings(site=SiteSettings(templates=tmp_path)))
    with pytest.raises(CatalogError, match=r"home\.html:2: can't render index\.html"):
        make_portal(Artifacts(manifest=Manifest()), options)


def test_a_page_renamed_only_by_case_is_replaced_on_a_disk_that_ignores_case(tmp_path):
    write_site(tmp_path, files("index.html", "Orders.html"))
    if not (tmp_path / "orders.html").exists():  # as such a disk has it: two names, one file
        (tmp_path / "orders.html").hardlink_to(tmp_path / "Orders.html")
    write_site(tmp_path, [*files("index.html"), SiteFile("orders.html", b"renamed")])
    assert (tmp_path / "orders.html").read_bytes() == b"renamed"


def test_the_store_follows_the_site_even_if_announcing_it_fails(project):
    def closed_pipe(event):
        if event.message.startswith("Wrote the portal"):
            raise BrokenPipeError

    project.models(a="select 1 as id", private="select 1 as id").api.docs_generate()
    with pytest.raises(BrokenPipeError):
        Project(project.folder, project.folder, on_event=closed_pipe).docs_generate(select="a")
    assert project.api.dictionary().search("private").hits == []


def test_a_projects_own_fragments_may_be_only_some(project):
    own = "{% macro related_row(entry) %}<li>Next to {{ entry.name }}</li>{% endmacro %}"
    project.models(a="select 1 as id", b="select id from {{ ref('a') }}")
    project.write(
        {"catalog.yml": {"site": {"templates": "own"}}, "own/fragments.html": own}
    ).api.docs_generate()
    assert "Next to a" in (project.folder / "target/site/nodes/model.shop.b.html").read_text()
