"""Order, failure, hooks and results."""

import os
import signal
import threading

import pytest

TESTED = {"models": [{"name": "a", "columns": [{"name": "id", "data_tests": ["unique"]}]}]}


def test_a_failure_skips_only_its_descendants(project):
    project.models(
        bad="select oops",
        child="from {{ ref('bad') }}",
        grandchild="from {{ ref('child') }}",
        fine="select 1",
    )
    assert project.statuses() == {
        "bad": "error",
        "child": "skipped",
        "grandchild": "skipped",
        "fine": "success",
    }
    assert project.statuses(select="bad grandchild") == {"bad": "error", "grandchild": "skipped"}


def test_independent_models_run_at_once(project):
    meeting = "import threading\nMEETING = threading.Barrier(3, timeout=30)"
    model = "import meeting_place\ndef model(dbt, session):\n    return session.sql(f'select {meeting_place.MEETING.wait()}')"
    project.use_targets(dev={"type": "duckdb", "threads": 3, "module_paths": ["lib"]})
    project.write({"lib/meeting_place.py": meeting, **{f"models/{name}.py": model for name in "abc"}}).build()


def test_in_a_build_a_failed_test_stops_what_is_downstream_and_a_warning_does_not(project):
    project.models(a="select 1 as id union all select 1", b="from {{ ref('a') }}").write(
        {"models/p.yml": TESTED}
    )
    assert project.statuses() == {"a": "success", "unique_a_id": "fail", "b": "skipped"}
    project.configure(data_tests={"+severity": "warn"})
    assert project.statuses() == {"a": "success", "unique_a_id": "warn", "b": "success"}
    assert project.statuses(warn_error=True)["b"] == "skipped"


def test_an_exposure_does_not_wait_for_tests(project):
    exposure = {"name": "board", "type": "dashboard", "owner": {"name": "BI"}, "depends_on": ["ref('a')"]}
    project.models(a="select 1 as id union all select 1")
    project.write({"models/p.yml": TESTED | {"exposures": [exposure]}})
    assert project.statuses() == {"a": "success", "unique_a_id": "fail", "board": "no-op"}


def test_a_test_of_two_models_blocks_only_what_is_below_both(project):
    project.models(
        a="select 1", b="from {{ ref('a') }}", of_a="from {{ ref('a') }}", of_b="from {{ ref('b') }}"
    )
    project.write({"tests/both.sql": "select 1 from {{ ref('a') }}, {{ ref('b') }}"})
    assert project.statuses() == {
        "a": "success",
        "b": "success",
        "of_a": "success",
        "both": "fail",
        "of_b": "skipped",
    }


def test_fail_fast(project):
    assert project.models(a="select oops", b="select 1").statuses(fail_fast=True, threads=1) == {
        "a": "error",
        "b": "skipped",
    }


def test_ephemeral_models_become_ctes_of_models_and_tests(project):
    project.configure(models={"+materialized": "ephemeral"}).write({"models/p.yml": TESTED})
    project.models(
        a="select 1 as id -- ends in a comment",
        b="with own as (select id + 1 as id from {{ ref('a') }}) select * from own",
        c="{{ config(materialized='view') }} /* with */ with recursive x as (from {{ ref('b') }}) from x, {{ ref('a') }}",
    )
    assert project.statuses() == {"c": "success", "unique_a_id": "pass"}
    assert project.rows("c") == [(2, 1)]


def test_hooks_run_in_order_with_this_and_results(project):
    summary = "{% for r in results %}insert into log values ('{{ r.node.name }} {{ r.status }} {{ schemas[0] }}');{% endfor %}"
    project.configure({"on-run-start": "create table log (line text)", "on-run-end": summary})
    hooks = """pre_hook=["insert into log values ('before')", "{{ '' }}"],
        post_hook=[after_commit("insert into log select 'after ' || count(*) from {{ this }}"), "insert into log values ('in')"]"""
    project.models(a=f"{{{{ config({hooks}) }}}} select 1").build()
    assert project.sql("select * from log") == [("before",), ("in",), ("after 1",), ("a success main",)]


def test_a_hook_may_manage_the_transaction_itself(project):
    project.models(
        a="{{ config(post_hook=['commit', 'commit', 'begin; create table t (x int); commit;']) }} select 1"
    ).build()
    assert project.rows("t") == []


def test_a_table_that_a_hook_made_is_found(project):
    project.models(a="{{ config(post_hook='create table t (x int)') }} select 1")
    project.models(
        b="select '{{ adapter.get_relation(this.database, this.schema, 't').type }}' from {{ ref('a') }}"
    ).build()
    assert project.rows("b") == [("table",)]


def test_sql_header_and_query_comments(project):
    project.configure({"query-comment": {"comment": "for {{ node.name }} */ oops", "append": True}})
    project.models(
        a="{% call set_sql_header(config) %}set variable v = 5;{% endcall %}{{ config(materialized='table') }} select getvariable('v')"
    ).build()
    assert project.rows("a") == [(5,)]
    assert ")\n/* for a * / oops */" in project.said("debug")


def test_empty_reads_no_rows(project):
    project.models(a="select 1 as x", b="select t.x from {{ ref('a') }} as t").build(empty=True)
    assert project.rows("b") == []


def test_retry_repeats_what_failed_with_the_same_flags(project):
    project.models(a="select 1", b="select {{ var('x') }} from missing", c="from {{ ref('b') }}").api.run(
        vars={"x": 4}
    )
    project.sql("create table missing as select 1")
    assert project.statuses("retry") == {"b": "success", "c": "success"}
    assert project.rows("c") == [(4,)]
    assert project.statuses("retry") == {}


def test_retry_does_not_say_that_a_failed_command_succeeded(project):
    freshness = {"loaded_at_field": "at", "freshness": {"error_after": {"count": 1, "period": "hour"}}}
    source = {"name": "raw", "tables": [{"name": "missing", "config": freshness}]}
    project.write({"models/raw.yml": {"sources": [source]}}).models(a="select 1").build()
    assert project.cli("source", "freshness").exit_code == 1
    retried = project.cli("retry")
    assert retried.exit_code == 0
    assert "run_results.json is from `build`" in retried.output and "succeeded" not in retried.output


def test_ctrl_c_cancels_the_query_and_reports_what_finished(project):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored

    def interrupt(event):
        if "endless" in event.message and "range(" in event.message:
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()

    project.models(
        a="select 1 as x",
        endless="{{ config(materialized='table') }} select sum(x * range) from {{ ref('a') }}, range(20000000000)",
    )
    run = type(project.api)(project.folder, project.folder, on_event=interrupt).build()
    assert not run.success
    assert {r["unique_id"]: r["status"] for r in project.artifact("run_results.json")["results"]}[
        "model.shop.a"
    ] == "success"


@pytest.fixture
def with_production(project):
    output = {"type": "duckdb", "path": "db.duckdb"}
    project.use_targets(dev=output | {"schema": "dev"}, prod=output | {"schema": "prod"})
    project.models(a="select '{{ target.name }}' as x", b="from {{ ref('a') }}").build(
        target="prod", target_path="prod"
    )
    return project


def test_defer(with_production):
    project = with_production
    project.build(select="b", state="prod", defer=True)
    assert project.rows("b") == [("prod",)]
    project.build(select="a")
    project.build(select="b", state="prod", defer=True)
    assert project.rows("b") == [("dev",)]
    project.build(select="b", state="prod", defer=True, favor_state=True)
    assert project.rows("b") == [("prod",)]


def test_clone_never_replaces_the_original(with_production):
    project = with_production
    assert project.api.clone(state="prod").success
    assert project.api.clone(state="prod", target="prod", full_refresh=True).success
    assert project.rows("b") == [("prod",)]


def test_a_long_chain_of_ephemeral_models(project):
    head = "{{ config(materialized='ephemeral') }} "
    chain = {f"e{n}": head + f"select x + 1 as x from {{{{ ref('e{n - 1}') }}}}" for n in range(1, 120)}
    project.models(e0=head + "select 0 as x", last="select x from {{ ref('e119') }}", **chain).build()
    assert project.rows("last") == [(119,)]


def test_a_snapshots_own_columns_may_have_quoted_names(project):
    names = {"dbt_valid_from": '"from"', "dbt_valid_to": '"to"'}
    config = {
        "unique_key": "id",
        "strategy": "check",
        "check_cols": "all",
        "snapshot_meta_column_names": names,
    }
    for value in "ab":
        sql = f"{{{{ config(**{config!r}) }}}} select 1 as id, '{value}' as v"
        project.write({"snapshots/h.sql": f"{{% snapshot h %}}{sql}{{% endsnapshot %}}"}).build()
    assert project.rows("h", 'v, "to" is null') == [("a", False), ("b", True)]
