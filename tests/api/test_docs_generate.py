"""`docs generate` on a project."""

import json
import re

import duckdb
import pytest

from catalog import Project
from catalog.errors import WarehouseError
from tests.sandbox import copy_of_sample, model


def page_of(project, name):
    return (project.folder / f"target/site/nodes/model.shop.{name}.html").read_text()


def test_the_sample_builds_with_one_warning_and_one_stale_source(tmp_path):
    folder = copy_of_sample(tmp_path)
    docs = Project(folder).docs_generate(build=True)
    assert docs.success
    assert [result.status for result in docs.build.results].count("warn") == 1
    freshness = json.loads((folder / "target/sources.json").read_text())["results"]
    assert len([result for result in freshness if result["status"] != "pass"]) == 1
    lineage = json.loads((folder / "target/lineage.json").read_text())["nodes"]
    assert [node["status"] for node in lineage.values() if node["status"] != "complete"] == [
        "unavailable"
    ]  # in Python
    assert Project(folder).build().success  # incrementals and snapshots take their other path


def test_it_runs_no_hooks_and_keeps_the_builds_results(project):
    project.models(a="{{ config(materialized='table') }} select 1 as x union all select 2").write(
        {"tests/t.sql": "select 1"}
    ).api.build()
    results = project.artifact("run_results.json")
    project.configure({"on-run-start": ["create table marker (x int)", "{% do run_query('drop table a') %}"]})
    assert project.cli("docs", "generate").exit_code == 0
    assert project.artifact("run_results.json") == results
    assert project.sql("show tables") == [("a",)]
    table = project.artifact("catalog.json")["nodes"]["model.shop.a"]
    assert (table["columns"]["x"]["type"], table["stats"]["row_count"]["value"]) == ("INTEGER", 2)


def test_before_any_build_it_traces_and_creates_no_database(project):
    assert (
        project.models(a="select 1 as x", b="select x as y from {{ ref('a') }}").api.docs_generate().success
    )
    assert project.artifact("lineage.json")["nodes"]["model.shop.b"]["columns"]["y"]["sources"] == [
        {"node": "model.shop.a", "column": "x"}
    ]
    assert not (project.folder / "db.duckdb").exists()


@pytest.mark.parametrize("materialized", ["view", "ephemeral"])
@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("{{ exceptions.raise_compiler_error('went wrong') if execute }}", "went wrong"),
        ("{{ misspelt_macro() }}", "misspelt_macro"),
        ("{{ var('unset') }}", "unset"),
        ("{{ run_query('select * from absent') }}", "absent does not exist"),
    ],
)
def test_a_model_that_does_not_compile_costs_only_its_own_page(project, materialized, code, shown):
    project.models(
        a="select 1 as x", b=model(f"select {code}", materialized=materialized), c="from {{ ref('b') }}"
    )
    assert project.cli("docs", "generate").exit_code == 1
    assert re.search(f'<pre class="error".*models/b.sql.*{shown}', page_of(project, "b"))
    assert "does not compile" in page_of(project, "c")
    assert project.artifact("lineage.json")["nodes"]["model.shop.a"]["status"] == "complete"


def test_a_schema_that_cannot_be_read_costs_only_its_own_pages(project, monkeypatch):
    """DuckDB has no privileges, so the refusal is put in its mouth."""

    def refusing(self, database, schemas, **options):
        if "main_locked" in schemas:
            raise WarehouseError("permission denied")
        return describe(self, database, schemas, **options)

    project.models(a="select 1 as x", b=model("select 1 as x", schema="locked")).build()
    describe = (inspector := project.warehouse().inspector_class).describe_schemas
    monkeypatch.setattr(inspector, "describe_schemas", refusing)
    assert project.cli("docs", "generate").exit_code == 1
    assert "main_locked can&#x27;t be read: permission denied" in page_of(project, "b")
    assert "INTEGER" in page_of(project, "a")
    assert "permission denied" not in page_of(project, "a")


def test_a_locked_database_stops_it_before_the_site_is_touched(project):
    project.models(a="select 1 as x").api.docs_generate(build=True)
    before = project.artifact("catalog.json")
    with duckdb.connect(project.folder / "db.duckdb"):
        assert project.cli("docs", "generate").exit_code == 2
    assert project.artifact("catalog.json") == before


def test_a_damaged_history_says_how_to_go_on(project):
    result = project.models(a="select 1").write({".catalog/history.json": '{"tar'}).cli("docs", "generate")
    assert result.exit_code == 2 and "Delete the file to go on" in result.output


def test_history_keeps_each_nodes_latest_result_for_each_target(project):
    project.use_targets(dev={"type": "duckdb"}, prod={"type": "duckdb"}).models(a="select 1", b="select oops")
    project.api.run()
    project.api.run(select="a")
    project.api.run(select="a", target="prod")
    project.api.docs_generate()
    targets = json.loads((project.folder / ".catalog/history.json").read_text())["targets"]
    assert {name: {id_[-1]: o["status"] for id_, o in known.items()} for name, known in targets.items()} == {
        "dev": {"a": "success", "b": "error"},
        "prod": {"a": "success"},
    }


def test_dbts_flags(project):
    project.models(a="select 1 as x", b="select 2 as x").build()
    project.cli("docs", "generate", "--no-compile", "--empty-catalog")
    assert project.artifact("catalog.json")["nodes"] == {}
    assert not project.artifact("manifest.json")["nodes"]["model.shop.a"]["compiled"]
    project.cli("docs", "generate", "--select", "a")
    assert list(project.artifact("catalog.json")["nodes"]) == ["model.shop.a"]
    assert not (project.folder / "target/site/nodes/model.shop.b.html").exists()


def test_our_own_artifacts_give_the_same_lineage_without_the_project(project, tmp_path):
    project.models(a="select 1 as x", b="select x + 1 as y from {{ ref('a') }}").api.docs_generate(build=True)
    project.write({"dbt_project.yml": None, "profiles.yml": None})
    result = project.cli(
        "docs", "generate", "--artifacts", project.folder / "target", "--target-path", tmp_path / "out"
    )
    assert result.exit_code == 0
    assert json.loads((tmp_path / "out/lineage.json").read_text()) == project.artifact("lineage.json")
