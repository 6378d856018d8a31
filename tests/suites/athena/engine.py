"""Athena's SQL, run on Trino: first what Athena's manual says that it refuses, then its own DDL respelt."""

import re

from catalog.warehouses.athena.dialect import engine_type

_NAME = r"`[^`]+`\.`[^`]+`"
_REFUSED = (
    r"(comment|grant|revoke|truncate|begin|start|commit|rollback|set|refresh)\b",
    r"create (or replace table|materialized)",
    r"create table \S+ \(",  # it would need Hive's types and a location
    r'(alter table|drop table|drop schema|create schema)[^`]*"',  # DDL is quoted with backticks
)
_PROPERTIES = {
    "hive": {"format", "external_location", "partitioned_by", "bucketed_by", "bucket_count"},
    "iceberg": {"format", "location", "partitioning"},
}
_ATHENAS_OWN = {"table_type", "is_external", "write_compression", "vacuum_max_snapshot_age_seconds"}


class Refusal(Exception):
    pass


def for_trino(sql, is_iceberg, folder, is_enforced):
    """`is_iceberg` tells of a schema and a name. `folder` is for a Hive table that names none."""
    bare = re.sub(r"(?s)^\s*(/\*.*?\*/\s*)*", "", sql)
    if any(re.match(pattern, bare, re.I) for pattern in _REFUSED):
        raise Refusal(f"Athena has no such statement: {bare[:60]}")
    if created := re.match(r"(?s)create table (\S+)(?: with \((.*?)\))? as\s(.*)", bare):
        return _creation(*created.groups(""), folder, is_enforced)
    if not re.match("(alter|drop) table|(create|drop) schema", bare):
        return sql
    if bare != sql:
        raise Refusal("DDL can't start with a comment")
    if table := re.search(_NAME, sql):
        iceberg = is_iceberg(*table[0].strip("`").split("`.`"))
        if not iceberg and re.search("rename to|drop column", sql):
            raise Refusal("only an Iceberg table can be altered so")
        sql = re.sub(_NAME, lambda name: f"{'iceberg' if iceberg else 'awsdatacatalog'}.{name[0]}", sql)
    sql = re.sub(
        r"add columns \((`[^`]+`) (.*)\)", lambda add: f"add column {add[1]} {engine_type(add[2])}", sql
    )
    return sql.replace("`", '"')


def _creation(name, listed, query, folder, is_enforced):
    properties = dict(re.findall(r"(\w+) = (array\[.*?\]|'[^']*'|\w+)", listed))
    kind = properties.get("table_type", "hive").strip("'")
    if unknown := properties.keys() - _PROPERTIES[kind] - _ATHENAS_OWN:
        raise Refusal(f"a {kind} table has no property {min(unknown)}")
    if kind == "iceberg":
        if properties.get("is_external") != "false" or "location" not in properties:
            raise Refusal("an Iceberg table needs a location, and is_external = false")
        name = "iceberg." + ".".join(name.split(".")[-2:])
    elif is_enforced and "external_location" in properties:
        raise Refusal("the workgroup enforces a location, so external_location can't be given")
    else:
        properties = {"external_location": f"'{folder}'", "format": "'parquet'"} | properties
    kept = ", ".join(f"{key} = {value}" for key, value in properties.items() if key in _PROPERTIES[kind])
    return f"create table {name} with ({kept}) as\n{query}"
