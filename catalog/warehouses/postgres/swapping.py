"""Changing a relation without losing the views that depend on it, as DROP ... CASCADE would."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from catalog.errors import WarehouseError
from catalog.warehouses.postgres.dependents import View, dependent_views
from catalog.warehouses.postgres.dialect import PostgresStatements
from catalog.warehouses.postgres.family import PostgresFamily, blocked_by
from catalog.warehouses.relation import Relation
from catalog.warehouses.session import first_line


class KeepingViews(PostgresFamily):
    statements: PostgresStatements

    def replace_relation(self, existing: Relation, built: Relation, target: Relation) -> None:
        """Three ways, the cheapest first."""
        if not self.views_of(existing):
            super().replace_relation(existing, built, target)
            return
        self._take_turn()
        views = dependent_views(self, self.statements.oid(existing), direct=True)
        if all(view.kind == "view" for view in views):
            # Point them at the new relation, which works while the columns that they give keep their types.
            with suppress(WarehouseError), self.savepoint():
                super().replace_relation(existing, built, target)
                for view in views:
                    self.query(f"create or replace {view.definition()}")
                return
        try:
            with self.savepoint(), self._views_lifted(existing):
                super().replace_relation(existing, built, target)
        except WarehouseError:
            if not self._refilled(existing, built):
                raise

    def alter(self, relation: Relation, sql: str) -> None:
        if not self.views_of(relation):
            self.query(sql)
            return
        self._take_turn()
        with suppress(WarehouseError), self.savepoint():  # enough if no view reads the column
            self.query(sql)
            return
        with self._views_lifted(relation):
            self.query(sql)

    def drop_alone(self, relation: Relation) -> None:
        """A drop also locks each table that shares a foreign key with it, which another model may be swapping.

        Giving way sooner than the server looks for deadlocks means that the model is never the one to fail.
        """
        while True:
            try:
                self.query(f"set local lock_timeout = '200ms'; {self.statements.drop(relation)}")
                return
            except WarehouseError as error:
                if not isinstance(error.__context__, self.driver.errors.LockNotAvailable):
                    raise

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        self.begin()
        self.query("savepoint attempt")
        try:
            yield
        except WarehouseError:
            self.query("rollback to savepoint attempt; release savepoint attempt")
            self.relations.forget()
            raise
        self.query("release savepoint attempt")

    def _take_turn(self) -> None:
        """Two swaps under one view would each wait for the other's table. The lock lasts until the commit."""
        self.begin()
        self.query("select pg_advisory_xact_lock(hashtext('catalog: moving views'))")

    @contextmanager
    def _views_lifted(self, relation: Relation) -> Iterator[None]:
        """Drop every view above it, and make them again afterwards."""
        views = dependent_views(self, self.statements.oid(relation))
        for view in reversed(views):
            try:
                self.query(f"drop {view.kind} {view.name}")
            except WarehouseError as error:
                raise _blocked_by(view, error) from None
        yield
        dropped = []
        for view in views:
            try:
                with self.savepoint():
                    view.recreate(self)
            except WarehouseError as error:
                if not self.is_projects(self.stored(None, view.schema, view.identifier)):
                    raise _blocked_by(view, error) from None
                dropped.append(view.name)
        self.report_dropped(relation, dropped)

    def _refilled(self, existing: Relation, built: Relation) -> bool:
        """Change it in place, for views that only their owner may touch. Gives whether that was possible."""
        with suppress(WarehouseError), self.savepoint():
            if existing.is_view and built.is_view:
                ((query,),) = self.query(f"select pg_get_viewdef({self.statements.oid(built)})").rows
                self.query(f"create or replace view {existing} as {query}")
            elif existing.is_table and built.is_table and self.shape(existing) == self.shape(built):
                self.query(f"truncate {existing}; insert into {existing} select * from {built}")
            else:
                return False
            self.drop_relation(built)
            return True
        return False

    def shape(self, table: Relation) -> list[tuple[str, str]]:
        """Its columns, constraints and indexes, without the names of the last two."""
        oid = self.statements.oid(table)
        sql = f"""
            select 'columns', string_agg(format('%I %s %s', attname, format_type(atttypid, atttypmod), attnotnull),
                ', ' order by attnum)
            from pg_attribute where attrelid = {oid} and attnum > 0 and not attisdropped
            union all
            select 'constraint', pg_get_constraintdef(oid) from pg_constraint where conrelid = {oid}
            union all
            select 'index', indisunique || substring(pg_get_indexdef(indexrelid) from ' USING .*')
            from pg_index where indrelid = {oid}"""
        return sorted((kind, text) for kind, text in self.query(sql).rows)


def _blocked_by(view: View, error: WarehouseError) -> WarehouseError:
    return blocked_by(f"{view.kind} {view.name}", first_line(error))
