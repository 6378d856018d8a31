"""What PostgreSQL and Redshift share: a view is bound to the table that it reads, whatever that is called."""

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from catalog.warehouses.postgres.introspection import RELATIONS, within
from catalog.warehouses.relation import Relation
from catalog.warehouses.server import ServerWarehouse


class PostgresFamily(ServerWarehouse):
    schemas_query = "select nspname from pg_namespace"
    refusals = {
        "password|authentication": "Check the profile's user and password.",
        r"database .* does not exist": "Check the profile's dbname.",
        r"role .* does not exist|permission denied": "Check the profile's user and role.",
        r"SSL|pg_hba|certificate": "Check the profile's sslmode, and that the server admits this user from here.",
    }

    def __init__(self, output: Mapping[str, Any], project_dir: Path, quoting: Mapping[str, bool]) -> None:
        super().__init__(output, project_dir, quoting)
        self._dropping = threading.Lock()

    def has_dependent_views(self, relation: Relation) -> bool:
        database, schema, name = self.key(relation)
        sql = f"""
            select 1 from {RELATIONS}
            join pg_depend d on d.refobjid = c.oid and d.refclassid = 'pg_class'::regclass
            join pg_rewrite r on r.oid = d.objid and d.classid = 'pg_rewrite'::regclass and r.ev_class <> c.oid
            where {within(self.scope(database, [schema], name))} limit 1"""
        return bool(schema and self.query(sql).rows)

    def drop_relation(self, relation: Relation) -> None:
        cascades = self.has_dependent_views(relation)
        if self.connection.in_transaction or not relation.schema:
            # Waiting for another thread while holding the server's locks could deadlock unseen.
            super().drop_relation(relation)
        else:
            with self._dropping:  # two drops that cascade to the same thing make each other fail
                super().drop_relation(relation)
        if cascades:
            self.relations.forget()
            self.connection.reshaped = self.connection.in_transaction
