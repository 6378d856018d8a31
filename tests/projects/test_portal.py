"""One portal of several projects."""

import json
import shutil
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from catalog import CatalogError, open_dictionary
from catalog.api.lookups import find_target
from catalog.cli import cli
from tests.projects.company import failing
from tests.sandbox import model

pytestmark = pytest.mark.slow

REVENUE, SOURCE = "model.finance.revenue", "source.finance.core.orders"


def run(*arguments):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def listing(company, *projects):
    (company.folder / "catalog.yml").write_text(yaml.safe_dump({"projects": list(projects)}))


def test_columns_descriptions_tags_and_health_cross_the_border(pair):
    pair.generate(build=True)
    core = pair.projects["core"].models(orders="select 1 as id, 5 as amount, 'a' as email from range(2)")
    core.api.docs_generate(build=True)
    store = pair.portal().store
    revenue = store[REVENUE]
    assert store[SOURCE].description == "Sales."
    assert revenue.column("gross").description == "Before tax."
    assert [held.tags for held in revenue.column("email").sensitive] == [("pii",)]
    assert [alert.node for alert in revenue.health.upstream] == ["model.core.orders"]


def test_the_command_line_and_look_ups_from_the_target_path_alone(pair):
    pair.generate(build=True)
    (pair.folder / "catalog.yml").write_text("site: {title: Acme data, color: '#0b6e4f'}")
    both = ["--artifacts", "core/target", "--artifacts", "finance/target/manifest.json"]
    run("docs", "generate", *both, "--target-path", "portal")
    assert "<h1>Acme data</h1>" in (pair.target / "site/index.html").read_text()
    for places in (["--target-path", "portal"], both):
        assert "revenue in finance" in run("impact", *places, "core.orders.amount")
        exported = json.loads(run("export", "--format=json", *places, "--select", "project:finance"))
        assert {table["node"] for table in exported["tables"]} == {REVENUE, SOURCE}
    hits = open_dictionary(target_path="portal").search("project:core orders").hits
    assert {hit.node for hit in hits} == {"model.core.orders"}


def test_a_portal_of_one_project_says_where_its_answers_end(pair):
    pair.generate("core", build=True)
    core = pair.projects["core"]
    assert "end at the edge of this project" in core.cli("impact", "orders.amount").output
    assert "end at the edge of this project" in (core.folder / "target/site/index.html").read_text()


def test_listed_folders_are_read_offline(pair):
    listing(pair, "finance", "core")
    assert find_target(None, None, None) == Path("target")  # where `docs serve` looks, before there is one
    run("docs", "generate", "--offline")
    assert not (pair.folder / "db.duckdb").exists()
    assert failing(open_dictionary().impact("core.orders.amount")) == {REVENUE}


def test_a_diff_of_one_project_reaches_the_others(pair):
    pair.generate(build=True)
    core = pair.projects["core"]
    state = shutil.copytree(core.folder / "target", pair.folder / "before")
    core.models(orders="select 1 as id, 'a@b.c' as email").api.docs_generate(offline=True)
    for diff in (pair.portal().diff(state), pair.portal(state=state).diff()):
        (change,) = [each for each in diff.changes if each.node != REVENUE]
        assert (change.node, change.column, change.breaking) == ("model.core.orders", "amount", True)
        assert REVENUE in {each.node for each in change.impact if each.effect == "fails"}
        assert any("no artifacts of finance" in note for note in diff.notes)


@pytest.mark.parametrize("orders", [None, model("select 1 as id, 5 as amount, 'a' as email", alias="moved")])
def test_a_diff_tells_of_a_source_that_has_lost_its_table(pair, orders):
    pair.generate(build=True)
    core = pair.projects["core"]
    state = shutil.copytree(core.folder / "target", pair.folder / "before")
    core.write({"models/orders.sql": orders, "models/core.yml": None}).api.docs_generate(offline=True)
    diff = pair.portal().diff(state)
    assert any("No project builds 1 table any more" in note for note in diff.notes)
    assert REVENUE in {each.node for change in diff.changes if change.breaking for each in change.impact}


def test_two_projects_may_install_one_package(company):
    for name, value in (("core", 1), ("finance", 2)):
        group = {"name": "team", "owner": {"name": name}}
        tested = {"name": "days", "columns": [{"name": "day", "data_tests": ["unique"]}]}
        files = {
            "models/base.sql": model("select {{ first() }} as day", materialized="ephemeral"),
            "models/days.sql": "select day from {{ ref('base') }}",
            "models/days.yml": {"models": [tested]},
            "macros/first.sql": f"{{% macro first() %}}{value}{{% endmacro %}}",
        }
        project = company.project(name).package("dates", files).write({"models/g.yml": {"groups": [group]}})
        project.models(report=model("select day from {{ ref('days') }}", group="team"))
    company.generate(build=True)
    dictionary = company.portal()
    for name, value in (("core", 1), ("finance", 2)):
        days = dictionary.store[f"model.{name}.dates.days"]
        assert failing(dictionary.impact(f"{days.id}.day")) == {f"model.{name}.report"}
        assert (days.lineage, [test.status for test in days.tests]) == ("complete", ["pass"])
        assert dictionary.store[f"model.{name}.report"].owner == name
        (macro,) = dictionary.store[f"model.{name}.dates.base"].details.macros
        assert f"}}{value}{{" in dictionary.store[macro].details.source_code
    with pytest.raises(CatalogError, match="means 2 things"):
        dictionary.describe("report")


def test_a_project_that_is_installed_as_a_package_appears_once(company):
    orders = model("select 1 as id", schema="shared")
    naming = {
        "macros/n.sql": "{% macro generate_schema_name(name, node) %}{{ name or target.schema }}{% endmacro %}"
    }
    company.project("core").write(naming).models(orders=orders)
    finance = company.project("finance").write(naming).package("core", {"models/orders.sql": orders})
    finance.models(revenue="select id from {{ ref('core', 'orders') }}")
    company.generate(build=True)
    dictionary = company.portal()
    assert {entry.id for entry in dictionary.selected()} == {"model.core.orders", REVENUE}
    assert failing(dictionary.impact("orders.id")) == {REVENUE}


def test_an_ambiguous_source_is_reported_until_a_setting_decides(pair):
    twin = pair.project("twin", schema=pair.schema("core"))
    twin.models(orders="select 1 as id, 5 as amount, 'a' as email")
    pair.generate(build=True)
    assert not pair.portal().store[SOURCE].parents
    assert f"{SOURCE} isn't joined to model.core.orders or model.twin.orders" in pair.warnings()
    assert "several projects build its relation" in (pair.target / "site/projects.html").read_text()
    listing(pair, {"path": "twin", "warehouse": "asia"})
    assert pair.portal().store[SOURCE].parents == ["model.core.orders"]


def test_names_that_differ_between_environments_are_mapped(pair):
    pair.projects["finance"].write({"models/core.yml": pair.source("core", "orders", database="prod")})
    pair.generate(offline=True)
    assert not pair.portal().store[SOURCE].parents
    assert "the databases differ" in pair.warnings()
    listing(pair, {"path": "core", "names": {"DB.co_core": "prod.co_core", "typo": "prod"}})
    assert failing(pair.portal().impact("core.orders.amount")) == {REVENUE}
    assert "core has no relation in 'typo'" in pair.warnings()


def test_each_project_has_its_own_dialect(pair):
    pair.projects["core"].models(orders="select 1 as id, iff(true, 5, 0) as amount, null::variant:a as email")
    pair.projects["finance"].models(revenue="select `amount` as gross from {{ source('core', 'orders') }}")
    pair.generate("core", offline=True, adapter="snowflake")
    pair.generate("finance", offline=True, adapter="bigquery")
    assert not pair.portal().store[SOURCE].parents
    names = {}
    for name, project in pair.projects.items():
        manifest = project.artifact("manifest.json")
        table = (manifest["nodes"] | manifest["sources"])[
            SOURCE if name == "finance" else "model.core.orders"
        ]
        names[name] = {f"{table['database']}.{table['schema']}": "lake.core"}
    listing(pair, *({"path": name, "warehouse": "lake", "names": names[name]} for name in names))
    dictionary = pair.portal()
    assert {entry.lineage for entry in dictionary.selected()} == {"complete"}
    assert failing(dictionary.impact("core.orders.amount")) == {REVENUE}


def test_a_true_cycle_is_cut_and_reported(pair):
    core = pair.projects["core"].write({"models/in.yml": pair.source("finance", "revenue")})
    core.models(orders="select id, gross as amount, email from {{ source('finance', 'revenue') }}")
    pair.generate(offline=True)
    assert pair.portal().store[SOURCE].parents == ["model.core.orders"]
    assert "itself built from this source" in pair.warnings()


def test_a_withheld_project_is_not_named(pair):
    secret = pair.project("payroll").write({"models/in.yml": pair.source("core", "orders")})
    secret.models(salaries="select amount as bonus_pay from {{ source('core', 'orders') }}")
    pair.generate(build=True)
    assert pair.portal(exclude="project:payroll").impact("core.orders.amount").withheld
    assert not [word for word in ("payroll", "salaries", "bonus_pay") if word in pair.published()]


def test_a_projects_default_selector_and_masking_still_hold(pair, monkeypatch):
    monkeypatch.setenv("REGION", "zanzibar")
    default = {"name": "open", "default": True, "definition": {"union": ["fqn:*", {"exclude": ["salaries"]}]}}
    core = pair.projects["core"].write({"selectors.yml": {"selectors": [default]}})
    core.models(salaries="select 1 as pay")
    for project in pair.projects.values():
        project.package("places", {"models/home.sql": "select '{{ env_var('REGION') }}' as region"})
    pair.generate(build=True)
    assert REVENUE in pair.portal().store
    assert "env_var REGION" in pair.published()
    assert not [word for word in ("salaries", "zanzibar", str(pair.folder)) if word in pair.published()]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("projects: core", "must be a list"),
        ("projects:\n- name: core", "catalog.yml:2: a project needs a `path`"),
        ("projects:\n- {path: core, warehose: a}", "Did you mean 'warehouse'"),
        ("projects:\n- {path: core, names: [a]}", "catalog.yml:2"),
        ("projects: [nowhere]", "no such folder"),
        ("projects: [core, core]", "are both the project 'core'"),
    ],
)
def test_mistakes_in_the_list(pair, text, words):
    (pair.folder / "catalog.yml").write_text(text)
    result = CliRunner().invoke(cli, ["docs", "generate", "--offline"], catch_exceptions=False)
    assert result.exit_code == 2
    assert words in result.output
