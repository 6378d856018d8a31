"""The BigQuery warehouse. Single tables are read through the API, which is quick and free."""

import threading
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, ClassVar

from catalog.artifacts import nodes
from catalog.errors import CatalogError
from catalog.warehouses import system_views
from catalog.warehouses.available import available
from catalog.warehouses.bigquery import introspection
from catalog.warehouses.bigquery.expressions import BigQueryExpressions
from catalog.warehouses.bigquery.layout import Partitioning, has_layout
from catalog.warehouses.bigquery.names import BigQueryColumn, BigQueryRelation, nested
from catalog.warehouses.bigquery.session import LEXER, JobSession
from catalog.warehouses.bigquery.statements import BigQueryStatements, labels
from catalog.warehouses.column import Column
from catalog.warehouses.described import Description
from catalog.warehouses.relation import Relation
from catalog.warehouses.row_changes import Replacement, RowChange
from catalog.warehouses.seeds import Seed
from catalog.warehouses.statements import Config

_LONGEST_COLUMN_DESCRIPTION = 1024


class BigQuery(JobSession):
    dispatch_prefixes = ("bigquery",)
    relation_class = BigQueryRelation
    column_class = BigQueryColumn
    expressions_class = BigQueryExpressions
    statements_class = BigQueryStatements
    profile_questions = {"method": "oauth", "project": None, "dataset": "analytics", "location": "US"}
    fold = str  # even unquoted, the names of datasets and tables keep their case
    system_schemas = "_.*"
    max_name_length = 1024
    renamable = {"table"}
    replaceable = {"table", "view", "materialized_view"}
    has_temporary_tables = False
    has_indexes = False
    subqueries_need_alias = False
    unsupported_configs = {
        "table_format", "catalog_name", "storage_uri", "base_location_root", "base_location_subpath",
        "submission_method", "dataproc_cluster_name", "notebook_template_id",
    }  # fmt: skip
    incremental_strategies = ("merge", "insert_overwrite", "microbatch", "append", "delete+insert")
    seed_types = {
        "text": "string", "integer": "int64", "bigint": "int64", "float": "float64", "decimal": "bignumeric",
        "boolean": "bool", "date": "date", "timestamp": "datetime",
    }  # fmt: skip
    # A dataset's access list is read, changed and written back whole.
    _authorizing: ClassVar[threading.Lock] = threading.Lock()

    statements: BigQueryStatements

    # Looking around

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

    # Replacing

    def drop_relation(self, relation: Relation) -> None:
        self.call("delete_table", self._id(relation))
        self.relations.remove(relation)

    def can_replace(self, existing: Relation | None, target: Relation, config: Config) -> bool:
        if not super().can_replace(existing, target, config):
            return False
        table = existing and not existing.is_view and self.get_bq_table(existing)
        return not table or has_layout(table, config)

    def swap_in(self, built: Relation, target: Relation, config: Config) -> None:
        existing = self.relations.get(target)
        if not (existing and self.can_replace(existing, built, config)):
            super().swap_in(built, target, config)
            return
        if config.get("post-hook"):
            self.keep_clone(existing)
        self.query(self.statements.copy(built, target))
        self.drop_relation(built)

    def finish(self, relation: Relation, config: Config) -> None:
        for target in config.get("grant_access_to") or ():
            self._authorize(relation, target)

    def _authorize(self, view: Relation, target: object) -> None:
        """Let a view read a dataset on behalf of those who can't."""
        if not (view.is_view and isinstance(target, Mapping) and {"project", "dataset"} <= target.keys()):
            raise CatalogError(
                "`grant_access_to` is for views, and lists mappings of `project` and `dataset`"
            )
        place = self.stored(target["project"], target["dataset"], None)
        entry = self.driver.AccessEntry(None, "view", self._id(view).to_api_repr())
        with self._authorizing:
            if (dataset := self.call("get_dataset", self._id(place))) is None:
                raise CatalogError(f"`grant_access_to` names {place}, which doesn't exist")
            if entry not in dataset.access_entries:
                dataset.access_entries = [*dataset.access_entries, entry]
                self.call("update_dataset", dataset, ["access_entries"])

    # Columns

    def contract_columns(self, node: nodes.Node) -> list[nodes.Column]:
        return list(nested(node.columns.values()))

    def can_alter(self, table: Relation, change: str) -> bool:
        return change != "retype"

    def expand_target_column_types(
        self, from_relation: Relation, to_relation: Relation, config: Config | None = None
    ) -> None:
        """Text has no width to grow, but a struct can gain fields. Only the API can add them."""
        if (config or {}).get("on_schema_change") not in ("append_new_columns", "sync_all_columns"):
            return

        def leaves(field: Any) -> set[tuple[str, str]]:
            return {(c.name.lower(), c.data_type) for c in BigQueryColumn.create_from_field(field).flatten()}

        table, wanted = self._table(to_relation), {f.name: f for f in self._table(from_relation).schema}
        grown = {f.name for f in table.schema if f.name in wanted and leaves(f) < leaves(wanted[f.name])}
        if grown:
            table.schema = [_grown(f, wanted[f.name]) if f.name in grown else f for f in table.schema]
            self.call("update_table", table, ["schema"])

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

        table = self._table(relation)
        table.schema = [described(field.to_api_repr()) for field in table.schema]
        self.call("update_table", table, ["schema"])

    # Changing rows

    def reconfigure(self, table: Relation, config: Config) -> None:
        self.jobs.max_partition = self.statements.declare_max_partition(table, config)

    def atomically(self, change: RowChange) -> str:
        if isinstance(change, Replacement) and not change.keys:
            return self.statements.overwrite(change.target, change.added, change.columns, change.conditions)
        return super().atomically(change)

    def insert_overwrite(
        self, target: Relation, source: Relation, columns: Sequence[Column], config: Config
    ) -> str:
        return self.statements.overwrite_partitions(target, source, [c.quoted for c in columns], config)

    def load_seed(self, relation: Relation, columns: Sequence[str], seed: Seed) -> None:
        jobs = self.jobs
        with self.translating_errors():
            jobs.load(self._id(relation), seed)


def _grown(held: Any, wanted: Any) -> Any:
    """A field with the members of `wanted`. Those that it had keep their descriptions and policy tags."""
    own = {field.name: field for field in held.fields}
    fields = [(_grown(own[f.name], f) if f.name in own else f).to_api_repr() for f in wanted.fields]
    return held.from_api_repr(held.to_api_repr() | {"fields": fields}) if fields else held
