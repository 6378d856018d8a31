"""What BigQuery holds. Single tables are read through the API, which is quick and free."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from catalog.errors import CatalogError
from catalog.warehouses import system_views
from catalog.warehouses.available import available
from catalog.warehouses.bigquery import introspection
from catalog.warehouses.bigquery.layout import Partitioning, has_layout
from catalog.warehouses.bigquery.names import BigQueryColumn
from catalog.warehouses.bigquery.session import LEXER, JobSession
from catalog.warehouses.bigquery.statements import labels
from catalog.warehouses.column import Column
from catalog.warehouses.described import Description
from catalog.warehouses.relation import Relation
from catalog.warehouses.statements import Config


class Reading(JobSession):
    def column_key(self, name: str) -> str:
        return name.lower()

    def _id(self, relation: Relation) -> Any:
        """The client's name for a table or, without an identifier, its dataset."""
        project, dataset, name = (part.strip("`") for part in self.key(relation))
        reference = self.driver.DatasetReference(project, dataset or self.credentials.schema)
        return reference.table(name) if name else reference

    @available.parse_none
    def get_bq_table(self, relation: Relation) -> Any:
        return self.call("get_table", self._id(relation))

    def _table(self, relation: Relation) -> Any:
        if (table := self.get_bq_table(relation)) is None:
            raise CatalogError(f"{relation} doesn't exist")
        return table

    @available.parse_none
    def get_dataset_location(self, relation: Relation) -> str | None:
        """None if the dataset doesn't exist."""
        return getattr(self.call("get_dataset", self._id(relation.without_identifier())), "location", None)

    @available
    def parse_partition_by(self, raw_partition_by: object) -> Partitioning | None:
        return Partitioning.parse(raw_partition_by)

    def list_schemas(self, database: str | None) -> list[str]:
        project = str(database or self.credentials.database).strip("`")
        return [dataset.dataset_id for dataset in self.call("list_datasets", project) or ()]

    def list_relations_without_caching(self, schema_relation: Relation) -> list[Relation]:
        tables = self.call("list_tables", self._id(schema_relation.without_identifier()), page_size=10_000)
        return [self.stored(t.project, t.dataset_id, t.table_id, t.table_type.lower()) for t in tables or ()]

    def get_columns_in_relation(self, relation: Relation) -> list[Column]:
        return list(map(BigQueryColumn.create_from_field, getattr(self.get_bq_table(relation), "schema", ())))

    def get_column_schema_from_query(self, sql: str) -> list[Column]:
        return list(
            map(BigQueryColumn.create_from_field, self.query(self.statements.without_rows(sql)).types)
        )

    @available.parse_list
    def get_columns_in_select_sql(self, select_sql: str) -> list[Column]:
        return list(map(BigQueryColumn.create_from_field, self.query(select_sql, limit=0).types))

    def describe_schemas(
        self, database: str | None, schemas: Sequence[str], *, definitions: bool = False, threads: int = 1
    ) -> Description:
        project = database or self.credentials.database
        datasets = [self.stored(project, schema, None) for schema in schemas]
        if not (present := [dataset for dataset in datasets if self.call("get_dataset", self._id(dataset))]):
            return Description([])
        queries = [
            query for each in present for query in introspection.queries(each, definitions=definitions)
        ]
        found = system_views.describe(self, project, queries, threads)
        return Description(list(introspection.with_shards_gathered(found.tables)), found.gaps)

    def last_modified(self, relation: Relation) -> datetime | None:
        modified: datetime = self._table(relation).modified
        return modified

    def grants_on(self, relation: Relation) -> list[tuple[str, str]]:
        bindings = self.call("get_iam_policy", self._id(relation)).bindings
        return [(member, binding["role"]) for binding in bindings for member in sorted(binding["members"])]

    def has_materialized_views(self) -> bool:
        return True

    def materialized_view_changes(self, existing: Relation, sql: str, config: Config) -> list[str]:
        view, refreshes = self._table(existing), config.get("enable_refresh") is not False
        minutes = view.mview_refresh_interval and view.mview_refresh_interval.total_seconds() / 60
        is_same = {
            "query": LEXER.words(view.mview_query) == LEXER.words(sql),
            "partitioning or clustering": has_layout(view, config),
            "labels": view.labels == labels(config),
            "enable_refresh": (view.mview_enable_refresh is not False) == refreshes,
            "refresh_interval_minutes": not refreshes
            or (minutes or 30) == float(config.get("refresh_interval_minutes") or 30),
        }
        return [name for name, same in is_same.items() if not same]
