"""The top of a node's page, its profile figures and its links to the repository."""

import pytest
from playwright.sync_api import expect

from tests.guarantees.folders import unpacked
from tests.portal.browsing import Site
from tests.sandbox import Sandbox

REPOSITORY = "https://github.com/acme/dw"


def source(name):
    return {
        "name": name,
        "loaded_at_field": "loaded",
        "freshness": {"warn_after": {"count": 1, "period": "day"}},
    }


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    project = Sandbox(tmp_path_factory.mktemp("analysts"))
    project.models(
        orders="{{ config(materialized='table', group='sales') }} select id, count(*) as n from "
        "{{ source('raw', 'new') }} join {{ source('raw', 'old') }} using (id) group by id",
        lent="{{ config(group='sales', meta={'owner': 'Ana'}) }} select id from {{ ref('orders') }}",
        named="{{ config(meta={'owner': 'Sales', 'contact': 'javascript:ran'}) }} select 1 as a",
    ).write(
        {
            "catalog.yml": {
                "site": {
                    "repository": "https://ana:s3cret@github.com/acme/dw.git",
                    "branch": "dev",
                    "project_folder": "dbt",
                }
            },
            "seeds/new.csv": "id,loaded\n1,2024-03-02 10:00:00\n",
            "seeds/old.csv": "id,loaded\n1,2024-01-05 09:00:00\n",
            "models/p.yml": {
                "groups": [
                    {"name": "sales", "owner": {"name": "Sales", "email": "s@acme.io", "slack": "#sales"}}
                ],
                "sources": [{"name": "raw", "schema": "main", "tables": [source("new"), source("old")]}],
                "models": [{"name": "orders", "columns": [{"name": "id", "description": "The key"}]}],
            },
            "dbt_packages/kit/dbt_project.yml": {"name": "kit"},
            "dbt_packages/kit/models/theirs.sql": "select 1 as a",
            "dbt_packages/kit/models/p.yml": {"models": [{"name": "theirs", "description": "Not ours"}]},
        }
    )
    project.api.seed()
    project.api.docs_generate(build=True, static=True, profile_columns=True)
    return Site(project.folder / "target", "")


def visit(page, site, id_):
    page.goto(site.url(f"nodes/{id_}.html", "file"))
    return page.locator(".essentials > div")


def test_owner_grain_and_freshness_come_before_the_engineering_facts(page, site):
    owner, grain, freshness, _ = visit(page, site, "model.shop.orders").all()
    expect(owner.locator("dd")).to_have_text(["Sales", "s@acme.io", "#sales"])
    expect(owner.get_by_role("link", name="s@acme.io")).to_have_attribute("href", "mailto:s@acme.io")
    expect(grain).to_contain_text("One row per id")
    expect(freshness).to_contain_text("Built")
    expect(freshness).to_contain_text("raw.old, loaded 5 Jan 2024")
    expect(page.locator(".essentials ~ #columns ~ #details")).to_contain_text("Contract")
    expect(visit(page, site, "source.shop.raw.new").nth(2)).to_contain_text("Loaded 2 Mar 2024")


def test_a_contact_goes_with_its_owner(page, site):
    expect(visit(page, site, "model.shop.lent").first.locator("dd")).to_have_text(["Ana"])
    owner = visit(page, site, "model.shop.named").first
    expect(owner.locator("dd")).to_have_text(["Sales", "javascript:ran", "s@acme.io", "#sales"])
    expect(owner.get_by_role("link")).to_have_text(["Sales", "s@acme.io"])


def test_profile_figures_have_their_own_cell(page, site):
    visit(page, site, "model.shop.orders")
    expect(page.locator("#column-id td").first).to_have_text("The key")
    expect(page.locator("#column-id .profile")).to_have_text("0% null 1 distinct")


@pytest.mark.parametrize(
    ("id_", "links"),
    [
        ("model.shop.orders", ["blob/dev/dbt/models/orders.sql", "edit/dev/dbt/models/p.yml"]),
        ("model.shop.lent", ["blob/dev/dbt/models/lent.sql", "edit/dev/dbt/models/lent.sql"]),
        ("source.shop.raw.old", ["blob/dev/dbt/models/p.yml", "edit/dev/dbt/models/p.yml"]),
        ("model.kit.theirs", []),
    ],
)
def test_links_to_the_repository(page, site, id_, links):
    visit(page, site, id_)
    found = [link.get_attribute("href") for link in page.locator(".repository a").all()]
    assert found == [f"{REPOSITORY}/{link}" for link in links]


def test_the_repository_password_is_in_no_file(site):
    assert not [path for path in site.target.rglob("*") if path.is_file() and b"s3cret" in unpacked(path)]
