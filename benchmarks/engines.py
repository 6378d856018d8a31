"""Times `run` and `docs generate` on a local Spark or Trino beside dbt's adapter, and prints a table.

    tests/suites/run spark --collect-only -q    # makes the environment
    SUITE_HOME=$PWD/.suites .suites/spark/bin/python -m benchmarks.engines spark [--dbt PATH] [--models 20 200]

Both tools use one server, Spark through Thrift, after a run that warms it. Half the models are tables and half are
views. Each figure is one whole process. dbt is installed into a temporary folder unless given.
"""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.commands import CATALOG, timed
from benchmarks.peers import installed_dbt, show
from tests.sandbox import Sandbox, model

ADAPTERS = {"spark": "dbt-spark[PyHive]", "trino": "dbt-trino"}
COLUMNS = ", ".join(f"{number} as c{number}" for number in range(20))


@contextmanager
def server(engine: str) -> Iterator[dict[str, object]]:
    if engine == "spark":
        from tests.suites.spark.venue import server

        with server() as ports:
            yield {
                "type": "spark",
                "method": "thrift",
                "host": "127.0.0.1",
                "port": ports["thrift"],
                "user": "me",
            }
    else:
        from tests.suites.trino.venue import trino

        with trino() as (output, _):
            yield output


def project_of(size: int, folder: Path, output: dict[str, object]) -> Sandbox:
    project = Sandbox(folder, output | {"schema": folder.name, "threads": 4})
    for number in range(size // 2):
        table, view = (
            model(f"select {COLUMNS}", materialized="table"),
            f"select * from {{{{ ref('t{number}') }}}}",
        )
        project.models(**{f"t{number}": table, f"v{number}": view})
    return project


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("engine", choices=ADAPTERS)
    parser.add_argument("--dbt", help="a dbt that has the engine's adapter")
    parser.add_argument("--models", type=int, nargs="+", default=[20, 200])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work, server(options.engine) as output:
        dbt = options.dbt or installed_dbt(Path(work, "dbt"), ADAPTERS[options.engine])
        print("| | Catalog | dbt | Times faster |\n|---|---|---|---|")
        for size in options.models:
            folder = project_of(size, Path(work, f"shop{size}"), output).folder
            timed([CATALOG, "docs", "generate", "--build", "--target-path", "warming"], folder)
            for command in (["run"], ["docs", "generate"]):
                ours = timed([CATALOG, *command], folder).seconds
                theirs = timed([dbt, *command, "--target-path", f"dbt_{command[0]}"], folder).seconds
                show(f"`{' '.join(command)}`, {size} models", ours, theirs)


if __name__ == "__main__":
    main()
