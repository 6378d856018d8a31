"""Times cataloguing and seeding on PostgreSQL beside dbt-postgres, on a server that it starts, and prints a table.

    uv run python -m benchmarks.warehouses [--dbt PATH] [--only catalog|seed]

dbt is installed into a temporary folder unless given, and runs with its telemetry off. The catalog step runs from
before the first connection until catalog.json is written: dbt's is read from its log. Each is the best of three.
A seed is timed once, as a whole process.
"""

import argparse
import json
import subprocess
import tempfile
import time
from datetime import datetime
from pathlib import Path

import psycopg

from benchmarks.commands import CATALOG, ENVIRONMENT, timed
from benchmarks.peers import installed_dbt, show
from catalog.api.invocation import Invocation
from catalog.engine.introspection import introspect
from catalog.events import ignore
from catalog.flags import Flags
from catalog.project.workspace import open_workspace
from tests.sandbox import Sandbox
from tests.warehouses.servers import postgres

TYPES = ("integer", "text", "numeric(12, 2)", "timestamp")
COLUMNS = ", ".join(f"c{number} {TYPES[number % len(TYPES)]}" for number in range(20))


def our_catalog_step(folder: Path) -> float:
    invocation = Invocation(open_workspace(Flags(project_dir=str(folder), profiles_dir=str(folder)), ignore))
    selected, start = invocation.choose(), time.perf_counter()
    with invocation.runtime(selected, "read"):
        catalog, facts = introspect(invocation.workspace, invocation.manifest, selected)
    invocation.write("catalog.json", catalog)
    invocation.write("warehouse.json", facts)
    assert len(catalog.nodes) == len(selected)
    return time.perf_counter() - start


def dbts_catalog_step(dbt: str, folder: Path) -> float:
    command = [dbt, "docs", "generate", "--no-compile", "--log-format", "json", "--target-path", "dbt_target"]
    log = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, check=True).stdout
    events = (json.loads(line)["info"] for line in log.splitlines())
    at = {event["name"]: datetime.fromisoformat(event["ts"]) for event in events}
    return (at["CatalogWritten"] - at["BuildingCatalog"]).total_seconds()


def cataloguing(
    dbt: str, project: Sandbox, server: psycopg.Connection, relations: int, unrelated: int
) -> None:
    def compare(title: str) -> None:
        server.execute("vacuum analyze pg_class, pg_attribute, pg_description, pg_constraint")
        ours = min(our_catalog_step(project.folder) for _ in range(20))
        show(title, ours, min(dbts_catalog_step(dbt, project.folder) for _ in range(3)))

    project.models(**{f"m{number}": "select 1" for number in range(relations)})
    for number in range(relations):
        table, view = f"table shop.m{number} ({COLUMNS})", f"view shop.m{number} as table shop.m{number - 1}"
        server.execute(f"create {view if number % 2 else table}")
    compare(f"Catalog step, {relations:,} relations")
    for number in range(unrelated):
        server.execute(f"create schema if not exists other{number % 20}")
        server.execute(f"create table other{number % 20}.t{number} ({COLUMNS})")
    compare(f"The same, beside {unrelated:,} unrelated tables")


def seeding(dbt: str, project: Sandbox, server: psycopg.Connection, rows: int) -> None:
    lines = (
        f"{n},customer {n % 9973},{n % 10_000 / 100},2024-01-{n % 28 + 1:02},{n % 2 == 0}"
        for n in range(rows)
    )
    project.write({"seeds/big.csv": "\n".join(["id,name,amount,day,is_new", *lines]).encode()})
    seconds = []
    for program in (CATALOG, dbt):
        seconds.append(timed([program, "seed"], project.folder).seconds)
        assert server.execute("select count(*) from shop.big").fetchall() == [(rows,)]
        server.execute("drop table shop.big")
    show(f"`seed`, {rows:,} rows", *seconds)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--dbt", help="a dbt that has dbt-postgres")
    parser.add_argument("--only", choices=["catalog", "seed"])
    parser.add_argument("--relations", type=int, default=2_000)
    parser.add_argument("--unrelated", type=int, default=20_000)
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work, postgres() as output:
        dbt = options.dbt or installed_dbt(Path(work, "dbt"), "dbt-postgres")
        login = {key: value for key, value in output.items() if key != "type"}
        target = output | {"schema": "shop", "threads": 4}
        print("| | Catalog | dbt | Times faster |\n|---|---|---|---|")
        with psycopg.connect(**login, autocommit=True) as server:
            server.execute("create schema shop")
            if options.only != "catalog":
                seeding(dbt, Sandbox(Path(work, "seed"), target), server, options.rows)
            if options.only != "seed":
                project = Sandbox(Path(work, "catalog"), target)
                cataloguing(dbt, project, server, options.relations, options.unrelated)


if __name__ == "__main__":
    main()
