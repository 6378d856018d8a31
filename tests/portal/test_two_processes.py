"""A large site is made by two processes, and must not show which of them made what."""

import re

import pytest

from catalog import CatalogError, parallel
from catalog.portal import workshop
from catalog.portal.pages import nodes

pytestmark = pytest.mark.skipif(parallel._cores() < 2, reason="needs two cores")

PROPERTIES = """
    models:
      - name: orders
        description: "![Flow](assets/flow.png) and [people](#!/model/model.shop.people)"
        config:
          meta: {since: 2024-03-01, at: 2024-03-01 10:30:00, zoned: 2024-03-01 10:30:00+02:00, release: 1.10}
        columns:
          - name: id
            config: {meta: {huge: 123456789012345678901234567890, days: [2024-03-01], 7: seven}}
            data_tests: [unique]
      - name: people
        description: "```mermaid\\ngraph LR; a --> b\\n```"
"""


@pytest.fixture
def shop(project):
    project.configure({"asset-paths": ["assets"]})
    project.models(people="select 1 as id", orders="select id from {{ ref('people') }}")
    return project.write({"models/all.yml": PROPERTIES, "assets/flow.png": b"a picture"})


def leave_pages_to_the_worker(monkeypatch):
    monkeypatch.setattr(workshop, "_LEAST_SHARED", 0)
    monkeypatch.setattr(workshop, "_WORK_PER_PROCESS", 1)
    monkeypatch.setattr(parallel, "_take", lambda _: None)


def site_in(shop, target):
    shop.api.docs_generate(target_path=target)
    site = shop.folder / target / "site"
    files = {path.relative_to(site).as_posix(): path for path in site.rglob("*") if path.is_file()}
    return {name: re.sub(rb"<time .*?</time>", b"", path.read_bytes()) for name, path in files.items()}


def test_the_worker_makes_the_same_site(shop, monkeypatch):
    shop.build()
    alone = site_in(shop, "alone")
    assert alone["assets/flow.png"] == b"a picture"
    assert b"<dd>2024-03-01<" in alone["nodes/model.shop.orders.html"]
    leave_pages_to_the_worker(monkeypatch)
    monkeypatch.setattr(nodes, "_node_page", None)  # only in this process
    assert site_in(shop, "shared") == alone


def test_an_error_in_a_projects_template_names_its_line(shop, monkeypatch):
    shop.write({"catalog.yml": {"site": {"templates": "looks"}}, "looks/node.html": "<p>\n{{ nothing }}"})
    leave_pages_to_the_worker(monkeypatch)
    with pytest.raises(CatalogError, match=r"node\.html:2: can't render .* 'nothing' is undefined"):
        shop.api.docs_generate()
