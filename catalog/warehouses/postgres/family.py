"""What PostgreSQL and Redshift share: a view is bound to the table that it reads, whatever that is called."""

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from catalog.errors import CatalogError, WarehouseError
from catalog.events import Event
from catalog.warehouses.available import available
from catalog.warehouses.postgres.introspection import PG_CLASS, PG_REWRITE, RELATIONS, within
from catalog.warehouses.relation import Relation
from catalog.warehouses.server import ServerWarehouse


class PostgresFamily(ServerWarehouse):
    schemas_query = "select nspname from pg_namespace"
    refusals = {
        "password|authentication": "Check the profile's user and password.",
        r"database .* does not exist": "Check the profile's dbname.",
        r"role .* does not exist|permission denied": "Check the profile's user and role.",
        "support SSL|pg_hba|certificate": "Check the profile's sslmode, and that the server admits this machine.",
    }

    def __init__(self, output: Mapping[str, Any], project_dir: Path, quoting: Mapping[str, bool]) -> None:
        super().__init__(output, project_dir, quoting)
        self._dropping = threading.Lock()

    @available
    def verify_database(self, database: str) -> str:
        if other := self.scope(database, ()).other_database:
            raise CatalogError(
                f"the profile connects to the database '{self.credentials.database}', not {other}"
            )
        return ""

    def views_of(self, relation: Relation) -> list[Relation]:
        """Those that read it directly."""
        database, schema, name = self.key(relation)
        sql = f"""
            select distinct vn.nspname, v.relname from {RELATIONS}
            join pg_depend d on d.refobjid = c.oid and d.refclassid = {PG_CLASS}
            join pg_rewrite r on r.oid = d.objid and d.classid = {PG_REWRITE} and r.ev_class <> c.oid
            join pg_class v on v.oid = r.ev_class
            join pg_namespace vn on vn.oid = v.relnamespace
            where {within(self.scope(database, [schema], name))}"""
        return [self.stored(database, *names) for names in self.query(sql).rows] if schema else []

    def is_projects(self, view: Relation) -> bool:
        key = self.key(view)
        return any(
            node.relation_name and self.key(self.relation_for(node)) == key for node in self.project_nodes
        )

    def report_dropped(self, relation: Relation, views: list[str]) -> None:
        """Of the project's own, which had to give way to a change to the relation."""
        if views:
            self.connection.reshaped = True
            message = f"Dropped until their models next run, since they no longer fit {relation}: {', '.join(views)}"
            self.after("commit", lambda: self.report(Event(message, "warn")))

    def drop_relation(self, relation: Relation) -> None:
        going = [relation]
        for each in going:  # which grows, with all that the drop cascades to
            going += [view for view in self.views_of(each) if view not in going]
        if self.connection.in_transaction or not relation.schema:
            # Waiting for another thread while holding the server's locks could deadlock unseen.
            self.query(self.statements.drop(relation))
        else:
            with self._dropping:  # two drops that cascade to the same thing make each other fail
                self.drop_alone(relation)
        for each in going:
            self.relations.remove(each)

    def drop_alone(self, relation: Relation) -> None:
        """Outside any transaction."""
        self.query(self.statements.drop(relation))


def blocked_by(view: str, cause: str) -> WarehouseError:
    return WarehouseError(
        f"the {view} depends on this and can't survive the change ({cause}). "
        "Nothing was changed: alter or drop that view, then run again."
    )
