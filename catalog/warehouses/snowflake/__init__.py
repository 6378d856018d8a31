"""Snowflake, through its Python connector."""

from catalog.warehouses.core.warehouse import Warehouse
from catalog.warehouses.snowflake.changes import SnowflakeDdl, SnowflakeTables
from catalog.warehouses.snowflake.dialect import SnowflakeExpressions, SnowflakeStatements
from catalog.warehouses.snowflake.inspector import SnowflakeInspector
from catalog.warehouses.snowflake.names import SnowflakeColumn, SnowflakeNames, SnowflakeRelation
from catalog.warehouses.snowflake.profile import SnowflakeCredentials
from catalog.warehouses.snowflake.session import SnowflakeSession


class Snowflake(Warehouse):
    names_class = SnowflakeNames
    session_class = SnowflakeSession
    inspector_class = SnowflakeInspector
    ddl_class = SnowflakeDdl
    tables_class = SnowflakeTables
    dispatch_prefixes = ("snowflake",)
    credentials_class = SnowflakeCredentials
    relation_class = SnowflakeRelation
    column_class = SnowflakeColumn
    expressions_class = SnowflakeExpressions
    statements_class = SnowflakeStatements
    secret_keys = {"password", "private_key", "private_key_passphrase", "token", "oauth_client_secret"}
    profile_questions = {
        "account": None, "user": None, "password": None, "role": None, "warehouse": None, "database": None,
        "schema": "analytics",
    }  # fmt: skip
    fold = str.upper
    system_schemas = "information_schema"
    # DDL would end a transaction, and inside one a hook can't call a procedure that has DDL.
    has_transactions = False
    transactional_ddl = False
    has_query_tags = True
    has_indexes = False
    renamable = replaceable = {"table", "view", "dynamic_table"}
    subqueries_need_alias = False
    unsupported_configs = {
        "table_format", "catalog_name", "external_volume", "base_location_root", "base_location_subpath",
        "copy_tags", "scheduler", "immutable_where", "snowflake_initialization_warehouse",
        "imports", "secrets", "external_access_integrations",
    }  # fmt: skip
    incremental_strategies = ("merge", "append", "delete+insert", "insert_overwrite", "microbatch")
    binding = ""
    seed_types = Warehouse.seed_types | {"timestamp": "timestamp_ntz"}
