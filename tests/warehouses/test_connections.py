"""Each way of failing to reach a warehouse gives one line, with its cause and its fix and no secret."""

import sys
import threading
import time

import pytest

from catalog.errors import CatalogError
from catalog.warehouses import warehouse_class
from tests.sandbox import model
from tests.warehouses.servers import free_port

WRONG = "n0t-the-password"


def only_error(project, *command):
    result = project.cli(*command)
    assert result.exit_code == (1 if command == ("debug",) else 2)
    assert WRONG not in result.output
    return result.output.strip().splitlines()[-1]


@pytest.mark.parametrize("command", [("debug",), ("run",), ("docs", "generate")])
@pytest.mark.parametrize("venue", ["postgres", "oceanbase", "oracle"])
def test_a_wrong_password(request, venue, command):
    project = request.getfixturevalue(venue).models(a="select 1")
    output = {key: value for key, value in project.output.items() if key != "pass"}
    project.use_targets(dev=output | {"password": WRONG})
    line = only_error(project, *command)
    assert "can't connect" in line and "password" in line.partition("Check the profile's")[2]


def test_a_wrong_password_is_tried_only_once(oracle):
    import oracledb

    oracle.models(**dict.fromkeys("abc", "{{ run_query('select 1 from dual') }}"))
    before = oracledb.connect.calls
    only_error(oracle.use_targets(dev=oracle.output | {"pass": WRONG}), "docs", "generate")
    assert oracledb.connect.calls == before + 1


OUTPUT = {"host": "127.0.0.1", "user": "u", "password": WRONG, "dbname": "d", "schema": "s", "retries": 0}
TYPES = ["postgres", "redshift", "oracle", "oceanbase_mysql"]


@pytest.mark.parametrize("kind", TYPES)
def test_a_missing_driver(project, monkeypatch, kind):
    monkeypatch.setitem(sys.modules, warehouse_class(kind).session_class.driver_module, None)
    project.use_targets(dev=OUTPUT | {"type": kind, "port": free_port()}).models(a="select 1")
    assert project.cli("parse").exit_code == 0
    assert f"in Catalog's clone, run `uv tool install '.[{kind}]'`" in only_error(project, "run")


@pytest.mark.parametrize("kind", TYPES)
def test_no_server_through_the_real_driver(project, kind):
    pytest.importorskip(
        warehouse_class(kind).session_class.driver_module, reason=f"pip install -e '.[{kind}]'"
    )
    project.use_targets(dev=OUTPUT | {"type": kind, "port": free_port(), "service": "s", "retry_count": 0})
    line = only_error(project, "debug")
    assert "refused" in line.lower() and line.endswith("that the server is up.")


@pytest.mark.parametrize(
    ("venue", "hook"),
    [
        ("postgres", "select pg_terminate_backend(pg_backend_pid())"),
        ("redshift", "select pg_terminate_backend(pg_backend_pid())"),
        (
            "oceanbase",
            "kill {{ run_query('select connection_id()')[0][0] if execute }}; select sleep(1); select 1",
        ),
    ],
)
def test_a_lost_connection_fails_one_node_and_keeps_its_table(request, venue, hook):
    project = request.getfixturevalue(venue)
    project.models(a=model("select 1 as x", materialized="table"), b="select 2 as x").build()
    project.models(a=model("select 2 as x", materialized="table", post_hook=hook))
    message = project.failure(threads=1)
    assert "\n" not in message and "the connection was lost" in message and "catalog retry" in message
    assert project.rows("a") == [(1,)]


@pytest.mark.parametrize(
    ("venue", "sleep"), [("postgres", "pg_sleep"), ("redshift", "pg_sleep"), ("oceanbase", "sleep")]
)
def test_a_running_statement_can_be_cancelled(request, venue, sleep):
    warehouse, errors = request.getfixturevalue(venue).warehouse(), []

    def wait():
        try:
            if warehouse.session.query(f"select {sleep}(60)").rows == [(1,)]:  # OceanBase's way of saying so
                errors.append("interrupted")
        except CatalogError as error:
            errors.append(str(error))

    with warehouse.session.opened("read"):
        thread = threading.Thread(target=wait)
        thread.start()
        while thread.is_alive():
            time.sleep(0.05)
            warehouse.session.cancel()
    assert "cancel" in errors[0] or "interrupted" in errors[0]
