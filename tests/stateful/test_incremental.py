"""An incremental model holds exactly the rows that a list in Python does, whatever types its batches have."""

import random
from datetime import datetime
from decimal import Decimal

import pytest

from tests.sandbox import model

pytestmark = pytest.mark.slow

# Each type, with values that it holds exactly.
AMOUNTS = {
    "smallint": ["1", "-7"],
    "integer": ["100000", "2"],
    "bigint": ["5000000000", "3"],
    "decimal(6,2)": ["10.49", "4.00"],
    "decimal(12,5)": ["0.00001", "1234567.5"],
    "double precision": ["0.5", "123.0625"],
}
MOMENTS = {
    "date": ["2024-03-10", "2024-11-03"],
    "timestamp(0)": ["2024-01-01 23:59:59", "2024-01-02 00:00:00"],
    "timestamp": ["2024-06-01 10:00:00.123456"],
    "timestamptz": ["2024-07-01 00:30:00.5"],
}
COLUMNS = ("id", "region", "amount", "seen", "note")


def random_batch(rng, has_note):
    types = {
        "id": "integer",
        "region": "text",
        "amount": rng.choice(list(AMOUNTS)),
        "seen": rng.choice(list(MOMENTS)),
    } | ({"note": "text"} if has_note else {})
    pools = {
        "id": ["1", "2", "3", None],
        "region": ["eu", "", None],
        "amount": [*AMOUNTS[types["amount"]], None],
        "seen": [*MOMENTS[types["seen"]], None],
        "note": ["a", "b"],
    }
    rows = [{name: rng.choice(pools[name]) for name in types} for _ in range(rng.randint(1, 3))]
    selects = (
        ", ".join(f"cast({'null' if v is None else repr(v)} as {types[n]}) as {n}" for n, v in row.items())
        for row in rows
    )
    return rows, " union all ".join(f"select {items}" for items in selects)


def comparable(rows):
    readers = (int, str, lambda v: Decimal(str(v)).normalize(), lambda v: datetime.fromisoformat(str(v)), str)
    typed = (
        tuple(None if row.get(n) is None else read(row[n]) for n, read in zip(COLUMNS, readers, strict=True))
        for row in rows
    )
    return sorted(typed, key=str)


def stored(project, has_note):
    items = "id, region, amount, cast(seen as timestamp)" + ", note" * has_note
    return comparable(dict(zip(COLUMNS, row, strict=False)) for row in project.rows("m", items))


@pytest.mark.parametrize("seed", range(9))
def test_random_batches(project, seed, monkeypatch):
    rng = random.Random(seed)
    zone = rng.choice(["UTC", "America/New_York", "Asia/Kolkata"])
    monkeypatch.setenv("PGTZ", zone)
    if project.output["type"] == "duckdb":
        project.use_targets(dev=project.output | {"settings": {"TimeZone": zone}})
    strategy, key = ("delete+insert", "merge", "append")[seed % 3], rng.choice([["id"], ["id", "region"]])
    config = {"materialized": "incremental", "incremental_strategy": strategy, "unique_key": key}
    if setting := rng.choice([None, "append_new_columns", "sync_all_columns"]):
        config["on_schema_change"] = setting

    def key_of(row):
        return tuple(row[name] for name in key)

    expected, table_has_note = [], False
    for step in range(10):
        has_note = table_has_note or rng.random() < 0.2
        rows, sql = random_batch(rng, has_note)
        hook_fails = step > 0 and rng.random() < 0.2
        is_ambiguous = step > 0 and strategy == "merge" and len(set(map(key_of, rows))) < len(rows)
        run = project.models(
            m=model(sql, post_hook="select nothing" if hook_fails else [], **config)
        ).api.run()
        assert run.success == (not hook_fails and not is_ambiguous), run.results[0].message
        if run.success:
            table_has_note, newest = has_note, {key_of(row): row for row in rows}
            if strategy == "merge" and step > 0:
                added = [row for row in rows if key_of(row) not in map(key_of, expected)]
                expected = [newest.get(key_of(row), row) for row in expected] + added
            elif strategy == "delete+insert":
                expected = [row for row in expected if key_of(row) not in newest] + rows
            else:
                expected += rows
        assert stored(project, table_has_note) == comparable(expected), (step, sql)
