"""What every warehouse can do. Differences are declared as data: callers ask for a capability, never a name."""

import hashlib
import uuid
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import msgspec

from catalog.artifacts.nodes import Node, Source, Tabular
from catalog.errors import CatalogError
from catalog.warehouses.available import available
from catalog.warehouses.column import Column
from catalog.warehouses.described import DescribedTable
from catalog.warehouses.expressions import Expressions
from catalog.warehouses.relation import Policy, Relation
from catalog.warehouses.relation_cache import Key, RelationCache
from catalog.warehouses.results import Response, Result
from catalog.warehouses.seeds import Seed, SeedColumn, SeedType
from catalog.warehouses.session import Session
from catalog.warehouses.statements import Script, Statements


class Credentials(msgspec.Struct, kw_only=True):
    """A profile's output. Each warehouse adds its own keys."""

    database: str | None = None
    schema: str = ""


class Warehouse(Session):
    # The profile type, then the types whose macros also serve this warehouse.
    dispatch_prefixes: ClassVar[tuple[str, ...]]
    credentials_class: ClassVar[type[Credentials]] = Credentials
    relation_class: ClassVar[type[Relation]] = Relation
    column_class: ClassVar[type[Column]] = Column
    expressions_class: ClassVar[type[Expressions]] = Expressions
    statements_class: ClassVar[type[Statements]] = Statements

    profile_aliases: ClassVar[dict[str, str]] = {"dbname": "database", "pass": "password"}
    secret_keys: ClassVar[set[str]] = {"password"}
    # What `init` asks for: each key with its default, or None if it has none.
    profile_questions: ClassVar[dict[str, str | int | None]] = {}

    # How an unquoted name is stored, and whether even quoted names match in any case.
    fold: ClassVar[Callable[[str], str]] = str.lower
    ignores_case: ClassVar[bool] = False
    max_name_length: ClassVar[int] = 255
    in_process: ClassVar[bool] = False
    transactional_ddl: ClassVar[bool] = True
    has_temporary_tables: ClassVar[bool] = True
    has_materialized_views: ClassVar[bool] = False
    has_grants: ClassVar[bool] = True
    subqueries_need_alias: ClassVar[bool] = True
    # Model configs that dbt's adapter acts on and this one can't, so it refuses them.
    unsupported_configs: ClassVar[set[str]] = set()
    # The first is the default.
    incremental_strategies: ClassVar[tuple[str, ...]] = ("delete+insert", "append", "merge", "microbatch")
    binding: ClassVar[str] = "%s"
    seed_types: ClassVar[dict[SeedType, str]] = {
        "text": "text",
        "integer": "integer",
        "bigint": "bigint",
        "float": "float8",
        "decimal": "decimal(38, {scale})",
        "boolean": "boolean",
        "date": "date",
        "timestamp": "timestamp",
    }

    def __init__(self, output: Mapping[str, Any], project_dir: Path, quoting: Mapping[str, bool]) -> None:
        super().__init__()
        keys = {
            self.profile_aliases.get(key, key): value for key, value in output.items() if value is not None
        }
        self.credentials: Any = msgspec.convert(keys, self.credentials_class, strict=False)
        self.project_dir = project_dir
        self.quoting = self.relation_class.default_quoting.updated(quoting)
        self.expressions = self.expressions_class(self.column_class)
        self.statements = self.statements_class(self.expressions)
        self.relations = RelationCache(self.list_relations_without_caching, self.key)

    # What each warehouse implements

    @abstractmethod
    def list_relations_without_caching(self, schema_relation: Relation) -> list[Relation]: ...

    @abstractmethod
    def describe_schemas(self, database: str | None, schemas: Sequence[str]) -> list[DescribedTable]:
        """Every relation in those schemas, in a few flat queries. It reads no rows."""

    @available.parse_list
    @abstractmethod
    def list_schemas(self, database: str | None) -> list[str]: ...

    @available.parse_list
    @abstractmethod
    def get_columns_in_relation(self, relation: Relation) -> list[Column]:
        """Its columns; none if it doesn't exist."""

    @available.parse_list
    @abstractmethod
    def get_column_schema_from_query(self, sql: str) -> list[Column]: ...

    # Profile

    @available
    def type(self) -> str:
        return self.dispatch_prefixes[0]

    def public_settings(self) -> dict[str, Any]:
        """The profile as templates see it in `target`."""
        return {k: v for k, v in msgspec.to_builtins(self.credentials).items() if k not in self.secret_keys}

    def secrets(self) -> list[str]:
        values = (getattr(self.credentials, key, None) for key in self.secret_keys)
        return [value for value in values if isinstance(value, str)]

    # Names

    @available
    def quote(self, identifier: str) -> str:
        return self.relation_class.quoted(identifier)

    @available
    def quote_as_configured(self, identifier: str, quote_key: str) -> str:
        return self.quote(identifier) if getattr(self.quoting, quote_key, False) else identifier

    @available
    def quote_seed_column(self, column: str, quote_config: bool | None) -> str:
        return column if quote_config is False else self.quote(column)

    def relation_for(self, node: Tabular) -> Relation:
        inclusion = self.relation_class.default_inclusion
        if isinstance(node, Source):  # the project's quoting is for what it builds
            quoting = self.relation_class.default_quoting.updated(node.quoting)
        else:
            quoting = self.quoting.updated(node.config.get("quoting"))
        return self.relation_class(node.database, node.schema, node.table_name, None, quoting, inclusion)

    def stored_name(self, name: str | None, quoted: bool) -> str:
        return str(name or "") if quoted else self.__class__.fold(str(name or ""))

    def key(self, relation: Relation) -> Key:
        """A name in a form that is equal exactly when the warehouse would find the same relation."""
        quoting = Policy(False, False, False) if self.ignores_case else relation.quote_policy
        return (
            self.stored_name(relation.database or self.credentials.database, quoting.database),
            self.stored_name(relation.schema, quoting.schema),
            self.stored_name(relation.identifier, quoting.identifier),
        )

    def suffixed(self, relation: Relation, suffix: str) -> Relation:
        name = relation.identifier or ""
        if len((name + suffix).encode()) > self.max_name_length:
            # A digest keeps long names that start alike apart.
            suffix = f"_{hashlib.md5(name.encode()).hexdigest()[:8]}{suffix}"
            name = name.encode()[: self.max_name_length - len(suffix)].decode(errors="ignore")
        return relation.incorporate(path={"identifier": name + suffix})

    def temporary(self, relation: Relation, suffix: str = "__dbt_tmp") -> Relation:
        """A name for a table that lasts only while `relation` is being built."""
        if not self.has_temporary_tables:
            return self.suffixed(relation, suffix).incorporate(type="table")
        unique = self.suffixed(relation, suffix + uuid.uuid4().hex[:8])
        return unique.incorporate(path={"database": None, "schema": None}, type="table")

    def index_name(self) -> str:
        return f"ix_{uuid.uuid4().hex[:24]}"

    # Running a project's own SQL

    def run(
        self,
        sql: str,
        bindings: Sequence[Any] | None = None,
        limit: int | None = None,
        *,
        tracked: bool = False,
    ) -> Result:
        """`tracked` says that the caller tells the relation cache what the SQL made."""
        result = Result()
        for statement in sql.statements if isinstance(sql, Script) else [sql]:
            result = self.query_tracking_transactions(statement, bindings, limit)
        if not tracked and self.relations.is_outdated_by(sql):
            self.relations.forget()
            self.connection.reshaped = True
        return result

    @available.parse(lambda *_, **__: (Response(), Result().table))
    def execute(
        self, sql: str, auto_begin: bool = False, fetch: bool = False, limit: int | None = None
    ) -> tuple[Response, Any]:
        if auto_begin:
            self.begin()
        result = self.run(sql, limit=limit)
        return result.response, (result if fetch else Result()).table

    @available.parse(lambda *_, **__: (None, None))
    def add_query(
        self, sql: str, auto_begin: bool = True, bindings: Sequence[Any] | None = None, **_: Any
    ) -> tuple[None, Response]:
        if auto_begin:
            self.begin()
        return None, self.run(sql, bindings).response

    @available.parse_none
    def commit(self) -> None:
        # Another thread may have listed a schema before this one's changes to it could be seen.
        if (ended := self.end("commit")) and ended.reshaped:
            ended.reshaped = False
            self.relations.forget()

    def rollback(self) -> None:
        try:
            self.end("rollback")
        finally:
            self.relations.forget()

    def close(self) -> None:
        super().close()
        self.relations.forget()

    # Relations

    @available.parse_none
    def get_relation(self, database: str | None, schema: str, identifier: str) -> Relation | None:
        return self.relations.get(
            self.relation_class.create(database, schema, identifier, None, self.quoting)
        )

    @available.parse_list
    def list_relations(self, database: str | None, schema: str) -> list[Relation]:
        relation = self.relation_class.create(database, schema, quote_policy=self.quoting)
        return list(self.relations.in_schema_of(relation).values())

    @available.parse(lambda *_, **__: False)
    def check_schema_exists(self, database: str | None, schema: str) -> bool:
        return schema.lower() in map(str.lower, self.list_schemas(database))

    @available.parse_none
    def create_schema(self, relation: Relation) -> None:
        self.query(self.statements.create_schema(relation.without_identifier()))

    @available.parse_none
    def drop_schema(self, relation: Relation) -> None:
        self.run(self.statements.drop_schema(relation.without_identifier()))

    @available.parse_none
    def drop_relation(self, relation: Relation) -> None:
        self.query(self.statements.drop(relation))
        self.relations.remove(relation)

    @available.parse_none
    def truncate_relation(self, relation: Relation) -> None:
        self.query(self.statements.truncate(relation))

    @available.parse_none
    def rename_relation(self, from_relation: Relation, to_relation: Relation) -> None:
        self.query(self.statements.rename(from_relation, to_relation))
        self.relations.remove(from_relation)
        self.relations.add(to_relation.incorporate(type=from_relation.type))

    def replace_relation(self, existing: Relation, built: Relation, target: Relation) -> None:
        """Put `built` in the place of `existing`. This way needs transactional DDL to be safe."""
        self.drop_relation(existing)
        self.rename_relation(built, target)

    @available.parse_none
    def cache_added(self, relation: Relation) -> None:
        self.relations.add(relation)

    @available.parse_none
    def cache_dropped(self, relation: Relation) -> None:
        self.relations.remove(relation)

    # Columns

    @available.parse_list
    def get_missing_columns(self, from_relation: Relation, to_relation: Relation) -> list[Column]:
        present = {self.column_key(column.name) for column in self.get_columns_in_relation(to_relation)}
        return [
            c for c in self.get_columns_in_relation(from_relation) if self.column_key(c.name) not in present
        ]

    @available.parse_none
    def expand_target_column_types(self, from_relation: Relation, to_relation: Relation) -> None:
        wanted = {column.name: column for column in self.get_columns_in_relation(from_relation)}
        for column in self.get_columns_in_relation(to_relation):
            if column.name in wanted and column.can_expand_to(wanted[column.name]):
                self.query(
                    self.statements.retype_column(to_relation, column.quoted, wanted[column.name].data_type)
                )

    def column_key(self, name: str) -> str:
        return name.lower() if self.ignores_case else name

    # Loading data

    def seed_type(self, column: SeedColumn) -> str:
        return self.seed_types[column.type].format(scale=column.scale)

    def load_seed(self, relation: Relation, columns: Sequence[str], seed: Seed) -> None:
        rows, size = seed.typed().rows, max(1, 10_000 // len(columns))
        slots = f"({', '.join([self.binding] * len(columns))})"
        for start in range(0, len(rows), size):
            batch = rows[start : start + size]
            sql = f"insert into {relation} ({', '.join(columns)}) values {', '.join([slots] * len(batch))}"
            self.query(sql, [value for row in batch for value in row])

    def read_frame(self, name: str) -> Any:
        """What `dbt.ref` gives a Python model."""
        from catalog.warehouses.frames import to_frame

        return to_frame(self.query(f"select * from {name}"))

    def load_frame(self, relation: Relation, frame: Any, *, temporary: bool) -> None:
        """Make a table of what a Python model returned."""
        from catalog.warehouses.frames import to_seed

        seed = to_seed(frame)
        names = [self.quote(column.name) for column in seed.columns]
        typed = [
            f"{self.expressions.cast('null', self.seed_type(column))} as {name}"
            for name, column in zip(names, seed.columns, strict=True)
        ]
        shape = self.statements.without_rows(self.statements.select_values(typed))
        self.query(self.statements.create_table_as(relation, shape, {}, temporary=temporary))
        self.load_seed(relation, names, seed)

    def check_name(self, node: Node) -> None:
        if len(node.alias.encode()) > self.max_name_length:
            raise CatalogError(
                f"the name '{node.alias}' is over this warehouse's limit of {self.max_name_length} bytes"
            )
