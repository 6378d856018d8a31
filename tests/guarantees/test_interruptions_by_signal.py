"""Ctrl+C and SIGTERM, sent to real processes."""

import signal
import subprocess
import sys
import time
from datetime import datetime

import pytest

from catalog.warehouses import available
from catalog.warehouses.duckdb import DuckDB
from tests.sandbox import model
from tests.warehouses.venues import project_on

pytestmark = pytest.mark.slow

ENDLESS = {
    "duckdb": "select sum(range) as x from range(2000000000000) endless",
    "postgres": "select 1 as x from pg_sleep(3600) endless",
    "oceanbase": "select 1 as x from (select sleep(3600) as slept) endless where slept = 0",
}
RUNNING = {
    "postgres": "select 1 from pg_stat_activity where query like '%slee' || 'p(3600)%' and state = 'active'",
    "oceanbase": "select 1 from information_schema.processlist where info like concat('%slee', 'p(3600)%')",
}
# The command line, in a process that sends itself Ctrl+C as it imports a certain module or opens a certain file.
INTERRUPTING_ITSELF = """
import signal, sys
from catalog.cli import main

def interrupt(event, arguments, moment=sys.argv.pop(1)):
    if event in ("import", "open") and str(arguments[0]).endswith(moment):
        signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
sys.addaudithook(interrupt)
main()
"""


@pytest.fixture(params=ENDLESS)
def venue(request):
    return request.param


@pytest.fixture
def shop(venue, request, tmp_path):
    with project_on(venue, request, tmp_path) as project:
        yield project


def until_running(project, venue, is_running=True):
    """DuckDB can't be asked, so there a statement is given a moment to start."""
    while venue in RUNNING and bool(project.sql(RUNNING[venue])) != is_running:
        time.sleep(0.02)
    if venue not in RUNNING and is_running:
        time.sleep(0.2)


def recorded(project):
    return {
        r["unique_id"].split(".")[2]: r["status"] for r in project.artifact("run_results.json")["results"]
    }


def chain(project, x, **slow):
    return project.models(
        first=model(f"select {x} as x", materialized="table"),
        slow=model(
            slow.pop("sql", f"select {x} as x") + "\n-- {{ ref('first') }}", materialized="table", **slow
        ),
        last="select * from {{ ref('slow') }}",
    )


@pytest.mark.parametrize(("sent", "where"), [(signal.SIGINT, "sql"), (signal.SIGTERM, "post_hook")])
def test_a_signal_cancels_reports_and_leaves_the_rest_to_retry(shop, venue, start, sent, where):
    chain(shop, 1).build()
    command = start(chain(shop, 2, **{where: ENDLESS[venue]}), "run", "--debug").until(") endless")
    until_running(shop, venue)
    assert command.finish(sent) == 2
    assert "Interrupted" in command.output and "PASS=1 WARN=0 ERROR=0 SKIP=2" in command.output
    until_running(shop, venue, False)
    assert recorded(shop) == {"first": "success", "slow": "skipped", "last": "skipped"}
    assert (shop.rows("first"), shop.rows("slow"), shop.relations()) == (
        [(2,)],
        [(1,)],
        ["first", "last", "slow"],
    )
    assert chain(shop, 2).statuses("retry") == {"slow": "success", "last": "success"}
    assert shop.rows("last") == [(2,)]


@pytest.mark.parametrize("arguments", [("run",), ("docs", "generate")])
def test_a_query_of_a_hook_or_a_template_is_cancelled(shop, venue, start, arguments):
    """A project's hook runs on the main thread, and a template on another."""
    shop.configure({"on-run-start": ENDLESS[venue]}).models(
        a=f'select 1 {{% do run_query("{ENDLESS[venue]}") %}}'
    )
    command = start(shop, *arguments, "--debug").until(") endless")
    until_running(shop, venue)
    assert command.finish(signal.SIGINT) == 2 and "Interrupted" in command.output
    until_running(shop, venue, False)


@pytest.mark.parametrize("arguments", [("run",), ("docs", "generate")])
@pytest.mark.parametrize("moment", ["catalog.api.project", "dbt_project.yml", "a.sql"])
def test_ctrl_c_before_or_during_the_parse_exits_with_2(project, arguments, moment):
    project.models(a="select 1 as id")
    command = [sys.executable, "-c", INTERRUPTING_ITSELF, moment, *arguments, "--profiles-dir", "."]
    ended = subprocess.run(command, cwd=project.folder, capture_output=True, text=True, check=False)
    output = ended.stdout + ended.stderr
    assert (ended.returncode, "interrupted." in output.lower(), "Traceback" in output) == (2, True, False)
    assert not (project.folder / "target/manifest.json").exists()


def test_postgres_ends_the_query_of_a_killed_process_and_retry_runs_the_rest(request, tmp_path, start):
    with project_on("postgres", request, tmp_path) as shop:
        chain(shop, 1).build()
        command = start(chain(shop, 2, sql=ENDLESS["postgres"]), "run")
        until_running(shop, "postgres")
        command.finish(signal.SIGKILL)
        until_running(shop, "postgres", False)
        assert chain(shop, 2).statuses("retry") == {"slow": "success", "last": "success"}


def test_a_second_ctrl_c_ends_what_cannot_be_cancelled(project, start):
    code = "import time\ndef model(dbt, session):\n    print('asleep', flush=True)\n    time.sleep(3600)"
    command = start(project.write({"models/a.py": code}), "run").until("asleep")
    while command.process.poll() is None:
        command.process.send_signal(signal.SIGINT)
        time.sleep(0.1)
    assert command.finish() == -signal.SIGINT
    assert recorded(project) == {"a": "skipped"}


def test_fail_fast_cancels_the_others_and_runs_the_last_hooks(project):
    project.configure({"on-run-end": "create table ended as select 1"})
    project.models(slow=model(ENDLESS["duckdb"], materialized="table"), wrong="select missing")
    statuses = project.statuses("run", fail_fast=True)
    assert (statuses["slow"], statuses["wrong"], project.relations()) == ("skipped", "error", ["ended"])


@pytest.mark.parametrize("swaps", [True, False])
def test_an_interrupted_first_build_of_batches_is_started_again(project, monkeypatch, swaps):
    """Without transactions, as on a data lake, the gathered rows are copied into place."""
    monkeypatch.setattr(DuckDB, "has_transactions", swaps)
    config = {
        "incremental_strategy": "microbatch",
        "event_time": "day",
        "batch_size": "day",
        "begin": "2020-01-01",
    }
    sql = """
        {% if execute and model.batch.id == var('stop', '') %} {% do adapter.stop() %} {% endif %}
        select date '{{ model.batch.event_time_start.date() if execute }}' as day"""
    monkeypatch.setattr(DuckDB, "stop", available(lambda self: self.session.cancel()), raising=False)
    project.models(m=model(sql, materialized="incremental", **config))
    assert project.statuses("run", event_time_end=datetime(2020, 1, 6), vars={"stop": "20200102"}) == {
        "m": "skipped"
    }
    assert project.relations() == []
    project.build(event_time_end=datetime(2020, 1, 6))
    assert (project.rows("m", "day(day)"), project.relations()) == ([(day,) for day in range(1, 6)], ["m"])
