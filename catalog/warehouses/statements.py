"""Whole statements, as standard SQL. A warehouse overrides those that it spells differently."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, ClassVar

from catalog.artifacts.nodes import Constraint, ModelConstraint
from catalog.errors import CatalogError
from catalog.warehouses.expressions import Expressions
from catalog.warehouses.relation import Relation

Config = Mapping[str, Any]

# Projects name these in `incremental_predicates`.
SOURCE, DESTINATION = "DBT_INTERNAL_SOURCE", "DBT_INTERNAL_DEST"


class Script(str):
    """Statements that macros see as one text, and that are sent one at a time."""

    statements: list[str]

    def __new__(cls, *parts: str | None) -> "Script":
        statements = [s for part in parts if part for s in getattr(part, "statements", [part])]
        script = super().__new__(cls, "\n;\n".join(statements))
        script.statements = statements
        return script


class Statements:
    # The kinds of constraint that the warehouse accepts.
    constraints: ClassVar[set[str]] = {"not_null", "unique", "primary_key", "foreign_key", "check", "custom"}
    cascade: ClassVar[str] = " cascade"

    def __init__(self, expressions: Expressions) -> None:
        self.expressions = expressions

    def text(self, value: object) -> str:
        """A string literal that is safe for any value."""
        return f"'{self.expressions.escape_single_quotes(str(value))}'"

    def literal(self, value: object) -> str:
        """A value from YAML, ready to be cast to its column's type."""
        if value is None:
            return "null"
        if isinstance(value, list):
            return self.expressions.array_construct(list(map(self.literal, value)))
        if isinstance(value, dict):
            return self.text(json.dumps(value, default=str))
        return str(value) if isinstance(value, int | float) else self.text(value)

    def differs(self, left: str, right: str) -> str:
        """Whether two values differ, with null as one more value."""
        return f"{left} is distinct from {right}"

    # Queries

    def subquery(self, sql: object, alias: str) -> str:
        # The line break ends a comment on the query's last line.
        return f"(\n{sql}\n) {alias}"

    def select_values(self, items: Sequence[str]) -> str:
        return f"select {', '.join(items)}"

    def limited(self, sql: str, limit: int) -> str:
        return f"select * from {self.subquery(sql, 'limited')} limit {limit}"

    def without_rows(self, sql: str) -> str:
        return f"select * from {self.subquery(sql, 'shape')} where 1 = 0"

    def filtered(self, relation: object, condition: str, alias: str = "") -> str:
        """A subquery to stand where the relation's name would."""
        return f"(select * from {relation} where {condition}) {alias}".rstrip()

    def during(self, column: str, start: datetime, end: datetime) -> str:
        return f"{column} >= '{start}' and {column} < '{end}'"

    # Schemas and relations

    def create_schema(self, schema: Relation) -> str:
        return f"create schema if not exists {schema.include(database=False)}"

    def drop_schema(self, schema: Relation) -> str:
        return f"drop schema if exists {schema.include(database=False)}{self.cascade}"

    def create_table_as(
        self, relation: Relation, sql: str, config: Config, *, temporary: bool = False
    ) -> str:
        return f"create {'temporary ' * temporary}table {relation} as (\n{sql}\n)"

    def create_table(self, relation: Relation, definitions: Sequence[str], config: Config) -> str:
        return f"create table {relation} (\n  " + ",\n  ".join(definitions) + "\n)"

    def create_view_as(self, relation: Relation, sql: str, config: Config) -> str:
        return f"create view {relation} as (\n{sql}\n)"

    def create_materialized_view_as(self, relation: Relation, sql: str, config: Config) -> str:
        return f"create materialized view {relation} as\n{sql}\n"

    def refresh_materialized_view(self, relation: Relation, config: Config) -> str:
        return f"refresh materialized view {relation}"

    def kind(self, relation: Relation) -> str:
        return (relation.type or "table").replace("_", " ")

    def drop(self, relation: Relation) -> str:
        return f"drop {self.kind(relation)} if exists {relation}{self.cascade}"

    def rename(self, relation: Relation, new: Relation) -> str:
        return f"alter {self.kind(relation)} {relation} rename to {new.include(database=False, schema=False)}"

    def truncate(self, relation: Relation) -> str:
        return f"truncate table {relation}"

    def add_column(self, relation: Relation, column: str, data_type: str) -> str:
        return f"alter table {relation} add column {column} {data_type}"

    def drop_column(self, relation: Relation, column: str) -> str:
        return f"alter table {relation} drop column {column}"

    def retype_column(self, relation: Relation, column: str, data_type: str) -> str:
        return f"alter table {relation} alter column {column} type {data_type}"

    def create_index(self, relation: Relation, name: str, index: Config) -> str:
        unique = "unique " if index.get("unique") else ""
        return f"create {unique}index {name} on {relation} ({', '.join(index['columns'])})"

    def comment_on(self, relation: Relation, comment: str) -> str:
        return f"comment on {self.kind(relation)} {relation} is {self.text(comment)}"

    def comment_on_column(self, relation: Relation, column: str, comment: str) -> str:
        return f"comment on column {relation}.{column} is {self.text(comment)}"

    def show_grants(self, relation: Relation) -> str:
        """A query for `grantee` and `privilege_type`, without the current user's own privileges."""
        return (
            "select grantee, privilege_type from information_schema.table_privileges where grantee <> current_user"
            f" and table_schema = {self.text(relation.schema)} and table_name = {self.text(relation.identifier)}"
        )

    def grantee(self, stored_name: str) -> str:
        """A name that `show_grants` gave, as a statement must spell it."""
        return stored_name if stored_name.upper() == "PUBLIC" else Relation.quoted(stored_name)

    def grant(self, relation: Relation, privilege: str, grantees: Sequence[str]) -> str:
        return f"grant {privilege} on {relation} to {', '.join(grantees)}"

    def revoke(self, relation: Relation, privilege: str, grantees: Sequence[str]) -> str:
        return f"revoke {privilege} on {relation} from {', '.join(grantees)}"

    def constraint(self, constraint: Constraint) -> str:
        """Its text in a column's definition or, for a model's constraint, in the table's."""
        columns = f" ({', '.join(constraint.columns)})" if isinstance(constraint, ModelConstraint) else ""
        extra = constraint.expression or ""
        target = f"{constraint.to} ({', '.join(constraint.to_columns)})" if constraint.to else extra
        forms = {
            "not_null": f"not null {extra}",
            "unique": f"unique{columns} {extra}",
            "primary_key": f"primary key{columns} {extra}",
            "foreign_key": f"{columns and f'foreign key{columns} '}references {target}",
            "check": f"check ({extra})",
            "custom": extra,
        }
        if constraint.type not in forms:
            raise CatalogError(f"a constraint's type is one of {', '.join(forms)}, not '{constraint.type}'")
        name = f"constraint {constraint.name} " if constraint.name and columns else ""
        return name + forms[constraint.type].strip()

    # Changing rows

    def insert(self, target: Relation, columns: Sequence[str], source: object) -> str:
        names = ", ".join(columns)
        return f"insert into {target} ({names}) select {names} from {source}"

    def delete(self, target: Relation, conditions: Sequence[str]) -> str:
        return f"delete from {target} as {DESTINATION} where {_all(conditions)}"

    def delete_matching(
        self, target: Relation, source: Relation, keys: Sequence[str], predicates: Sequence[str]
    ) -> str:
        names = ", ".join(keys)
        where = _all([f"({names}) in (select {names} from {source})", *predicates])
        if DESTINATION.lower() in where.lower():
            return self.delete(target, [where])
        return f"delete from {target} where {where}"  # unaliased, since predicates may name the table

    def merge(
        self,
        target: Relation,
        source: object,
        conditions: Sequence[str],
        updated: Sequence[str],
        inserted: Sequence[str],
    ) -> str:
        assignments = ", ".join(f"{column} = {SOURCE}.{column}" for column in updated)
        values = ", ".join(f"{SOURCE}.{column}" for column in inserted)
        return (
            f"merge into {target} as {DESTINATION} using {source} as {SOURCE} on {_all(conditions)}\n"
            + (f"when matched then update set {assignments}\n" if updated else "")
            + f"when not matched then insert ({', '.join(inserted)}) values ({values})"
        )

    def insert_overwrite(
        self, target: Relation, source: Relation, columns: Sequence[str], config: Config
    ) -> str:
        return f"insert overwrite {target} select {', '.join(columns)} from {source}"

    def update_from(self, target: Relation, source: Relation, column: str, conditions: Sequence[str]) -> str:
        """Copy one column from the matching rows of `source`."""
        return (
            f"update {target} as {DESTINATION} set {column} = {SOURCE}.{column}"
            f" from {source} as {SOURCE} where {_all(conditions)}"
        )


def _all(conditions: Sequence[str]) -> str:
    return " and ".join(f"({condition})" for condition in conditions)
