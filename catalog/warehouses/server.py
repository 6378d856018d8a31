"""What warehouses that are reached through a DB-API driver share."""

import importlib
import re
import time
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import cached_property
from typing import Any, ClassVar

from catalog.errors import CatalogError, WarehouseError
from catalog.redaction import scrub
from catalog.warehouses import system_views
from catalog.warehouses.base import Warehouse
from catalog.warehouses.column import Column
from catalog.warehouses.described import Description
from catalog.warehouses.relation import Relation
from catalog.warehouses.results import Response, Result
from catalog.warehouses.session import Unreachable, first_line
from catalog.warehouses.sql_text import Lexer, query_of
from catalog.warehouses.statements import Config
from catalog.warehouses.system_views import Part, Query, Row, Scope

_KINDS = {"VIEW": "view", "MATERIALIZED VIEW": "materialized_view", "DYNAMIC TABLE": "dynamic_table"}


class ServerWarehouse(Warehouse):
    driver_module: ClassVar[str]
    # Patterns in the driver's message that another attempt won't cure, each with its fix.
    refusals: ClassVar[dict[str, str]] = {}
    # For a driver that takes one statement at a time.
    lexer: ClassVar[Lexer | None] = None
    schemas_query: ClassVar[str]

    # Kept, since each further attempt with a wrong password brings a locked account nearer.
    _refused: Unreachable | None = None

    @abstractmethod
    def open(self) -> Any:
        """One attempt at a connection in autocommit mode, with the session set up."""

    @abstractmethod
    def catalog_queries(self, scope: Scope) -> list[Query]: ...

    # Connecting

    @cached_property
    def driver(self) -> Any:
        try:
            return importlib.import_module(self.driver_module)
        except ImportError:
            raise Unreachable(
                f"the {self.type()} driver isn't installed: pip install 'catalog-portal[{self.type()}]'"
            ) from None

    def driver_errors(self) -> tuple[type[Exception], ...]:
        return (self.driver.Error, OSError)

    def connect(self) -> Any:
        attempt = 0
        while not self._refused:
            try:
                return self.open()
            except self.driver_errors() as error:
                cause = scrub(self.cause(error), self.secrets())
            failure = f"can't connect to {self.type()}: {cause}."
            if fix := next((fix for sign, fix in self.refusals.items() if re.search(sign, cause)), None):
                self._refused = Unreachable(f"{failure} {fix}")
            elif attempt >= getattr(self.credentials, "retries", 0):
                raise Unreachable(f"{failure} Check the profile's host and port, and that the server is up.")
            else:
                time.sleep(attempt**2)
                attempt += 1
        raise Unreachable(self._refused.message)

    def cause(self, error: Exception) -> str:
        return first_line(self.explain(error))

    # Running statements

    def split(self, sql: str) -> list[str]:
        parts, lexer = super().split(sql), self.lexer
        return [statement for part in parts for statement in lexer.statements(part)] if lexer else parts

    def send(self, handle: Any, sql: str, bindings: Sequence[Any] | None, limit: int | None) -> Result:
        with closing(handle.cursor()) as cursor:
            cursor.execute(sql, bindings)
            return self.fetched(cursor, limit)

    def fetched(self, cursor: Any, limit: int | None) -> Result:
        response = Response(rows_affected=cursor.rowcount if cursor.rowcount >= 0 else None)
        if not (columns := cursor.description):
            return Result(response)
        rows = cursor.fetchall() if limit is None else cursor.fetchmany(limit)
        return Result(response, [column[0] for column in columns], list(map(tuple, rows)), list(columns))

    # Looking around

    def scope(self, database: str | None, schemas: Sequence[str], name: str | None = None) -> Scope:
        text, own = self.statements.text, (self.credentials.database or "").lower()
        elsewhere = self.has_databases and database and database.strip('"').lower() != own
        other = text(database) if elsewhere else None
        return Scope(list(map(text, schemas)), name and text(name), other, database, schemas)

    def read(self, part: Part, relation: Relation) -> list[Row]:
        """One part of the catalog, for a relation or, if it has no identifier, its whole schema."""
        database, schema, name = self.key(relation)
        scope = self.scope(database, [schema] if schema else [], name or None)
        rows: list[Row] = []
        for query in self.catalog_queries(scope):
            if query.part == part and not (name and rows):
                # A failure inside a transaction can't be passed over.
                with suppress(*[WarehouseError] * (bool(query.optional) and not self.transactional_ddl)):
                    rows += query.rows(self)
        return rows

    def list_schemas(self, database: str | None) -> list[str]:
        return [schema for (schema,) in self.query(self.schemas_query).rows]

    def list_relations_without_caching(self, schema_relation: Relation) -> list[Relation]:
        kinds = {(schema, name): kind for schema, name, kind, *_ in self.read("tables", schema_relation)}
        database = self.key(schema_relation)[0] or self.credentials.database
        return [self.stored(database, *names, _KINDS.get(kind, "table")) for names, kind in kinds.items()]

    def get_columns_in_relation(self, relation: Relation) -> list[Column]:
        if not isinstance(relation, Relation):
            raise CatalogError(
                f"get_columns_in_relation needs a relation, such as ref() gives, not {relation!r}"
            )
        if not relation.schema and not self.has_temporary_tables:
            relation = relation.replace_path(schema=self.credentials.schema)
        return [self.column_class.from_description(*row[2:4]) for row in self.read("columns", relation)]

    def describe_schemas(
        self, database: str | None, schemas: Sequence[str], *, definitions: bool = False, threads: int = 1
    ) -> Description:
        queries = self.catalog_queries(self.scope(database, schemas))
        wanted = [query for query in queries if definitions or query.part != "definitions"]
        return system_views.describe(self, database or self.credentials.database, wanted, threads)

    def has_materialized_views(self) -> bool:
        return True

    def materialized_view_changes(self, existing: Relation, sql: str, config: Config) -> list[str]:
        """For warehouses that keep a query as it was written."""
        assert self.lexer
        wanted = " ".join(self.lexer.words("\n".join(self.split(sql))))
        kept = [query_of(text) for _, _, text in self.read("definitions", existing) if text]
        return ["query" for text in kept if " ".join(self.lexer.words(text)) not in (wanted, f"( {wanted} )")]
