"""How often templates' questions about a table's columns reach the warehouse."""

import duckdb

NAMES = "{% macro names(t) %}{{ adapter.get_columns_in_relation(t) | map(attribute='name') | join }}{% endmacro %}"


def test_a_command_that_reads_asks_once(project):
    project.write({"macros/names.sql": NAMES}).models(wide="select 1 as a, 2 as b").build()
    emptied = "{% if execute %}{% do adapter.get_columns_in_relation(ref('wide')).clear() %}{% endif %}"
    project.models(**{f"reader_{n}": emptied + "select '{{ names(ref('wide')) }}'" for n in range(3)})
    code = project.api.compile().code
    assert [code[f"model.shop.reader_{n}"] for n in range(3)] == ["select 'ab'"] * 3
    project.events.clear()
    project.api.compile()
    assert project.said("debug").count("describe (") == 1


def test_a_template_sees_its_own_change(project):
    project.write({"macros/names.sql": NAMES}).models(any="select 1 as a").build()
    sql = """{% set t = api.Relation.create('temp', 'main', 'scratch') %}
        {{ names(t) }};{% do run_query('create temp table scratch (a int)') -%}
        {{ names(t) }};{% do run_query('alter table scratch add column b int') -%}
        {{ names(t) }}"""
    assert project.compiled(sql) == ";a;ab"


def test_a_template_sees_a_database_that_it_attaches(project):
    with duckdb.connect(path := project.folder / "other.duckdb") as other:
        other.execute("create table t (x int)")
    project.write({"macros/names.sql": NAMES}).models(any="select 1 as a").build()
    sql = """{% set t = api.Relation.create('other', 'main', 't') %}
        {{ names(t) }};{% do run_query("attach 'PATH' as other (read_only)") %}{{ names(t) }}"""
    assert project.compiled(sql.replace("PATH", str(path))) == ";x"
