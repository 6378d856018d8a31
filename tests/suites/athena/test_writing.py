"""dbt-athena's configs for writing rows."""

import hashlib

import pytest

from tests.sandbox import model


def writes(aws):
    return sum(
        f"\n{verb} into" in each.sql for each in aws.executions.values() for verb in ("insert", "merge")
    )


def test_more_partitions_than_one_statement_may_write(project, aws):
    rows = "select x, x as part from unnest(sequence(1, 101)) t (x)"
    project.models(a=model(rows, materialized="table", partitioned_by=["part"])).build()
    assert project.rows("a", "count(*), count(distinct part)") == [(101, 101)]
    assert (writes(aws), project.relations()) == (2, ["a"])


@pytest.mark.parametrize(
    "config",
    [
        {"partitioned_by": ["day"], "partitions_limit": 2},
        {"partitioned_by": ["month(day)", "bucket(x, 2)"], "partitions_limit": 4, "table_type": "iceberg", "incremental_strategy": "merge", "unique_key": "x"},
    ],
)  # fmt: skip
def test_every_write_is_batched(project, aws, config):
    rows = "select * from (values (1, date '2024-01-01'), (2, date '2024-02-01'), (3, null)) t (x, day)"
    project.models(a=model(rows, materialized="incremental", force_batch=True, **config))
    for _ in range(2):
        project.build()
    assert (project.rows("a", "x"), writes(aws)) == ([(1,), (2,), (3,)], 4)


def test_a_merges_conditions_and_rules(project):
    config = {
        "materialized": "incremental",
        "table_type": "iceberg",
        "incremental_strategy": "merge",
        "unique_key": "id",
        "incremental_predicates": ["target.id < 100"],
        "delete_condition": "src.note = 'target.gone'",
        "update_condition": "src.n > 0",
        "insert_condition": "src.id <> 5",
        "merge_update_columns_rules": {"n": "sum", "note": "coalesce"},
    }
    for rows in (
        "(1, 1, 'a'), (2, 1, 'b'), (3, 1, 'c')",
        "(1, 2, null), (2, 0, 'x'), (3, 1, 'target.gone'), (4, 1, 'd'), (5, 1, 'e')",
    ):
        project.models(a=model(f"select * from (values {rows}) t (id, n, note)", **config)).build()
    assert project.rows("a") == [(1, 3, "a"), (2, 1, "b"), (4, 1, "d")]


def test_an_iceberg_tables_columns_change_in_place(project):
    config = {"materialized": "incremental", "table_type": "iceberg", "on_schema_change": "sync_all_columns"}
    project.models(a=model("select 1 as id, 1 as gone", **config)).build()
    project.models(
        a=model("select 2 as id, array[cast(row('x') as row(name varchar))] as added", **config)
    ).build()
    assert project.rows("a", "id, added[1].name") == [(1, None), (2, "x")]
    assert project.rows('"a$snapshots"', "count(*)") == [(2,)]


def test_an_iceberg_snapshot_has_dbt_athenas_ids(project):
    config = "config(unique_key='id', strategy='check', check_cols='all', table_type='iceberg')"
    for value in "ab":
        query = f"select 7 as id, '{value}' as v"
        project.write(
            {"snapshots/h.sql": f"{{% snapshot h %}}{{{{ {config} }}}} {query} {{% endsnapshot %}}"}
        ).build()
    rows = project.rows("h", "v, dbt_valid_to is null, dbt_scd_id, dbt_updated_at")
    assert [row[:2] for row in rows] == [("a", False), ("b", True)]
    for *_, id_, moment in rows:
        assert id_ == hashlib.md5(f"7|{moment:%Y-%m-%d %H:%M:%S.%f}".encode()).hexdigest().upper()


def test_scratch_tables_go_where_the_config_says(project, aws):
    other = f"{project.output['schema']}_other"
    config = {"temp_schema": other, "unique_tmp_table_suffix": True, "s3_tmp_table_dir": "s3://lake/scratch"}
    project.models(a=model("select 1 as x", materialized="incremental", **config))
    for _ in range(2):
        project.build()
    (scratch,) = [each.sql for each in aws.executions.values() if "'s3://lake/scratch/" in each.sql]
    assert f'"{other}"."a__' in scratch and project.rows("a") == [(1,), (1,)]
    assert not aws.glue.get_tables(DatabaseName=other)["TableList"]


def test_old_versions_in_glue_are_pruned(project, aws):
    project.models(a=model("select 1 as x", versions_to_keep=2))
    for _ in range(3):
        project.build()
    versions = aws.glue.get_table_versions(DatabaseName=project.output["schema"], TableName="a")
    assert len(versions["TableVersions"]) == 2


def test_comments_fit_glue_and_leave_a_view_readable(project):
    column = {"name": "x", "description": "Two\nlines " + "x" * 300}
    models = [{"name": name, "description": "Many\nlines", "columns": [column]} for name in "ab"]
    project.configure(models={"+persist_docs": {"relation": True, "columns": True}})
    project.write({"models/p.yml": {"models": models}}).models(
        a=model("select 1 as x", materialized="table", table_type="iceberg"), b="select x from {{ ref('a') }}"
    ).build()
    project.api.docs_generate()
    nodes = project.artifact("catalog.json")["nodes"]
    assert [node["metadata"]["comment"] for node in nodes.values()] == ["Many\nlines"] * 2
    assert nodes["model.shop.a"]["columns"]["x"]["comment"] == "Two lines " + "x" * 245
    assert project.rows("b") == [(1,)]
