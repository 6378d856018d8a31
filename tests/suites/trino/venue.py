"""A real Trino server, with an Iceberg catalog for the conformance suite and Hive catalogs beside it."""

from contextlib import contextmanager

from tests.suites.trino import logins, server
from tests.warehouses import servers

LIMITS = {}
FIRST_WEEKDAY = "Monday"

_HIVE = {
    "connector.name": "hive",
    "hive.metastore": "file",
    "hive.metastore.catalog.dir": "file://{folder}/hive",
}
CATALOGS = {
    "iceberg": {
        "connector.name": "iceberg",
        "iceberg.catalog.type": "TESTING_FILE_METASTORE",
        "hive.metastore.catalog.dir": "file://{folder}/iceberg",
    },
    "hive": _HIVE | {"hive.security": "allow-all", "hive.non-managed-table-writes-enabled": "true"},
    "guarded": _HIVE
    | {"hive.security": "sql-standard", "hive.metastore.catalog.dir": "file://{folder}/guarded"},
}
GUARDED = {"database": "guarded", "roles": {"guarded": "admin"}}


@contextmanager
def trino():
    """A profile's output, and the keys that each way to log in adds to it."""
    with logins.offered() as (settings, files, methods), server.running(CATALOGS, settings, files) as port:
        yield (
            {"type": "trino", "host": "127.0.0.1", "port": port, "user": "admin", "database": "iceberg"},
            methods,
        )


@contextmanager
def output(request):
    # Of these catalogs only one has grants.
    yield servers.shared(request.config, trino)[0] | (GUARDED if "grants" in request.node.name else {})


@contextmanager
def readers(project, count):
    yield [f"reader-{number}" for number in range(count)]  # a user needn't be created
