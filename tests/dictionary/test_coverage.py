"""What to write next, and counts that agree wherever they are shown."""

import csv
import html
import io
import random
import re

import pytest
from msgspec.structs import replace

from catalog.artifacts.lineage import ColumnRef, Lineage
from catalog.artifacts.nodes import DocumentedColumn
from catalog.artifacts.reader import read, read_artifacts
from catalog.dictionary.build.assembly import build_dictionary
from catalog.dictionary.build.inheritance import inherit_descriptions
from catalog.dictionary.entries import Dictionary, Entry, EntryColumn
from catalog.dictionary.questions.what_next import rank_next
from catalog.portal.pages.coverage import coverage_files
from catalog.portal.pages.renderer import Renderer
from catalog.settings import SiteSettings
from tests.sandbox import Sandbox, model

MODELS = {
    "raw/a": "select 1 as id, 'x' as code, 2 as known, {'city': 'x', 'zip': 1} as address",
    "raw/other": "select 1 as id",
    "left": "select id, lower(code) as code, known, id + 1 as next_id, address from {{ ref('a') }}",
    "right": "select cast(id as bigint) as id, address.city as city, address.zip as zip from {{ ref('a') }}",
    "diamond": "select id from {{ ref('left') }} union all select id from {{ ref('right') }}",
    "mixed": "select id from {{ ref('left') }} union all select id from {{ ref('other') }}",
    "after_mixed": "select id from {{ ref('mixed') }}",
    "secret": model("select code, 5 as made from {{ ref('left') }}", docs={"show": False}),
    "front": "select code as label, made from {{ ref('secret') }}",
    "retold": "select id from {{ ref('diamond') }}",
    "after_retold": "select id from {{ ref('retold') }}",
}
PROPERTIES = """
models:
  - name: a
    config: {meta: {owner: Sales}}
    columns:
      - {name: known, description: Known.}
      - {name: code, config: {meta: {owner: Ada}}}
      - {name: address.city}
      - {name: gone, description: Removed.}
  - {name: left, columns: [{name: address.city}]}
  - {name: retold, columns: [{name: id, description: Told again.}]}
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Sandbox(tmp_path_factory.mktemp("coverage")).models(**MODELS)
    project.write({"models/p.yml": PROPERTIES, "analyses/look.sql": "select id from {{ ref('a') }}"})
    project.api.docs_generate(offline=True)
    return project


def text_of(project, page):
    return (project.folder / "target/site" / page).read_text(encoding="utf-8")


def test_the_ranking_starts_where_most_would_inherit(project):
    ranked = [(f"{e.name}.{e.column}", e.heirs) for e in project.api.dictionary().coverage().next]
    assert ranked[:5] == [
        ("a.id", 4),
        ("a.code", 2),
        ("a.address.city", 2),
        ("a.address", 1),
        ("mixed.id", 1),
    ]
    assert ("front.made", 0) in ranked  # what it would inherit from is hidden
    assert re.search(r"a\.id +4 would inherit +Sales", project.cli("coverage", "--next").stdout)
    within = project.api.dictionary().coverage("left").next
    assert [(each.column, each.heirs) for each in within if each.heirs] == [("code", 1)]


def test_writing_a_description_gives_exactly_the_promised_heirs(project):
    target, dictionary = project.folder / "target", project.api.dictionary()
    artifacts, lineage = read_artifacts(target), read(target / "lineage.json", Lineage)
    whole = dictionary.coverage()
    # A table alone ranks all its own undescribed columns, so this tries every one.
    alone = [each for node in {e.name for e in whole.undescribed} for each in dictionary.coverage(node).next]
    assert len(alone) == len(whole.undescribed) == sum(each.heirs + 1 for each in whole.next)
    for each in whole.next + alone:
        node = artifacts.manifest.nodes[each.node]
        written = {each.column: DocumentedColumn(name=each.column, description="New.")}
        nodes = artifacts.manifest.nodes | {each.node: replace(node, columns=node.columns | written)}
        after = build_dictionary(
            replace(artifacts, manifest=replace(artifacts.manifest, nodes=nodes)), lineage
        )
        heirs = [c for e in after.listed() for c in e.columns if c.description == "New." and c.inherited_from]
        assert len(heirs) == each.heirs, (each.name, each.column)


def test_the_home_page_the_coverage_page_the_terminal_and_the_csv_agree(project):
    found = project.api.dictionary().coverage()
    counts = found.overall.counts
    exported = project.api.dictionary().export("csv")
    assert exported == (project.folder / "target/site/dictionary.csv").read_bytes()
    rows = [r for r in csv.DictReader(io.StringIO(exported.decode("utf-8-sig"))) if r["drift"] != "missing"]
    described = len([row for row in rows if row["description"]])
    assert (len(rows), described) == (counts.columns, counts.described_columns)
    assert f" {len(rows)} columns</span>" in text_of(project, "index.html")
    assert f"{described} of {len(rows)}: 2 own, 2 inherited, 0 derived" in text_of(project, "coverage.html")
    assert "The CSV also has 1 row" in text_of(project, "coverage.html")
    assert f"{described} of {len(rows)} columns (2 own" in project.cli("coverage").stdout
    for owner in found.by_owner:
        assert owner.counts.columns == len([row for row in rows if row["owner"] == owner.name])
    assert [(each.name, each.column) for each in found.undescribed if each.owner == "Ada"] == [("a", "code")]
    for view in ("owner", "folder"):
        page = text_of(project, f"coverage-by-{view}.html")
        assert len(listed(page, "undescribed")) == len(rows) - described
        assert len(listed(page, "unused")) == len(found.unused)


def listed(page, kind):
    cells = re.findall(rf'<td class="{kind}">(?:<small>.*?</small>)?(.*?)<td', page)
    return [html.unescape(name) for cell in cells if cell for name in cell.split(", ")]


def pages_of(size):
    entries = [
        Entry(
            id=f"model.p.m{n}", kind="model", name=f"m{n}", package="p", path=f"models/f{n // 3}/m.sql", layer="models",
            stage="other", owner=f"Team {n % 70}", columns=[EntryColumn(f"c{n}_{k}") for k in range(3)],
        )
        for n in range(1000, 1000 + size)
    ]  # fmt: skip
    dictionary = Dictionary(project="p", entries={entry.id: entry for entry in entries})
    files = coverage_files(Renderer(dictionary, SiteSettings()), "dictionary.csv")
    return {path: content.decode() for path, content in files}


def test_every_gap_is_listed_and_no_page_grows_with_the_project():
    small, large = pages_of(450), pages_of(1800)
    assert max(map(len, large.values())) < 1.05 * max(map(len, small.values()))
    assert len(large["coverage.html"]) < 1.05 * len(small["coverage.html"])
    for view in ("owner", "folder"):
        names = [
            name for path in large if f"-by-{view}" in path for name in listed(large[path], "undescribed")
        ]
        assert len(names) == len(set(names)) == 3 * 1800
    reached = ["coverage.html"]
    for path in reached:  # the list grows
        for target, anchor in re.findall(r'href="(coverage[\w~-]*\.html)#?([\w-]*)"', large[path]):
            assert not anchor or f'id="{anchor}"' in large[target]
            reached += [target] if target not in reached else []
    assert sorted(reached) == sorted(large)


def random_entries(seed):
    """One-column tables that copy, convert, calculate or union earlier ones. Some have text or a comment."""
    pick, entries = random.Random(seed), {}
    for n in range(14):
        parents = pick.sample(sorted(entries), min(n, pick.choice([0, 1, 1, 1, 2, 3])))
        column = EntryColumn(
            "c", kind="passthrough" if parents else None, sources=[ColumnRef(p, "c") for p in parents]
        )
        if parents and pick.random() < 0.3:
            column.kind, column.conversions = "expression", pick.choice([(), ("trimmed",)])
        if pick.random() < 0.2:
            column.description, column.from_comment = f"Text {n}", pick.random() < 0.5
        entries[f"m{n}"] = Entry(
            id=f"m{n}", kind="model", name=f"m{n}", layer="", stage="other", columns=[column]
        )
    return entries


def test_the_promise_holds_on_random_graphs():
    promised = 0
    for seed in range(150):
        entries = random_entries(seed)
        inherit_descriptions(entries)
        for each in rank_next(entries, entries.values()):
            after = random_entries(seed)
            after[each.node].columns[0].description = "New."
            inherit_descriptions(after)
            assert sum(e.columns[0].description == "New." for e in after.values()) == each.heirs + 1, seed
            promised += each.heirs
    assert promised > 300
