"""Replacing relations and changing tables on BigQuery."""

import threading
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from catalog.artifacts import nodes
from catalog.errors import CatalogError, WarehouseError
from catalog.warehouses.bigquery.inspector import BigQueryInspector
from catalog.warehouses.bigquery.layout import Partitioning, has_layout, partitioning
from catalog.warehouses.bigquery.names import BigQueryColumn, nested
from catalog.warehouses.bigquery.session import BigQuerySession
from catalog.warehouses.bigquery.statements import BigQueryStatements, listed_partitions
from catalog.warehouses.core.column import Column
from catalog.warehouses.core.ddl import Ddl
from catalog.warehouses.core.relation import Relation
from catalog.warehouses.core.row_changes import Replacement, RowChange
from catalog.warehouses.core.seeds import Seed
from catalog.warehouses.core.statements import Config
from catalog.warehouses.core.tables import Tables
from catalog.warehouses.core.unique_keys import UniqueKey

_LONGEST_COLUMN_DESCRIPTION = 1024


class BigQueryDdl(Ddl):
    session: BigQuerySession
    inspector: BigQueryInspector
    # A dataset's access list is read, changed and written back whole.
    _authorizing: ClassVar[threading.Lock] = threading.Lock()

    statements: BigQueryStatements

    def drop_relation(self, relation: Relation) -> None:
        self.session.call("delete_table", self.inspector.reference(relation))
        self.relations.remove(relation)

    def can_replace(self, existing: Relation | None, target: Relation, config: Config) -> bool:
        if not super().can_replace(existing, target, config):
            return False
        table = existing and not existing.is_view and self.inspector.get_bq_table(existing)
        return not table or has_layout(table, config)

    def swap_in(self, built: Relation, target: Relation, config: Config) -> None:
        existing = self.relations.get(target)
        if existing and self.can_replace(existing, built, config):
            self.copy_over(existing, built, self.statements.copy(built, target), config)
        else:
            super().swap_in(built, target, config)

    def backup_clone(self, table: Relation) -> str:
        return f"create or replace table {self.names.backup_of(table)} clone {table}"

    def put_back(self, backup: Relation, original: Relation) -> None:
        """Copy the backup over its replacement, since dropping that first would lose its grants."""
        try:
            self.session.query(self.statements.copy(backup, original))
        except WarehouseError:  # that is a view, or is laid out otherwise
            super().put_back(backup, original)
        else:
            self.drop_relation(backup)

    def finish(self, relation: Relation, config: Config) -> None:
        for target in config.get("grant_access_to") or ():
            self._authorize(relation, target)

    def _authorize(self, view: Relation, target: object) -> None:
        """Let a view read a dataset on behalf of those who can't."""
        if not (view.is_view and isinstance(target, Mapping) and {"project", "dataset"} <= target.keys()):
            raise CatalogError(
                "`grant_access_to` is for views, and lists mappings of `project` and `dataset`"
            )
        place = self.names.stored(target["project"], target["dataset"], None)
        entry = self.session.driver.AccessEntry(None, "view", self.inspector.reference(view).to_api_repr())
        with self._authorizing:
            if (dataset := self.session.call("get_dataset", self.inspector.reference(place))) is None:
                raise CatalogError(f"`grant_access_to` names {place}, which doesn't exist")
            if entry not in dataset.access_entries:
                dataset.access_entries = [*dataset.access_entries, entry]
                self.session.call("update_dataset", dataset, ["access_entries"])

    def contract_columns(self, node: nodes.Node) -> list[nodes.DocumentedColumn]:
        return list(nested(node.columns.values()))

    def document_columns(self, relation: Relation, node: nodes.Node) -> None:
        """Only the API reaches a struct's fields, and policy tags."""
        documented = {name.lower(): column for name, column in node.columns.items()}

        def described(field: dict[str, Any], prefix: str = "") -> dict[str, Any]:
            path = prefix + field["name"].lower()
            if column := documented.get(path):
                field = field | {"description": column.description[:_LONGEST_COLUMN_DESCRIPTION]}
                if tags := column.config.get("policy_tags"):
                    field["policyTags"] = {"names": tags}
            fields = [described(each, f"{path}.") for each in field.get("fields", ())]
            return field | {"fields": fields} if fields else field

        table = self.inspector.existing(relation)
        table.schema = [described(field.to_api_repr()) for field in table.schema]
        self.session.call("update_table", table, ["schema"])


class BigQueryTables(Tables):
    session: BigQuerySession
    inspector: BigQueryInspector
    statements: BigQueryStatements

    def can_alter(self, table: Relation, change: str) -> bool:
        return change != "retype"

    def add_struct_fields(self, rows: Relation, table: Relation) -> None:
        """Only the API can add them."""

        def leaves(field: Any) -> set[tuple[str, str]]:
            return {(c.name.lower(), c.data_type) for c in BigQueryColumn.create_from_field(field).flatten()}

        stored = self.inspector.existing(table)
        wanted = {f.name: f for f in self.inspector.existing(rows).schema}
        grown = {f.name for f in stored.schema if f.name in wanted and leaves(f) < leaves(wanted[f.name])}
        if grown:
            stored.schema = [_grown(f, wanted[f.name]) if f.name in grown else f for f in stored.schema]
            self.session.call("update_table", stored, ["schema"])

    def reconfigure(self, table: Relation, config: Config) -> None:
        self.session.jobs.max_partition = self.statements.declare_max_partition(table, config)

    def atomically(self, change: RowChange) -> str:
        if not isinstance(change, Replacement) or change.keys:
            return super().atomically(change)
        # A microbatch.
        target, config = change.target, change.config
        if not ((partitions := partitioning(config)) and partitions.copy_partitions):
            return self.statements.overwrite(target, change.added, change.columns, change.conditions)
        if partitions.granularity != config.get("batch_size"):
            raise CatalogError("`copy_partitions` needs a `granularity` that is the model's `batch_size`")
        return self._copy_partitions(self.names.temporary(target), target, partitions, change.added)

    def insert_overwrite(
        self, target: Relation, source: Relation, columns: Sequence[Column], config: Config
    ) -> str:
        if not ((partitions := partitioning(config)) and partitions.copy_partitions):
            fields = [partitions.field] if partitions and not listed_partitions(config) else []
            has_nulls = bool(fields and UniqueKey(self.session, fields).null_in(source))
            names = [column.quoted for column in columns]
            return self.statements.overwrite_partitions(target, source, names, config, has_nulls=has_nulls)
        rows: Relation | str = source
        if values := listed_partitions(config):
            value = self.statements.expressions.cast("listed", partitions.data_type)
            rows = f"(select {value} as {partitions.field} from unnest([{values}]) as listed)"
        return self._copy_partitions(source, target, partitions, rows)

    def _copy_partitions(
        self, source: Relation, target: Relation, partitions: Partitioning, rows: Relation | str
    ) -> str:
        """Those that `rows` fall in, each by a job that costs nothing. It leaves no SQL to run."""
        found = self.session.query(f"select distinct {partitions.render()} from {rows}").rows
        if (None,) in found:
            raise CatalogError(f"`copy_partitions` can't copy rows whose {partitions.field} is null")
        for partition in sorted({partitions.id_of(value) for (value,) in found}):
            with self.session.translating_errors():
                original = self.inspector.reference(source)
                self.session.jobs.copy(original, self.inspector.reference(target), partition)
        return ""

    def load_seed(self, relation: Relation, columns: Sequence[str], seed: Seed) -> None:
        jobs = self.session.jobs
        with self.session.translating_errors():
            jobs.load(self.inspector.reference(relation), seed)


def _grown(held: Any, wanted: Any) -> Any:
    """A field with the members of `wanted`. Those that it had keep their descriptions and policy tags."""
    own = {field.name: field for field in held.fields}
    fields = [(_grown(own[f.name], f) if f.name in own else f).to_api_repr() for f in wanted.fields]
    return held.from_api_repr(held.to_api_repr() | {"fields": fields}) if fields else held
