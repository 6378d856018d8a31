"""`docs generate --offline`, held against real builds on DuckDB."""

import json
import shutil
import socket
import sys

import pytest

from catalog.artifacts.lineage import Lineage
from catalog.artifacts.reader import read, read_manifest
from catalog.errors import CatalogError
from catalog.lineage import model
from catalog.warehouses import BUILT_IN
from tests.guarantees.folders import unpacked
from tests.lineage.helpers import direct

MACROS = """
{% macro star(relation) %}{{ adapter.get_columns_in_relation(relation) | map(attribute='quoted') | join(', ') }}{% endmacro %}
{% macro casts(relation) %}{% for c in adapter.get_columns_in_relation(relation) %}
cast({{ c.name }} as {{ c.data_type }}) as {{ c.name }}{{ ',' if not loop.last }}{% endfor %}{% endmacro %}
{% macro kinds(relation) %}{% if execute %}{% for row in run_query('select distinct kind from ' ~ relation ~ ' order by 1') %}
, sum(case when kind = '{{ row[0] }}' then cents end) as {{ row[0] }}{% endfor %}{% endif %}{% endmacro %}
{% macro since(column) %}{% if is_incremental() %}{{ column }} > 5{% else %}{{ column }} > -1{% endif %} and id > 0{% endmacro %}
"""
FILES = {"macros/m.sql": MACROS, "seeds/payments.csv": "id,kind,cents\n1,card,5\n2,cash,7\n"}
MODELS = {
    # The last by name is the first parent.
    "z_paid": "select {{ star(ref('payments')) }}, cents / 100 as euros from {{ ref('payments') }}",
    "m_inlined": "{{ config(materialized='ephemeral') }} select {{ casts(ref('z_paid')) }} from {{ ref('z_paid') }}",
    "b_both": "select * from {{ ref('m_inlined') }}",
    "a_last": "select {{ star(ref('b_both')) }} from {{ ref('b_both') }}",
    "queried": "select {{ get_columns_in_query('select * from ' ~ ref('z_paid')) | last }} from {{ ref('z_paid') }}",
}
PIVOT = "select 1 as one {{ kinds(ref('z_paid')) }} from {{ ref('m_inlined') }}"
LOG = """{{ config(materialized='incremental') }}
select id, {{ 'cents' if is_incremental() else 'id * 2' }} as amount from {{ ref('payments') }}
where kind <> 'void' and {{ since('cents') }}"""
DRIVERS = "psycopg redshift_connector oracledb pymysql pyspark pyhive trino boto3 botocore snowflake google"


def lineage_of(project, target="target"):
    nodes = read(project.folder / target / "lineage.json", Lineage).nodes
    return {id_.split(".")[2]: lineage for id_, lineage in nodes.items()}


def offline(project, **flags):
    assert project.api.docs_generate(offline=True, **flags).errors == []
    return lineage_of(project)


def built(project, **flags):
    """Leaves its artifacts in `prod`."""
    assert project.api.docs_generate(build=True, target_path="prod", **flags).success
    return lineage_of(project, "prod")


def columns(lineage):
    return {name: (each.status, direct(each)) for name, each in lineage.items()}


def page(project, name):
    return (project.folder / f"target/site/nodes/model.shop.{name}.html").read_text()


def test_lineage_is_that_of_a_build_and_each_model_is_traced_once(project, monkeypatch):
    project.write(FILES).models(**MODELS)
    traced, trace = [], model.trace_model
    monkeypatch.setattr(model, "trace_model", lambda job: traced.append(job.own.node) or trace(job))
    found = columns(offline(project))
    assert sorted(filter(None, traced)) == sorted(f"model.shop.{name}" for name in MODELS)
    assert not list(project.folder.glob("*.duckdb"))
    assert [name for name, _ in found["a_last"][1]] == ["id", "kind", "cents", "euros"]
    project.api.docs_generate()  # connected, with nothing built
    assert columns(lineage_of(project))["a_last"] == found["a_last"]
    assert columns(built(project)) == found


def test_no_table_is_called_healthy_missing_or_empty(project):
    project.models(
        nothing="{{ config(materialized='table') }} select 1 as id where false", one="select 1 as id"
    )
    built(project), offline(project)
    for name in ("nothing", "one"):
        health = project.api.dictionary().describe(name).health
        assert (health.status, health.alerts) == ("unknown", [])
        assert health.doubts == ["This portal was generated offline: nothing was read from the warehouse."]


def test_a_selection_still_knows_its_parents(project):
    project.write(FILES).models(**MODELS)
    assert offline(project, select="a_last")["a_last"].status == "complete"
    assert not (project.folder / "target/site/nodes/model.shop.z_paid.html").exists()


@pytest.mark.parametrize("adapter", sorted(BUILT_IN))
def test_it_needs_no_driver_profile_or_variable(project, monkeypatch, adapter):
    for name in DRIVERS.split():
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it connected"))
    spine = "{{ dbt.date_spine('day', \"cast('2024-01-01' as date)\", \"cast('2024-02-01' as date)\") }}"
    rows = "select 1 as one {{ kinds(ref('payments')) }} from {{ ref('payments') }}"
    listing = "select 1 as one {{ adapter.list_relations(this.database, this.schema) | join }}"
    project.write(FILES).models(paid=MODELS["z_paid"], spine=spine, rows=rows, listing=listing)
    unset = {key: f"{{{{ env_var('NO_{key.upper()}') }}}}" for key in ("host", "user", "password", "schema")}
    output = unset | {"type": adapter, "port": "{{ env_var('NO_PORT') | as_number }}"}
    project.write({"profiles.yml": {"shop": {"target": "ci", "outputs": {"ci": output}}}})
    for flags in ({}, {"adapter": adapter}):
        found = offline(project, **flags)
        assert [name.lower() for name in found["paid"].columns] == ["id", "kind", "cents", "euros"]
        assert found["paid"].status == "complete"
        assert found["spine"].status == ("unavailable" if adapter == "oracle" else "complete")
        assert {found[name].status for name in ("rows", "listing")} == {"unavailable"}
        (project.folder / "profiles.yml").unlink(missing_ok=True)


def test_a_date_spine_is_as_long_as_in_a_build(project):
    project.models(days="{{ dbt.date_spine('day', \"'2024-01-01'::date\", \"'2024-03-01'::date\") }}")
    offline(project), built(project)
    one, two = (read_manifest(project.folder / each / "manifest.json") for each in ("target", "prod"))
    assert one.nodes["model.shop.days"].compiled_code == two.nodes["model.shop.days"].compiled_code


def test_flags_that_need_the_warehouse_are_refused(project):
    with pytest.raises(CatalogError, match="--build needs the warehouse"):
        project.api.docs_generate(offline=True, build=True)
    with pytest.raises(CatalogError, match="only with --offline"):
        project.api.docs_generate(adapter="snowflake")


def test_a_sources_columns_come_from_the_state_else_from_yaml(project):
    tables = [{"name": "raw", "columns": [{"name": "id"}]}, {"name": "bare", "identifier": "raw2"}]
    project.write(FILES | {"models/s.yml": {"sources": [{"name": "s", "schema": "main", "tables": tables}]}})
    project.configure(
        **{"on-run-start": [f"create table {t} as select 1 as id, 2 as n" for t in ("raw", "raw2")]}
    )
    sql = "select {{{{ star(source('s', '{0}')) }}}} from {{{{ source('s', '{0}') }}}}"
    project.models(listed=sql.format("raw"), bare=sql.format("bare"))
    found = offline(project)
    assert (found["listed"].status, list(found["listed"].columns)) == ("partial", ["id"])
    assert "the columns of source.shop.s.bare, which aren't known" in found["bare"].problems[0].reason
    assert columns(built(project)) == columns(offline(project, state="prod"))
    assert "unchanged tables are as on" in page(project, "bare")


def test_a_model_that_needs_rows_says_so_and_the_rest_is_published(project):
    contract = {"contract": {"enforced": True}}
    described = {"name": "pivot", "config": contract, "columns": [{"name": "one", "data_type": "int"}]}
    project.write(FILES | {"models/p.yml": {"models": [described]}})
    project.models(**MODELS, pivot=PIVOT, child="select {{ star(ref('pivot')) }} from {{ ref('pivot') }}")
    found = offline(project)
    assert [name for name, each in found.items() if each.status != "complete"] == ["pivot"]
    assert direct(found["child"]) == [("one", ["model.shop.pivot.one"])]
    text = page(project, "pivot")
    assert "it queries the warehouse (models/pivot.sql:1)" in text
    assert "nothing was read from the warehouse" in text
    assert "does not compile" not in text


def test_the_states_sql_is_reused_until_something_that_it_read_changes(project, monkeypatch):
    pivot = PIVOT + " where id > {{ var('least', 0) }} and kind <> '{{ env_var('SKIPPED', 'none') }}'"
    project.write(FILES).models(**MODELS, pivot=pivot)
    monkeypatch.setenv("SKIPPED", "voucher-ninety")
    expected = columns(built(project))
    assert columns(offline(project, state="prod")) == expected
    assert "an earlier run" in page(project, "pivot")
    assert "voucher-ninety" not in page(project, "pivot")
    assert project.api.dictionary().diff(project.folder / "prod").changes == []
    # Without the profile, the relations are in another database.
    assert columns(offline(project, state="prod", adapter="duckdb")) == expected

    def reason(**flags):
        return offline(project, state="prod", **flags)["pivot"].problems[0].reason

    assert "it has changed since the state" in reason(vars={"least": 1})
    monkeypatch.setenv("SKIPPED", "other")
    assert "an environment variable that it reads has changed" in reason()
    monkeypatch.setenv("SKIPPED", "voucher-ninety")
    project.write({"seeds/payments.csv": "id,kind,cents\n1,gift,5\n"})
    assert "something upstream of it has changed" in reason()
    project.models(child="select {{ star(ref('pivot')) }} from {{ ref('pivot') }}")
    assert list(offline(project, state="prod")["child"].columns) == ["one", "card", "cash"]


def test_both_forms_of_an_incremental_model_are_traced_whichever_is_compiled(project):
    project.write(FILES).models(log=LOG)
    for lineage in (offline(project)["log"], built(project)["log"]):
        assert {ref.column for ref in lineage.columns["amount"].sources} == {"id", "cents"}
        assert {clause.sql: clause.load_window for clause in lineage.clauses} == {
            "kind <> 'void'": False,
            "id > 0": False,
            "cents > 5": True,
            "cents > -1": True,
        }
    offline(project, state="prod")
    assert project.api.dictionary().diff(project.folder / "prod").changes == []
    manifest = json.loads((project.folder / "prod/manifest.json").read_text())
    assert "other_form" not in manifest["nodes"]["model.shop.log"]  # dbt's schema would refuse it


def test_a_mistake_in_the_incremental_form_shows_before_any_build(project):
    project.write(FILES).models(log=LOG.replace("'cents' if", "'cnets' if"))
    (problem,) = offline(project)["log"].problems
    assert (problem.code, problem.other_form_line) == ("no_such_name", 2)
    assert problem.reason.startswith("in an incremental run, ")
    assert [(each.code, each.line, each.column) for each in project.api.check().errors] == [
        ("unknown_column", 2, 16)
    ]


def test_the_other_form_runs_no_query_and_leaks_no_outside_value(project, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "tok-98765-secret")
    monkeypatch.setenv("REGION", "north-by-west")
    header = "{{ config(materialized='incremental') }} select 1 as id where "
    project.models(
        log=header
        + "{% if is_incremental() %}true{% else %}'{{ env_var('API_TOKEN') }}' <> '{{ env_var('REGION') }}'{% endif %}",
        dropper=header
        + "true {% if execute and not is_incremental() %}{% do run_query('drop table if exists ' ~ this) %}{% endif %}",
    )
    assert built(project)["log"].clauses[0].load_window
    assert project.api.show("select * from {{ ref('dropper') }}")[0].rows == [(1,)]
    shutil.copytree(project.folder / "prod/site", project.folder / "site")
    for folder, value in (("prod", b"tok-98765-secret"), ("site", b"north-by-west")):
        files = filter(lambda path: path.is_file(), (project.folder / folder).rglob("*"))
        assert [path for path in files if value in unpacked(path)] == []


def test_an_empty_catalog_goes_on_without_the_warehouse(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    output = {"type": "postgres", "host": "localhost", "user": "u", "dbname": "d", "schema": "s"}
    project.write(FILES | {"profiles.yml": {"shop": {"target": "ci", "outputs": {"ci": output}}}})
    assert project.models(log=LOG).api.docs_generate(empty_catalog=True).success
    assert lineage_of(project)["log"].status == "complete"
