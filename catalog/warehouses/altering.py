"""Changing the columns and rows of a table that is there already."""

from abc import abstractmethod
from collections.abc import Sequence

from catalog.warehouses.available import available
from catalog.warehouses.column import Column
from catalog.warehouses.relation import Relation
from catalog.warehouses.replacing import Replacing
from catalog.warehouses.results import Result
from catalog.warehouses.row_changes import RowChange
from catalog.warehouses.statements import Config, Script


class Altering(Replacing):
    # Columns

    @available.parse_list
    @abstractmethod
    def get_columns_in_relation(self, relation: Relation) -> list[Column]:
        """Its columns; none if it doesn't exist."""

    @available.parse_list
    def get_missing_columns(self, from_relation: Relation, to_relation: Relation) -> list[Column]:
        present = {self.column_key(column.name) for column in self.get_columns_in_relation(to_relation)}
        return [
            c for c in self.get_columns_in_relation(from_relation) if self.column_key(c.name) not in present
        ]

    @available.parse_none
    def expand_target_column_types(
        self, from_relation: Relation, to_relation: Relation, config: Config | None = None
    ) -> None:
        wanted = {column.name: column for column in self.get_columns_in_relation(from_relation)}
        wider = [
            wanted[column.name]
            for column in self.get_columns_in_relation(to_relation)
            if column.name in wanted and column.can_expand_to(wanted[column.name])
        ]
        if wider and not self.can_alter(to_relation, "widen"):
            self._rewrite_columns(to_relation, [], wider, config or {})
            return
        for column in wider:
            self.alter(
                to_relation, self.statements.widen_column(to_relation, column.quoted, column.data_type)
            )

    def change_columns(
        self, table: Relation, dropped: Sequence[Column], retyped: Sequence[Column], config: Config
    ) -> None:
        """Drop some columns and give others their new types, by rewriting the table if nothing less will do."""
        can_drop = not dropped or self.can_alter(table, "drop")
        if not (can_drop and (not retyped or self.can_alter(table, "retype"))):
            self._rewrite_columns(table, dropped, retyped, config)
            return
        for column in dropped:
            self.alter(table, self.statements.drop_column(table, column.quoted))
        for column in retyped:
            self.alter(table, self.statements.retype_column(table, column.quoted, column.data_type))

    def _rewrite_columns(
        self, table: Relation, dropped: Sequence[Column], retyped: Sequence[Column], config: Config
    ) -> None:
        key = self.column_key
        items = {key(column.name): column.quoted for column in self.get_columns_in_relation(table)}
        for column in dropped:
            del items[key(column.name)]
        for column in retyped:
            items[key(column.name)] = (
                f"{self.statements.converted(column.quoted, column.data_type)} as {column.quoted}"
            )
        with self.rewriting(table, f"select {', '.join(items.values())} from {table}", config) as built:
            for index in (self.has_indexes and config.get("indexes")) or ():
                self.query(Script(self.statements.create_index(built, self.index_name(), index)))

    def alter(self, relation: Relation, sql: str) -> None:
        """Run a statement that drops or retypes some of its columns."""
        self.query(sql)

    # Rows

    def default_strategy(self, config: Config) -> str:
        return self.incremental_strategies[0]

    def atomically(self, change: RowChange) -> str:
        """The SQL for a change to a table that `is_mutable`."""
        return change.in_steps() if self.has_transactions else change.as_merge()

    def rewrite_rows(self, change: RowChange) -> Result:
        """Make a change to any other table."""
        columns = [column.quoted for column in self.get_columns_in_relation(change.target)]
        with self.rewriting(change.target, change.kept(columns), change.config) as built:
            return self.query(change.insert_into(built))  # a UNION would change the columns' types to fit

    def merge(
        self,
        target: Relation,
        source: object,
        conditions: Sequence[str],
        updated: Sequence[str],
        inserted: Sequence[str],
        config: Config,
    ) -> str:
        return self.statements.hinted(
            self.statements.merge(target, source, conditions, updated, inserted), config
        )

    def insert_overwrite(
        self, target: Relation, source: Relation, columns: Sequence[Column], config: Config
    ) -> str:
        """The SQL that replaces the partitions that `source` has rows for, or the whole table if it has none."""
        return f"insert overwrite {target} select {', '.join(c.quoted for c in columns)} from {source}"
