"""Replacing and changing Spark's tables, which depends on their format and on the metastore."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal
from urllib.parse import urlsplit

from catalog.errors import WarehouseError
from catalog.warehouses.column import Column
from catalog.warehouses.driver import DriverWarehouse
from catalog.warehouses.relation import Relation
from catalog.warehouses.results import Result
from catalog.warehouses.row_changes import RowChange
from catalog.warehouses.spark.introspection import layout
from catalog.warehouses.spark.statements import MUTABLE_FORMATS, REPLACEABLE_FORMATS, file_format, location
from catalog.warehouses.statements import Config, Script

_NO_RENAME = re.compile(r"(?i)rename is not supported")  # AWS Glue's catalog
_LEFT_BEHIND = re.compile(r"\[LOCATION_ALREADY_EXISTS\].*? location '([^']*__dbt_\w+)'")
_BY_PARTITION = "set spark.sql.sources.partitionOverwriteMode = dynamic"


class SparkTables(DriverWarehouse):
    renamable = {"table"}

    # Replacing

    def can_replace(self, existing: Relation | None, target: Relation, config: Config) -> bool:
        if not target.is_table or file_format(config) not in REPLACEABLE_FORMATS:
            return False
        return existing is None or layout(self, existing).provider == file_format(config)

    def swap_in(self, built: Relation, target: Relation, config: Config) -> None:
        stays_put = file_format(config) in MUTABLE_FORMATS or location(target, config)
        if self.can_replace(self.relations.get(target), target, config):
            self.query(self.statements.copy_table(built, target, config))
            self.drop_relation(built)
        elif stays_put or not _renames(partial(super().swap_in, built, target, config)):
            self.copy_in(built, target, config)
        if file_format(config) not in MUTABLE_FORMATS:  # which keep their own figures
            self.after("commit", lambda: self._measure(target))

    def _measure(self, table: Relation) -> None:
        self.query(f"analyze table {table} compute statistics")

    def replace_relation(self, existing: Relation, built: Relation, target: Relation) -> None:
        super().set_aside(existing)  # ours may drop it
        self.rename_relation(built, target)

    def set_aside(self, existing: Relation) -> None:
        """For a view, whose query has been tried."""
        if not _renames(partial(super().set_aside, existing)):
            self.drop_relation(existing)

    def make_room(self, target: Relation, config: Config) -> None:
        """A table with a location of its own leaves its files when dropped, and Spark won't write among them."""
        existing, place = self.relations.get(target), location(target, config)
        if existing and place:
            was, wanted = urlsplit(layout(self, existing).location), urlsplit(place)
            if was.path == wanted.path and wanted.netloc in ("", was.netloc):
                self._remove_folder(was.geturl(), target)
        super().make_room(target, config)

    def query(self, sql: str, bindings: Sequence[Any] | None = None, limit: int | None = None) -> Result:
        """A write that was killed leaves a folder, which would stop our scratch table from being made again."""
        try:
            return super().query(sql, bindings, limit)
        except WarehouseError as error:
            if not (folder := _LEFT_BEHIND.search(error.message)):
                raise
            self._remove_folder(
                folder[1], self.stored(None, self.credentials.schema, folder[1].rpartition("/")[2])
            )
            return super().query(sql, bindings, limit)

    def _remove_folder(self, folder: str, beside: Relation) -> None:
        """SQL has no statement for it, but a managed table takes its folder along."""
        owner = self.suffixed(beside, "__dbt_tmp_folder")
        self.query(f"create table if not exists {owner} (nothing int) using parquet")
        self.query(f"alter table {owner} set location {self.statements.text(folder)}")
        self.query(f"drop table {owner}")

    # Changing

    def is_mutable(self, table: Relation) -> bool:
        return layout(self, table).provider in MUTABLE_FORMATS

    def can_alter(self, table: Relation, change: Literal["drop", "retype", "widen"]) -> bool:
        return change == "drop" and layout(self, table).provider == "iceberg"

    def insert_overwrite(
        self, target: Relation, source: Relation, columns: Sequence[Column], config: Config
    ) -> str:
        stored = layout(self, target)
        # Iceberg respells a transform such as days(seen), so there it is enough that both have partitions.
        if not (stored.provider == "iceberg" and stored.partitions and config.get("partition_by")):
            self.check_partitions(target, config, "partition_by")
        if not stored.partitions and stored.provider not in MUTABLE_FORMATS:
            # INSERT OVERWRITE would delete the files first, and might then fail.
            with self.rewriting(target, f"select * from {target} where false", config) as built:
                self.query(self.statements.insert(built, [column.quoted for column in columns], source))
            return Script()
        filled = {column.name.lower() for column in columns}
        items = [self.quote(name) if name.lower() in filled else "null" for name, *_ in stored.columns]
        return Script(
            _BY_PARTITION, f"insert overwrite table {target} select {', '.join(items)} from {source}"
        )

    def partition_names(self, table: Relation) -> list[str]:
        return layout(self, table).partitions

    def rewrite_partitions(self, change: RowChange, kept: str) -> Result:
        staged = self.reserve(self.suffixed(change.target, "__dbt_tmp_part"))
        self.query(self.statements.create_table_as(staged, kept, {}))
        self.query(change.insert_into(staged))
        result = self.query(
            Script(_BY_PARTITION, f"insert overwrite table {change.target} select * from {staged}")
        )
        self.drop_relation(staged)
        return result


def _renames(attempt: Callable[[], None]) -> bool:
    """False if the metastore has no renaming."""
    try:
        attempt()
    except WarehouseError as error:
        if not _NO_RENAME.search(error.message):
            raise
        return False
    return True
