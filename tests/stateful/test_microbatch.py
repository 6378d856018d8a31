"""Random runs of a microbatch model. Each batch that succeeds must leave just the source's rows of its period."""

import random
from datetime import UTC, datetime, timedelta, timezone

import pytest

from tests.sandbox import model
from tests.warehouses.venues import in_zone

pytestmark = pytest.mark.slow

ZONES = ["UTC", "America/New_York", "Asia/Kolkata", "Australia/Lord_Howe", "Pacific/Kiritimati"]
# The start of each period, by its number. The hours and the days cross a change of New York's clocks.
STARTS = {
    "hour": lambda n: datetime(2024, 11, 2, 23) + timedelta(hours=n),
    "day": lambda n: datetime(2024, 3, 6) + timedelta(days=n),
    "month": lambda n: datetime(2023 + (n + 9) // 12, (n + 9) % 12 + 1, 1),
    "year": lambda n: datetime(2000 + n, 1, 1),
}
INDIA = timezone(timedelta(hours=5, minutes=30))
# A source's type, the model's expression for it, and the ways to write a time in it.
COLUMNS = [
    ("timestamptz", "happened", [lambda t: f"{t}+00"]),
    ("timestamptz", "cast(happened as date)", [lambda t: f"{t}+00"]),
    ("timestamptz", "cast(happened as timestamp)", [lambda t: f"{t}+00"]),
    ("timestamp", "cast(happened as timestamptz)", [str]),
    ("date", "cast(happened as timestamp)", [lambda t: t.date()]),
    ("text", "happened", [str, lambda t: f"{t.isoformat()}Z", lambda t: t.replace(tzinfo=UTC).astimezone(INDIA).isoformat()]),
    ("text", "cast(happened as date)", [lambda t: t.date()]),
]  # fmt: skip


class World:
    def __init__(self, project, seed):
        self.project, self.random = project, random.Random(seed)
        self.type, expression, self.spellings = COLUMNS[seed % len(COLUMNS)]
        has_dates = "date" in self.type + expression
        self.size = self.random.choice(list(STARTS)[has_dates:])
        self.start, self.lookback = STARTS[self.size], self.random.choice([0, 1, 2])
        self.source = {}  # each row's period by its id, or None if it has no time
        self.table = None  # likewise, the right rows of the model
        self.now = 1
        config = {"event_time": "happened", "batch_size": self.size, "lookback": self.lookback}
        failing = "{% if execute and model.batch.event_time_start.isoformat()[:13] == var('fail', '') %}no_such_column,{% endif %}"
        sql = f"select {failing} id, {expression} as happened from {{{{ source('raw', 'events') }}}}"
        schema = project.warehouse().credentials.schema
        table = {"name": "events", "config": {"event_time": "happened"}}
        project.write({"models/s.yml": {"sources": [{"name": "raw", "schema": schema, "tables": [table]}]}})
        config |= {"materialized": "incremental", "incremental_strategy": "microbatch"}
        project.models(m=model(sql, begin=str(self.start(0)), **config))
        project.sql(
            f"create schema if not exists {{s}}; create table {{s}}.events (id int, happened {self.type})"
        )

    def add_events(self, periods):
        """At the very start of a period, at its very end, or between."""
        rows = []
        for period in [*periods, None]:
            id_, literal = len(self.source), "null"
            if period is not None:
                first, last = self.start(period), self.start(period + 1) - timedelta(microseconds=1)
                time = self.random.choice([first, last, first + (last - first) / 2])
                literal = f"'{self.random.choice(self.spellings)(time)}'"
            self.source[id_] = period
            rows.append(f"({id_}, {literal})")
        self.project.sql(f"insert into {{s}}.events values {', '.join(rows)}")

    def run(self, fail=None, **flags):
        """Gives the periods that succeeded and those that didn't."""
        numbers = {self.start(n).isoformat(): n for n in range(self.now + 1)}
        failing = {"fail": self.start(fail).isoformat()[:13]} if fail is not None else {}
        with in_zone(self.project, self.random.choice(ZONES)):
            run = self.project.api.run(event_time_end=self.start(self.now + 1), vars=failing, **flags)
        (result,) = run.results
        done, failed = (
            {numbers[start[:19]] for start, _ in result.batch_results[outcome]}
            for outcome in ("successful", "failed")
        )
        assert bool(failed) == (fail in failed), result.message
        is_rebuilt = self.table is None or flags.get("full_refresh")
        assert not (is_rebuilt and done and failed)
        if done and is_rebuilt:
            self.table = {}
        if done and not flags.get("empty"):
            kept = {id_: period for id_, period in self.table.items() if period not in done}
            self.table = kept | self.rows_of(done)
        assert self.stored() == (None if self.table is None else sorted(self.table))
        return done, failed

    def rows_of(self, periods):
        return {id_: period for id_, period in self.source.items() if period in periods}

    def stored(self):
        return (
            sorted(id_ for (id_,) in self.project.rows("m", "id"))
            if "m" in self.project.relations()
            else None
        )


@pytest.mark.parametrize("seed", range(len(COLUMNS)))
def test_no_row_is_lost_or_doubled(project, seed):
    world = World(project, seed)
    chance = world.random
    world.add_events([0, 1])
    for _ in range(5):
        # Time passes. Events come for the period that was still open, for new ones, and for the future.
        before, world.now = world.now, world.now + chance.choice([0, 1, 1, 3])
        world.add_events(chance.choices(range(before, world.now + 3), k=5))
        flags = chance.choice([
            {}, {}, {}, {"empty": True}, {"full_refresh": True}, {"event_time_start": world.start(0)},
        ])  # fmt: skip
        world.run(chance.choice([None, chance.randint(max(before - 1, 0), world.now)]), **flags)
    world.run()
    assert world.stored() == sorted(world.rows_of(range(world.now + 1)))
    assert project.relations() == ["events", "m"]


def test_a_gap_that_another_tool_left_is_filled_but_quiet_periods_cost_nothing(project):
    world = World(project, 0)
    world.now = 9
    world.add_events([0, 2, 3, 9])
    world.run()
    project.sql("delete from {s}.m where id = 2")
    latest = set(range(9 - world.lookback, 10))
    assert world.run()[0] == {2, 3} | latest
    assert world.run()[0] == latest


def test_periods_that_a_later_start_jumps_over_are_done_next(project):
    world = World(project, 0)
    world.add_events([0, 1, 3, 5])
    world.run()
    world.now = 5
    world.run(event_time_start=world.start(5))
    assert project.relations() == ["events", "m", "m__dbt_batches_due"]
    world.run()
    assert (world.stored(), project.relations()) == ([0, 1, 2, 3], ["events", "m"])
