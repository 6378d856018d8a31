"""The DuckDB warehouse."""

import csv
import re
import tempfile
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from string import Template
from typing import Any

from catalog.artifacts.nodes import Source, Tabular
from catalog.errors import CatalogError, WarehouseError
from catalog.events import Event
from catalog.redaction import scrub
from catalog.warehouses.base import Warehouse
from catalog.warehouses.column import Column
from catalog.warehouses.described import Description
from catalog.warehouses.duckdb import introspection
from catalog.warehouses.duckdb.dialect import DuckDBColumn, DuckDBExpressions, DuckDBStatements
from catalog.warehouses.duckdb.profile import DuckDBCredentials, database_name, literal
from catalog.warehouses.relation import Relation
from catalog.warehouses.results import Result
from catalog.warehouses.seeds import Seed
from catalog.warehouses.session import Unreachable
from catalog.warehouses.statements import Config

# `:memory:`, `md:name` and URLs; a single letter is a Windows drive.
_NOT_A_FILE = re.compile(r":memory:|\w\w+:")
_LOCKED = re.compile(r'(?s)set lock on file "(.*?)"|open file "(.*?)".*already open')  # the second on Windows
_HOLDER = re.compile(r"[^/\\\s]+ \(PID \d+\)")
LOCK_PATIENCE_SECONDS = 15


class DuckDB(Warehouse):
    dispatch_prefixes = ("duckdb",)
    credentials_class = DuckDBCredentials
    column_class = DuckDBColumn
    expressions_class = DuckDBExpressions
    statements_class = DuckDBStatements
    secret_keys = {"secrets", "settings", "config_options", "attach", "remote", "plugins", "filesystems"}
    profile_questions = {"path": "dev.duckdb"}
    in_process = True
    ignores_case = True
    max_name_length = 65_535
    renames_indexed_tables = False
    has_grants = False
    subqueries_need_alias = False
    binding = "?"
    unsupported_configs = {
        "merge_clauses", "merge_update_condition", "merge_insert_condition", "merge_update_set_expressions",
        "merge_on_using_columns", "merge_returning_columns",
    }  # fmt: skip

    credentials: DuckDBCredentials
    _database: Any = None
    _locked_since: float | None = None

    # Connecting

    def connect(self) -> Any:
        self._database = self._database or self._open_when_free()
        cursor = self._database.cursor()
        # Files that SQL names are looked for in the project too, wherever the command was started.
        settings = {"file_search_path": str(self.project_dir)} | self.credentials.settings
        settings.pop("motherduck_token", None)  # which can't be set once it has been used
        for name, value in settings.items():
            cursor.execute(f"set {name} = {literal(value)}")
        cursor.execute(f"use {self.quote(database_name(self.credentials.path))}")
        return cursor

    def _open_database(self) -> Any:
        import duckdb

        profile = self.credentials
        profile.refuse_unsupported()
        path, reading = self._located(profile.path), self.access == "read"
        if reading and self._is_missing(path):
            self.report(Event(f"{profile.path} doesn't exist yet: nothing has been built.", "warn"))
            database = duckdb.connect(config=profile.startup_config())
            database.execute(f"attach if not exists ':memory:' as {self.quote(database_name(path))}")
        else:
            database = duckdb.connect(path, reading and path != ":memory:", profile.startup_config())
        for statement in (*profile.extension_statements(), *profile.secret_statements()):
            database.execute(statement)
        for attachment in profile.attach:
            location = self._located(attachment.path)
            if reading and self._is_missing(location) and attachment.type is None:
                location = ":memory:"
            database.execute(attachment.statement(location, read_only=reading and location != ":memory:"))
        return database

    def _open_when_free(self) -> Any:
        """One process may have a file open for writing, or several for reading."""
        attempts = self.credentials.retries.connect_attempts
        patience = max(LOCK_PATIENCE_SECONDS, 2**attempts - 2)  # as long as dbt-duckdb's pauses add up to
        while True:
            try:
                return self._open_database()
            except self.driver_errors() as error:
                if "with a different configuration" in str(error):
                    raise Unreachable(
                        "this program has the database open already: close that connection first"
                    ) from None
                if not (locked := _LOCKED.search(str(error))):
                    raise
                program = next(iter(_HOLDER.findall(str(error))), "another program")
            holder = f"{Path(locked[1] or locked[2]).name} is open in {program}"
            if self._locked_since is None:
                self._locked_since = time.monotonic()
                self.report(Event(f"{holder}. Waiting up to {patience} seconds for it to be closed.", "warn"))
            if self.cancelled or time.monotonic() > self._locked_since + patience:
                raise Unreachable(
                    f"{holder}. DuckDB lets no other process in meanwhile: close it there, and run again."
                )
            time.sleep(0.1)

    def files(self) -> list[Path]:
        attached = (each.path for each in self.credentials.attach if not (each.read_only or each.type))
        located = map(self._located, (self.credentials.path, *attached))
        return [Path(path).resolve() for path in located if Path(path).is_absolute()]

    def _located(self, path: str) -> str:
        """A relative path is under the project, unless the working directory, where dbt looks, has the file."""
        file = Path(path).expanduser()
        if _NOT_A_FILE.match(path) or "=" in path:
            return path
        return str(file.absolute() if file.exists() else self.project_dir / file)

    @staticmethod
    def _is_missing(path: str) -> bool:
        return not _NOT_A_FILE.match(path) and not Path(path).exists()

    def close(self) -> None:
        super().close()
        if self._database:
            self._database.close()
            self._database = self._locked_since = None

    def driver_errors(self) -> tuple[type[Exception], ...]:
        import duckdb

        return (duckdb.Error,)

    def interrupt(self, handle: Any) -> None:
        handle.interrupt()

    def secrets(self) -> list[str]:
        return [*super().secrets(), *self.credentials.secret_values()]

    def public_settings(self) -> dict[str, Any]:
        path = self.credentials.path
        return super().public_settings() | {
            "path": scrub(path, self.secrets()) if _NOT_A_FILE.match(path) else path
        }

    def send(self, handle: Any, sql: str, bindings: Sequence[Any] | None, limit: int | None) -> Result:
        if threading.current_thread() is not threading.main_thread():
            return _execute(handle, sql, bindings, limit)
        with ThreadPoolExecutor(1) as aside:  # or Ctrl+C might not be noticed until the query had ended
            running = aside.submit(_execute, handle, sql, bindings, limit)
            try:
                return running.result()
            finally:
                while not running.done():
                    handle.interrupt()
                    wait([running], timeout=0.1)

    # Looking around

    def relation_for(self, node: Tabular) -> Relation:
        relation = super().relation_for(node)
        if not isinstance(node, Source):
            return relation
        settings = node.source_meta | node.meta | node.config
        if "plugin" in settings:
            raise CatalogError("Catalog doesn't support dbt-duckdb's source plugins", node.original_file_path)
        if not (template := settings.get("external_location")):
            return relation
        names = settings | relation.path | {"name": node.name}
        match settings.get("formatter"):
            case "oldstyle":
                location = template % names
            case "template":
                location = Template(template).substitute(names)
            case _:
                location = template.format_map(names)
        is_sql = "(" in location or location.startswith("'")
        return relation.incorporate(stand_in=location if is_sql else literal(location))

    def list_schemas(self, database: str | None) -> list[str]:
        name = literal((database or self.credentials.database or "").strip('"').lower())
        sql = f"select schema_name from duckdb_schemas() where lower(database_name) = {name}"
        return [schema for (schema,) in self.query(sql).rows]

    def list_relations_without_caching(self, schema_relation: Relation) -> list[Relation]:
        database = schema_relation.database or self.credentials.database
        where = introspection.within(database, [schema_relation.schema or ""])
        sql = f"""
            select database_name, schema_name, table_name, 'table' from duckdb_tables() where {where}
            union all
            select database_name, schema_name, view_name, 'view' from duckdb_views() where not internal and {where}"""
        return [self.relation_class.create(*row) for row in self.query(sql).rows]

    def describe_schemas(
        self, database: str | None, schemas: Sequence[str], *, definitions: bool = False, threads: int = 1
    ) -> Description:
        database = database or self.credentials.database
        return Description(introspection.describe_schemas(self, database, schemas, definitions))

    def set_aside(self, existing: Relation) -> None:
        self.drop_relation(existing)  # views bind by name, and a rollback brings it back

    def get_columns_in_relation(self, relation: Relation) -> list[Column]:
        named = relation.render() if isinstance(relation, Relation) else relation
        try:
            return self.get_column_schema_from_query(f"select * from {named}")
        except WarehouseError as error:
            if error.message.startswith("Catalog Error"):  # it doesn't exist, which aborts no transaction
                return []
            raise

    def get_column_schema_from_query(self, sql: str) -> list[Column]:
        return [self.column_class(name, kind) for name, kind, *_ in self.query(f"describe (\n{sql}\n)").rows]

    # Loading data

    def load_seed(self, relation: Relation, columns: Sequence[str], seed: Seed) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "seed.csv")
            with path.open("w", encoding="utf-8", newline="") as file:
                rows = zip(*(column.values for column in seed.columns), strict=True)
                csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)
            options = r"header false, auto_detect false, new_line '\r\n', max_line_size 100000000"
            self.query(f"copy {relation} ({', '.join(columns)}) from {literal(str(path))} ({options})")

    def read_frame(self, name: str) -> Any:
        return self.connection.handle.sql(f"select * from {name}")

    def load_frame(self, relation: Relation, frame: Any, config: Config, *, temporary: bool) -> None:
        handle = self.connection.handle
        with self.translating_errors():
            try:
                handle.register("model_frame", frame)
            except self.driver_errors():
                if not hasattr(frame, "to_arrow_table"):
                    raise
                handle.register("model_frame", frame.to_arrow_table())  # a relation of another connection
            self.query(
                self.statements.create_table_as(relation, "from model_frame", config, temporary=temporary)
            )
            handle.unregister("model_frame")


def _execute(handle: Any, sql: str, bindings: Sequence[Any] | None, limit: int | None) -> Result:
    if handle.execute(sql, bindings) is None or handle.description is None:  # only comments
        return Result()
    rows = handle.fetchall() if limit is None else handle.fetchmany(limit)
    return Result(columns=[column[0] for column in handle.description], rows=rows)
