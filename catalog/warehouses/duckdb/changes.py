"""Replacing relations and changing tables on DuckDB."""

import csv
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from catalog.errors import WarehouseError
from catalog.warehouses.core.ddl import Ddl
from catalog.warehouses.core.relation import Relation
from catalog.warehouses.core.seeds import Seed
from catalog.warehouses.core.statements import Config
from catalog.warehouses.core.tables import Tables
from catalog.warehouses.duckdb.profile import literal

# The rest of this error is about the file that we wrote, and how to have DuckDB read it otherwise.
_REFUSED_ROW = re.compile(r"(?s)CSV Error on Line: (\d+)\n.*?\n(Error when converting column .*?)\n+Column ")


class DuckDBDdl(Ddl):
    def set_aside(self, existing: Relation) -> None:
        self.drop_relation(existing)  # views bind by name, and a rollback brings it back


class DuckDBTables(Tables):
    def load_seed(self, relation: Relation, columns: Sequence[str], seed: Seed) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "seed.csv")
            with path.open("w", encoding="utf-8", newline="") as file:
                rows = zip(*(column.values for column in seed.columns), strict=True)
                csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
            options = r"header false, auto_detect false, new_line '\r\n', max_line_size 100000000"
            copy = f"copy {relation} ({', '.join(columns)}) from {literal(str(path))} ({options})"
            try:
                self.session.query(copy)
            except WarehouseError as error:
                if refused := _REFUSED_ROW.search(error.message):
                    error.message, error.line = refused[2], seed.line_of(int(refused[1]))
                raise

    def load_frame(self, relation: Relation, frame: Any, config: Config, *, temporary: bool) -> None:
        handle = self.session.connection.handle
        with self.session.translating_errors():
            try:
                handle.register("model_frame", frame)
            except self.session.driver_errors():
                if not hasattr(frame, "to_arrow_table"):
                    raise
                handle.register("model_frame", frame.to_arrow_table())  # a relation of another connection
            rows = "from model_frame"
            self.session.query(self.statements.create_table_as(relation, rows, config, temporary=temporary))
            handle.unregister("model_frame")
