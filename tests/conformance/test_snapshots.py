from datetime import datetime

import pytest

from tests.warehouses.venues import timestamp


def snapshot(project, rows, header="id,v,changed", **config):
    """`rows` give their time as a day of January."""
    lines = [f"{row.rpartition(',')[0]},2024-01-0{row[-1]} 00:00:00" for row in rows.split()]
    config = {"unique_key": "id", "strategy": "timestamp", "updated_at": "changed", **config}
    project.configure(seeds={"+quote_columns": False}).write({
        "seeds/s.csv": "\n".join([header, *lines]),
        "snapshots/h.yml": {"snapshots": [{"name": "h", "relation": "ref('s')", "config": config}]},
    })  # fmt: skip
    return project.build()


def versions(project, end="dbt_valid_to"):
    """Each row's id, value and last day: `-` while it is current, and `now` if the run ended it."""
    days = {None: "-", 2024: "{}", 9999: "open"}
    rows = project.rows("h", f"id, v, {end}")
    return " ".join(
        f"{id_},{v},{days.get(to and to.year, 'now').format(to and to.day)}" for id_, v, to in rows
    )


def test_the_timestamp_strategy(project):
    snapshot(project, "1,a,1 2,b,1 3,c,1")
    for _ in range(2):
        snapshot(project, "1,x,2 2,unnoticed,1 4,d,2")
    assert versions(project) == "1,a,2 1,x,- 2,b,- 3,c,- 4,d,-"


@pytest.mark.parametrize(
    ("check_cols", "expected"), [(["v"], "1,None,- 1,a,now 2,b,-"), ("all", "1,None,- 1,a,now 2,b,- 2,b,now")]
)
def test_the_check_strategy(project, check_cols, expected):
    config = {"strategy": "check", "check_cols": check_cols, "updated_at": None}
    snapshot(project, "1,a,1 2,b,1", **config)
    snapshot(project, "1,,1 2,b,2", **config)
    assert sorted(versions(project).split()) == expected.split()


def test_a_change_of_case_is_a_change(project):
    for rows in ("1,a,1", "1,A,1", "1,A,1"):
        snapshot(project, rows, strategy="check", check_cols="all", updated_at=None)
    assert versions(project) == "1,A,- 1,a,now"


def test_invalidating_deleted_rows(project):
    snapshot(project, "1,a,1 2,b,1", hard_deletes="invalidate")
    snapshot(project, "1,a,1", hard_deletes="invalidate")
    assert versions(project) == "1,a,- 2,b,now"


def test_recording_deletions_once_and_revivals(project):
    for rows in ("1,a,1 2,b,1", "1,a,1", "1,a,1", "1,a,1 2,c,3"):
        snapshot(project, rows, hard_deletes="new_record")
    assert project.rows("h", "id, v, dbt_is_deleted") == [
        (1, "a", "False"),
        (2, "b", "False"),
        (2, "b", "True"),
        (2, "c", "False"),
    ]
    assert sorted(versions(project).split()) == ["1,a,-", "2,b,3", "2,b,now", "2,c,-"]


def test_renamed_columns_an_open_end_composite_keys_and_a_new_column(project):
    config = {
        "unique_key": ["id", "v"],
        "snapshot_meta_column_names": {"dbt_valid_to": "ends"},
        "dbt_valid_to_current": f'{{{{ "{timestamp("9999-12-31 00:00:00")}" }}}}',
    }
    snapshot(project, "1,a,1 1,b,1", **config)
    snapshot(project, "1,a,new,2 1,b,unnoticed,1", "id,v,extra,changed", **config)
    assert versions(project, "ends") == "1,a,2 1,a,open 1,b,open"
    assert project.rows("h", "extra") == [("new",), (None,), (None,)]


def test_a_repeated_key_is_refused_before_it_can_double_history(project):
    snapshot(project, "1,a,1")
    with pytest.raises(AssertionError, match="several rows have .?'1"):
        snapshot(project, "1,b,2 1,c,3")
    assert versions(project) == "1,a,-"


def test_a_row_with_a_null_in_its_key_has_one_history(project):
    for rows in ("1,,1 1,a,1", "1,,1 1,a,1", "1,,2 1,a,1"):
        snapshot(project, rows, unique_key=["id", "v"], hard_deletes="invalidate")
    assert sorted(versions(project).split()) == ["1,None,-", "1,None,2", "1,a,-"]


def test_the_block_form(project):
    config = "config(unique_key='id', strategy='timestamp', updated_at='changed')"
    query = project.select(f"1 as id, {timestamp('2024-01-01 00:00:00')} as changed")
    project.write(
        {"snapshots/file.sql": f"{{% snapshot h %}}{{{{ {config} }}}} {query} {{% endsnapshot %}}"}
    ).build()
    assert project.rows("h", "id, dbt_valid_from, dbt_valid_to") == [(1, datetime(2024, 1, 1), None)]
