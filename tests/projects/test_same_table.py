"""One table that several projects build or declare, and what reads it from outside."""

import re
import shutil
import threading

import msgspec
import pytest
from click.testing import CliRunner
from msgspec.structs import asdict
from playwright.sync_api import expect

from catalog import open_dictionary
from catalog.api.docs.watch import Watch
from catalog.api.results import Docs
from catalog.cli import cli
from catalog.dictionary.questions.impact import impact
from catalog.events import ignore
from tests.consumers.test_consumers_in_browser import IMPACTS
from tests.projects.company import failing
from tests.projects.test_portal import REVENUE, SOURCE, listing, run
from tests.usage.shop import write_log

pytestmark = pytest.mark.slow


@pytest.fixture
def raw(pair):
    """Both projects declare `raw.people`, and only `finance` tags its email."""
    core, finance = pair.projects.values()
    core.sql("create schema co_raw; create table co_raw.people as select 1 id, 'a' email, 2 age, 3 spare")
    core.write({"models/raw.yml": pair.source("raw", "people")})
    core.models(contacts="select id, email as address from {{ source('raw', 'people') }}")
    tagged = {"name": "people", "columns": [{"name": "EMAIL", "tags": ["pii"]}]}
    finance.write({"models/raw.yml": pair.source("raw", tagged)})
    finance.models(payers="select id, age from {{ source('raw', 'people') }}")
    pair.generate(build=True)
    return pair


def save(company, **queries):
    (folder := company.folder / "queries").mkdir()
    for name, sql in queries.items():
        (folder / f"{name}.sql").write_text(sql)
    return folder


def effects(answer):
    return {each.node: each.effect for each in answer.if_dropped}


def test_a_raw_table_is_one_table_in_every_project(raw):
    portal = raw.portal()
    assert [held.tags for held in portal.store["model.core.contacts"].column("address").sensitive] == [
        ("pii",)
    ]
    for source in ("source.core.raw.people", "source.finance.raw.people"):
        for name in (source, f"{source}.id"):
            assert failing(portal.impact(name)) == {"model.core.contacts", "model.finance.payers"}
    unused = {each.column for each in portal.coverage().unused if each.name == "raw.people"}
    assert unused == {"spare"}
    assert "contacts.address in core" in run("privacy", "--target-path", raw.target)


def test_an_unpublished_project_still_gives_its_tags_and_is_not_named(raw):
    portal = raw.portal(exclude="project:finance")
    assert portal.store["model.core.contacts"].column("address").sensitive
    assert portal.impact("raw.people.age").withheld
    assert "source.finance" not in raw.published() and "payers" not in raw.published()


def test_removing_a_declaration_breaks_no_other_project(raw):
    core = raw.projects["core"]
    state = shutil.copytree(core.folder / "target", raw.folder / "before")
    core.write({"models/raw.yml": None, "models/contacts.sql": None}).api.docs_generate()
    diff = raw.portal().diff(state)
    assert diff.changes and not [each for change in diff.changes for each in change.impact]
    for format in ("text", "markdown"):
        shown = run("diff", "--target-path", raw.target, "--state", state, "--format", format)
        assert "Answers cover these 2 projects" in shown and " in core was removed" in shown


def test_a_joined_source_is_its_model(pair):
    core = pair.projects["core"].models(
        orders="select 1 as id, 5 as amount, 'a' as email, 0 as spare",
        big="select amount from {{ ref('orders') }}",
    )
    pair.generate(build=True)
    portal = pair.portal()
    for name in (f"{SOURCE}.amount", SOURCE, "model.core.orders"):
        assert failing(portal.impact(name)) == {REVENUE, "model.core.big"}
    unused = {(each.node, each.column) for each in portal.coverage().unused if each.finding == "unused"}
    assert unused == {("model.core.orders", "spare")}
    assert "edge of this project" in core.cli("coverage").output


def test_nothing_is_skipped_past_a_border(pair):
    pair.projects["core"].models(
        base="select 1 as id", orders="select id, 5 as amount, 'a' as email from {{ ref('base') }}"
    )
    pair.generate(build=True)
    portal = pair.portal(consumers=save(pair, gross="select gross from co_finance.revenue"))
    stale = dict.fromkeys([SOURCE, REVENUE, "consumer.sql.gross"], "stale")
    assert effects(portal.impact("base.id")) == {"model.core.orders": "fails"} | stale


def test_the_browser_agrees(raw, page):
    log = write_log(raw.folder / "log.jsonl", {"query": "select amount from co_core.orders", "calls": 37})
    portal = raw.portal(consumers=save(raw, gross="select gross from co_finance.revenue"), usage=log)
    entries = portal.store.whole.entries
    nodes = [entry for entry in entries.values() if entry.is_node]
    questions = [(e.id, name) for e in nodes for name in [None, *(column.name for column in e.columns)]]
    page.goto((raw.target / "site/nodes/model.core.orders.html").as_uri() + "?impact=amount")
    expect(page.locator("[data-queried] li")).to_have_text(
        ["orders.amountRead 37 times (over an unknown period)"]
    )
    answers = msgspec.json.decode(page.evaluate(IMPACTS, questions))
    for question, answer in zip(questions, answers, strict=True):
        expected = impact(entries, *question)
        lists = {n: list(map(asdict, getattr(expected, n))) for n in ("if_dropped", "if_changed")}
        assert answer == msgspec.to_builtins(expected) | lists, question


def test_queries_may_use_the_names_that_the_projects_share(pair):
    finance = pair.projects["finance"]
    finance.write({"models/core.yml": pair.source("core", "orders", schema="prod")})
    pair.generate(offline=True)
    database = finance.artifact("manifest.json")["sources"][SOURCE]["database"]
    mapped = {"core": {"co_core": "prod"}, "finance": {"co_finance": "prod_finance"}}
    listing(
        pair,
        *(
            {"path": name, "names": {f"{database}.{old}": f"{database}.{new}" for old, new in names.items()}}
            for name, names in mapped.items()
        ),
    )
    asked = [f"select amount from {table}" for table in ("prod.orders", "co_core.orders", "orders")]
    asked.append("select gross from prod_finance.revenue")
    saved = save(pair, **{f"q{at}": sql for at, sql in enumerate(asked)})
    portal = pair.portal(consumers=saved, usage=write_log(pair.folder / "log.jsonl", *asked))
    for name, reads in (("model.core.orders.amount", 3), (f"{SOURCE}.amount", 3), ("revenue.gross", 1)):
        assert portal.describe(name).usage.reads == reads
    parents = [portal.store[f"consumer.sql.q{at}"].parents for at in range(4)]
    assert parents == [["model.core.orders"]] * 3 + [[REVENUE]]


def test_queries_are_read_in_the_dialect_of_their_tables(company):
    company.project("core").models(orders="select 1 as id, 5 as amount, 6 as tax")
    company.project("finance").models(revenue="select 1 as id, 2 as gross, 3 as net")
    company.generate("core", offline=True, adapter="bigquery")
    company.generate("finance", offline=True, adapter="snowflake")
    asked = {
        "amount": 'select `amount` from orders where "tax" > ""',
        "gross": 'select "GROSS" from revenue',
        "net": 'select "NET" from revenue',
        "id": "select id:a::int as a from revenue",
    }
    log = write_log(company.folder / "log.jsonl", *asked.values())
    portal = company.portal(consumers=save(company, **asked), usage=log)
    for name in ("orders.amount", "revenue.gross", "revenue.net", "revenue.id"):
        assert portal.describe(name).usage.reads == 1
        assert failing(portal.impact(name)) == {f"consumer.sql.{name.partition('.')[2]}"}
    assert portal.describe("orders.tax").usage.reads == 0


def test_look_ups_on_artifacts_count_the_listed_log(pair):
    pair.generate(build=True)
    (pair.folder / "catalog.yml").write_text("usage: log.csv")
    folders = ["core/target", "finance/target"]
    for calls in (3, 40):
        log = f"query,calls\nselect amount from co_core.orders,{calls}\nTotal,{calls}\n"
        (pair.folder / "log.csv").write_text(log)
        dictionary = open_dictionary(artifacts=folders)
        assert dictionary.describe("model.core.orders.amount").usage.reads == calls
        assert dictionary.coverage().query_log.other == 0
    shown = run("impact", *(f"--artifacts={each}" for each in folders), "model.core.orders.amount")
    assert shown.count("Read 40 times") == 1


def test_tables_of_one_name_are_told_apart(pair):
    pair.projects["finance"].models(orders="select amount as owed from {{ source('core', 'orders') }}")
    pair.generate(offline=True)
    pair.portal()
    assert re.search(r"finance\.orders +owed\n", run("coverage", "--target-path", pair.target))
    assert "model in finance" in run("search", "orders", "--target-path", pair.target)
    listing(pair, "core", "finance")
    assert "follows one project's files" in CliRunner().invoke(cli, ["docs", "serve", "--watch"]).output


@pytest.mark.parametrize("of_artifacts", [False, True])
def test_watch_follows_consumers_outside_the_project(pair, of_artifacts):
    pair.generate("core", offline=True)
    core, saved, generated = pair.projects["core"].folder, save(pair), threading.Event()

    def generate(_):
        generated.set()
        return Docs(pair.target)

    artifacts = [core / "target"] if of_artifacts else []
    watch = Watch(
        generate, project_dir=core, artifacts=artifacts, consumers=[saved], outputs=[core / "target"]
    )
    with watch.running(pair.target, ignore):
        (saved / "orders.view.lkml").write_text("view: orders {}")
        assert generated.wait(60)
