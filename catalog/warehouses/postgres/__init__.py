"""PostgreSQL, through psycopg 3."""

import re
from collections.abc import Sequence

from catalog.errors import WarehouseError
from catalog.warehouses.core.relation import Relation
from catalog.warehouses.core.seeds import Seed
from catalog.warehouses.core.tables import Tables
from catalog.warehouses.core.warehouse import Warehouse
from catalog.warehouses.postgres.ddl import PostgresDdl
from catalog.warehouses.postgres.dialect import PostgresExpressions, PostgresStatements
from catalog.warehouses.postgres.inspector import PostgresInspector
from catalog.warehouses.postgres.session import PostgresCredentials, PostgresSession

_REFUSED_ROW = re.compile(r"\bCOPY [^\n,]+, line (\d+)")  # it counts the rows sent, not the file's lines


class PostgresTables(Tables):
    def load_seed(self, relation: Relation, columns: Sequence[str], seed: Seed) -> None:
        handle, sql = self.session.connection.handle, f"copy {relation} ({', '.join(columns)}) from stdin"
        try:
            with self.session.translating_errors(), handle.cursor() as cursor, cursor.copy(sql) as copy:
                for row in zip(*(column.values for column in seed.columns), strict=True):
                    copy.write_row(row)
        except WarehouseError as error:
            if refused := _REFUSED_ROW.search(error.message):
                error.message = error.message.replace(refused[0], "this row", 1)
                error.line = seed.line_of(int(refused[1]))
            raise


class Postgres(Warehouse):
    session_class = PostgresSession
    inspector_class = PostgresInspector
    ddl_class = PostgresDdl
    tables_class = PostgresTables
    dispatch_prefixes = ("postgres",)
    credentials_class = PostgresCredentials
    expressions_class = PostgresExpressions
    statements_class = PostgresStatements
    profile_questions = {
        "host": "localhost", "port": 5432, "user": None, "password": None, "dbname": None, "schema": "analytics",
    }  # fmt: skip
    max_name_length = 63
