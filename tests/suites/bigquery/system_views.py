"""A dataset's system views, with the columns that BigQuery documents, as tables that are filled for each query."""

import json
import re

from bqemulator.storage.sql_identifiers import quoted_schema, quoted_table_ref
from sqlglot import exp

_VIEW = re.compile(r"`([\w-]+)`\.`(\w+)`\.(?:INFORMATION_SCHEMA\.)?([A-Z_]+)\b")
_OWN = "table_schema text, table_name text"
_COLUMNS = {
    "TABLES": f"{_OWN}, table_type text",
    "TABLE_OPTIONS": f"{_OWN}, option_name text, option_value text",
    "VIEWS": f"{_OWN}, view_definition text",
    "COLUMNS": f"{_OWN}, column_name text, ordinal_position bigint, is_nullable text, data_type text",
    "COLUMN_FIELD_PATHS": f"{_OWN}, column_name text, field_path text, data_type text, description text",
    "KEY_COLUMN_USAGE": (
        f"{_OWN}, constraint_name text, column_name text, ordinal_position bigint, position_in_unique_constraint bigint"
    ),
    "CONSTRAINT_COLUMN_USAGE": f"{_OWN}, constraint_name text, column_name text",
    "__TABLES__": "dataset_id text, table_id text, row_count bigint, size_bytes bigint, type bigint",
}
_SPELLINGS = {"INTEGER": "INT64", "FLOAT": "FLOAT64", "BOOLEAN": "BOOL"}


def imitated(sql, context, facts, resource):
    for project, dataset, view in set(_VIEW.findall(sql)):
        rows = [
            (dataset, table.table_id, *row)
            for table in context.catalog.list_tables(project, dataset)
            for row in _rows(view, table, resource(table), facts[project, dataset, table.table_id], context)
        ]
        if view == "CONSTRAINT_COLUMN_USAGE":  # it names the table that is referred to
            rows = [row[2:] for row in rows]
        name = quoted_table_ref(project, "system", f"of_{view}")
        context.engine.execute(f"create schema if not exists {quoted_schema(project, 'system')}")
        context.engine.execute(f"create or replace table {name} ({_COLUMNS[view]})")
        for row in rows:
            context.engine.execute(f"insert into {name} values ({', '.join('?' * len(row))})", list(row))
    return _VIEW.sub(r"`\1`.`system`.`of_\3`", sql)


def _rows(view, table, body, facts, context):
    fields, keys = body["schema"]["fields"], facts.get("keys", ())
    match view:
        case "TABLES":
            return [({"TABLE": "BASE TABLE"}.get(body["type"], body["type"].replace("_", " ")),)]
        case "TABLE_OPTIONS" if "description" in body:
            return [("description", json.dumps(body["description"], ensure_ascii=False))]
        case "VIEWS" if body["type"] == "VIEW":
            return [(table.view_query,)]
        case "COLUMNS":
            nullable = {"NULLABLE": "YES"}
            return [(f["name"], n, nullable.get(f["mode"], "NO"), _type(f)) for n, f in enumerate(fields, 1)]
        case "COLUMN_FIELD_PATHS":
            return [(field["name"], *row) for field in fields for row in _paths(field)]
        case "KEY_COLUMN_USAGE":
            return [
                (name, c, n, n if to else None)
                for name, columns, to, _ in keys
                for n, c in enumerate(columns, 1)
            ]
        case "CONSTRAINT_COLUMN_USAGE":
            own = (table.dataset_id, table.table_id)
            return [
                (*(to or own), name, c) for name, columns, to, referred in keys for c in referred or columns
            ]
        case "__TABLES__" if body["type"] == "TABLE":
            name = quoted_table_ref(table.project_id, table.dataset_id, table.table_id)
            (count,) = context.engine.execute(f"select count(*) from {name}").fetchone()
            return [(count, 8 * count * len(fields), 1)]
    return []


def _type(field):
    members = ", ".join(f"{each['name']} {_type(each)}" for each in field.get("fields", ()))
    element = f"STRUCT<{members}>" if members else _SPELLINGS.get(field["type"], field["type"])
    return f"ARRAY<{element}>" if field.get("mode") == "REPEATED" else element


def _paths(field, prefix=""):
    yield prefix + field["name"], _type(field), field.get("description")
    for each in field.get("fields", ()):
        yield from _paths(each, f"{prefix}{field['name']}.")


def take_keys(create, key_of):
    """Takes them out of the statement, since BigQuery enforces none: each one's name, columns and target."""
    keys, table = [], create.find(exp.Table).name
    for node in list(create.find_all(exp.PrimaryKey, exp.PrimaryKeyColumnConstraint, exp.Reference)):
        holder = node.find_ancestor(exp.ColumnConstraint, exp.ForeignKey) or node
        named = [holder.parent] if isinstance(holder, exp.ColumnConstraint) else holder.expressions
        columns = [each.find(exp.Identifier).name for each in named]
        if isinstance(node, exp.Reference):
            target = key_of(node.find(exp.Table).sql("bigquery"))[1:]
            keys.append(
                (f"{table}.fk${len(keys)}", columns, target, [each.name for each in node.this.expressions])
            )
        else:
            keys.append((f"{table}.pk$", columns, None, None))
        (holder.parent if isinstance(holder.parent, exp.Constraint) else holder).pop()
    return keys
