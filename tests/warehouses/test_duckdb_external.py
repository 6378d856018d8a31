"""Models that are files, and table functions."""

import duckdb
import pytest

from tests.sandbox import DUCKDB, model

pytestmark = pytest.mark.slow

ROWS = "select * from (values (1, 'a|b', 'x'), (2, null, 'y')) t(id, name, part)"
BY_PART = {"partition_by": "part"}


def external(project, sql=ROWS, **config):
    return project.models(e=model(sql, materialized="external", **config))


def files(project, folder="out"):
    found = (path for path in (project.folder / folder).rglob("*") if path.is_file())
    return {path.relative_to(project.folder).as_posix(): path.read_bytes() for path in found}


@pytest.mark.parametrize(
    ("config", "file"),
    [
        ({}, "e.parquet"),
        ({"format": "json"}, "e.json"),
        ({"location": "out/{{ target.name }}'s.csv", "delimiter": "|"}, "out/dev's.csv"),
        ({"location": "out/e.CSV.GZ", "options": {"HEADER": False, "null": "NA"}}, "out/e.CSV.GZ"),
        ({"options": {"partition_by": "part", "overwrite": True}}, "e/part=x/data_0.parquet"),
    ],
)
def test_the_view_reads_what_was_written(project, config, file):
    external(project, **config).build()
    project.build()
    assert project.rows("e") == [(1, "a|b", "x"), (2, None, "y")]
    assert (project.folder / file).is_file()
    assert project.relations() == ["e"]
    external(project, f"{ROWS} where false", **config).build()
    assert project.sql("select count(*), sum(id) from e") == [(0, None)]
    assert not list(project.folder.rglob("*.catalog_tmp"))


@pytest.mark.parametrize("options", [{}, BY_PART | {"overwrite": True}])
@pytest.mark.parametrize(
    "fault", [{"post_hook": "select wrong"}, {"sql": "select wrong"}, {"parquet_read_options": {"wrong": 1}}]
)
def test_a_failure_leaves_the_files_as_they_were(project, options, fault):
    config = {"location": "out/e", "options": options}
    failing = {"sql": "select 3 as id, 'z' as part"} | config | fault
    assert "wrong" in external(project, **failing).failure()
    assert files(project) == {}
    external(project, **config).build()
    before = files(project)
    assert "wrong" in external(project, **failing).failure()
    assert files(project) == before
    assert project.rows("e", "id") == [(1,), (2,)]


@pytest.mark.parametrize(
    ("option", "ids"), [("overwrite", [3]), ("overwrite_or_ignore", [2, 3]), ("append", [1, 2, 3])]
)
def test_what_becomes_of_a_folders_files(project, option, ids):
    external(project, location="out", options=BY_PART).build()
    assert "has files already" in project.failure()
    project.write({"out/notes.txt": "mine"})
    external(
        project, "select 3 as id, '' as name, 'x' as part", location="out", options=BY_PART | {option: True}
    ).build()
    assert project.rows("e", "id") == [(id_,) for id_ in ids]
    assert files(project)["out/notes.txt"] == b"mine"


def test_retry_does_not_append_again(project):
    hook = {"sql": "select * from later", "transaction": False}
    assert "later" in external(project, options=BY_PART | {"append": True}, post_hook=hook).failure()
    project.sql("create table later (n int)")
    assert project.api.retry().success
    assert project.rows("e", "id") == [(1,), (2,)]


def test_a_folder_that_a_killed_run_set_aside_comes_back(project):
    config = {"location": "out", "options": BY_PART | {"append": True}}
    external(project, **config).build()
    (project.folder / ".out.catalog_tmp").mkdir()
    (project.folder / "out").rename(project.folder / ".out.catalog_tmp/old")
    project.build()
    assert project.rows("e", "count(*)") == [(4,)]


def test_a_dry_run_keeps_the_files(project):
    external(project.models(a=ROWS), "from {{ ref('a') }}", location="out/e.csv").build()
    before = files(project)
    project.build(empty=True)
    assert (files(project), project.rows("e")) == (before, [])


@pytest.mark.parametrize(
    ("sql", "location", "message"),
    [
        ("from {{ source('raw', 'r') }}", "./raw/r.csv", "would overwrite"),
        ("from 'raw/*.csv'", "raw/r.csv", "which it reads"),
        ("select 1", "seeds/s.csv", "is the seed s"),
        ("select 1", "raw", "is a folder"),
        ("select 1", ".", "holds the project"),
        ("select 1", "e.xlsx", "parquet, csv or json"),
    ],
)
def test_a_bad_location_is_refused(project, sql, location, message):
    source = {"name": "raw", "meta": {"external_location": "raw/{name}.csv"}, "tables": [{"name": "r"}]}
    project.write({"raw/r.csv": "n\n1\n", "seeds/s.csv": "n\n1\n", "models/s.yml": {"sources": [source]}})
    assert message in external(project, sql, location=location).failure()


def test_two_models_may_not_share_a_file(project):
    external(project).models(other=model(ROWS, materialized="external", alias="e", schema="other"))
    assert "the model other writes" in project.failure(select="e")


def test_a_database_in_memory_finds_earlier_files(project):
    project.use_targets(dev=DUCKDB | {"path": ":memory:", "external_root": "out"})
    project.configure({"on-run-start": "{{ register_upstream_external_models() }}"})
    external(project).models(n=model("select count(*) from {{ ref('e') }}", materialized="external"))
    project.build(select="e")
    project.build(select="n")
    assert duckdb.connect().read_parquet(str(project.folder / "out/n.parquet")).fetchall() == [(2,)]


def test_a_python_model(project):
    code = "def model(dbt, session):\n    dbt.config(materialized='external')\n    return session.sql('select 1')"
    project.write({"models/e.py": code}).build()
    assert project.rows("e") == [(1,)]


@pytest.mark.parametrize("parameters", ["low, high", ["low", "high"]])
def test_a_table_function(project, parameters):
    sql = "select id from {{ ref('a') }} where id between low and high"
    config = {"materialized": "table_function", "parameters": parameters, "persist_docs": {"relation": True}}
    project.models(a=ROWS, f=model(sql, **config), b="select * from {{ ref('f') }}(2, 5)")
    project.write({"models/f.yml": {"models": [{"name": "f", "description": "It's some"}]}})
    project.build(empty=True)
    project.build()
    assert project.sql("select comment from duckdb_functions() where function_name = 'f'") == [("It's some",)]
    assert project.models(f=model("select from from", **config)).failure()
    assert project.rows("b") == [(2,)]
