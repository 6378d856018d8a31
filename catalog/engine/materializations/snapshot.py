"""A table of every version of each row, with the same columns and ids as dbt's, so either tool can continue it."""

from catalog.engine.context import RunContext
from catalog.engine.materializations.snapshot_strategies import NEW, OLD, MetaColumns, Strategy, strategy_of
from catalog.engine.materializations.steps import (
    between_hooks,
    change_rows,
    finish,
    replace,
    run_main,
    scratch_table,
)
from catalog.errors import CatalogError
from catalog.warehouses.column import Column
from catalog.warehouses.relation import Relation
from catalog.warehouses.row_changes import NewVersions
from catalog.warehouses.statements import DESTINATION


def snapshot(context: RunContext) -> list[Relation]:
    existing = context.warehouse.relations.get(context.this)
    if existing and not existing.is_table:
        raise CatalogError(f"{existing} is a {existing.type}, and a snapshot must be a table")
    with between_hooks(context):
        history = _History(context, strategy_of(context, existing))
        relation = history.extend(existing) if existing else history.start()
        finish(context, relation)
    return [relation]


class _History:
    def __init__(self, context: RunContext, strategy: Strategy) -> None:
        self.context, self.strategy = context, strategy
        self.warehouse, self.statements = context.warehouse, context.warehouse.statements
        self.meta = MetaColumns.of(context)
        self.open_end = context.config.get("dbt_valid_to_current")
        self.keeps_deletions = strategy.hard_deletes == "new_record"
        self.key_names = [f"dbt_unique_key_{number}" for number in range(1, len(strategy.keys) + 1)]

    def start(self) -> Relation:
        def create(relation: Relation) -> None:
            run_main(self.context, self.context.call("create_table_as", False, relation, self._versions()))
            self._refuse_repeated_keys(relation)

        return replace(self.context, "table", create, at_once=False)

    def extend(self, target: Relation) -> Relation:
        """Everything is worked out before the table is touched, from one reading of the source."""
        meta, config = self.meta, self.context.node.config
        self._check_is_snapshot(target)
        source = self._staged("__dbt_src", self._versions())
        self._refuse_repeated_keys(source)
        self.warehouse.expand_target_column_types(source, target, config)
        self.context.call(
            "alter_relation_add_remove_columns",
            target,
            self.warehouse.get_missing_columns(source, target),
            [],
        )
        columns = self.warehouse.get_columns_in_relation(source)
        closed, opened = self._changes(target, source, columns)
        change = NewVersions(
            statements=self.statements,
            config=config,
            target=target,
            columns=[column.quoted for column in columns],
            added=opened,
            closed=closed,
            id=meta.scd_id,
            end=meta.valid_to,
            is_current=self._is_current(f"{DESTINATION}."),
        )
        change_rows(self.context, change)
        return target

    def _changes(
        self, target: Relation, source: Relation, columns: list[Column]
    ) -> tuple[Relation, Relation]:
        """Two tables: the id and end of each version that has ended, and the versions that have begun."""
        meta, moment = self.meta, self.context.call("snapshot_get_time")
        names = [column.quoted for column in columns]
        (kind,) = (column.data_type for column in columns if column.name.lower() == meta.valid_from.lower())
        now = self.warehouse.expressions.cast(moment, kind)  # not every warehouse unites two kinds of time
        old, new = self._keyed(target, OLD, self._is_current("keyed.")), self._keyed(source, NEW, "1 = 1")
        same_key = self._same_key(source)
        changed, old_id = self.strategy.row_changed, f"{OLD}.{meta.scd_id}"
        vanished = f"from {old} left join {new} on {same_key} where {NEW}.{meta.scd_id} is null"
        if self.keeps_deletions:  # a deleted row that returns has changed, and one that stays away hasn't
            changed += f" or {OLD}.{meta.is_deleted} = 'True'"
            vanished += f" and coalesce({OLD}.{meta.is_deleted}, 'False') <> 'True'"
        closing = (
            f"select {old_id}, {NEW}.{meta.valid_from} as {meta.valid_to}"
            f" from {old} join {new} on {same_key} where {changed}"
        )
        opening = (
            f"select {', '.join(f'{NEW}.{name}' for name in names)}"
            f" from {new} left join {old} on {same_key} where {old_id} is null or {changed}"
        )
        if self.context.scope.flags.empty:  # rows that weren't read haven't been deleted
            vanished += " and 1 = 0"
        if self.strategy.hard_deletes != "ignore":
            closing += f"\nunion all\nselect {old_id}, {now} {vanished}"
        if self.keeps_deletions:
            new_id = self.context.call("snapshot_hash_arguments", [old_id, moment])
            marks = {
                meta.scd_id: new_id,
                meta.updated_at: now,
                meta.valid_from: now,
                meta.is_deleted: "'True'",
            }
            marks = {self.warehouse.quote(name).lower(): value for name, value in marks.items()}
            items = ", ".join(marks.get(name.lower(), f"{OLD}.{name}") for name in names)
            opening += f"\nunion all\nselect {items} {vanished}"
        return self._staged("__dbt_end", closing), self._staged("__dbt_new", opening)

    def _versions(self) -> str:
        """Each row of the source, as a version that has just begun."""
        meta, at = self.meta, self.strategy.updated_at
        expressions = self.warehouse.expressions
        not_deleted = expressions.cast("'False'", expressions.type_string())  # or it may be padded text
        items = [
            "source_query.*",
            f"{self.strategy.scd_id} as {meta.scd_id}",
            f"{at} as {meta.updated_at}",
            f"{at} as {meta.valid_from}",
            f"coalesce(nullif({at}, {at}), {self.open_end or 'null'}) as {meta.valid_to}",  # a null of the right type
            *([f"{not_deleted} as {meta.is_deleted}"] if self.keeps_deletions else []),
        ]
        return f"select {', '.join(items)}\nfrom {self.statements.subquery(self.context.values['sql'], 'source_query')}"

    def _is_current(self, prefix: str) -> str:
        column = prefix + self.meta.valid_to
        return f"{column} is null" + (f" or {column} = {self.open_end}" if self.open_end else "")

    def _keyed(self, relation: Relation, alias: str, condition: str) -> str:
        """A key may be any expression, so each side computes it in a subquery of its own."""
        keys = ", ".join(
            f"{key} as {name}" for key, name in zip(self.strategy.keys, self.key_names, strict=True)
        )
        return f"(select keyed.*, {keys} from {relation} keyed where {condition}) {alias}"

    def _staged(self, suffix: str, sql: str) -> Relation:
        relation = scratch_table(self.context, suffix)
        create = self.context.call("create_table_as", True, relation, sql)
        self.warehouse.run(create, tracked=True)
        return relation

    def _refuse_repeated_keys(self, rows: Relation) -> None:
        """Each later run would multiply such rows, and history can't be rebuilt."""
        keys = ", ".join(self.key_names)
        repeated = f"select {keys} from {self._keyed(rows, NEW, '1 = 1')} group by {keys} having count(*) > 1"
        if found := self.warehouse.query(self.statements.limited(repeated, 1)).rows:
            raise CatalogError(
                f"the unique_key isn't unique: several rows have '{', '.join(map(str, found[0]))}'"
            )

    def _same_key(self, source: Relation) -> str:
        """A row with a null in its key must find its last version too, or every run would add it again."""
        is_null = " or ".join(f"{key} is null" for key in self.key_names)
        query = f"select 1 as found_row from {self._keyed(source, NEW, '1 = 1')} where {is_null}"
        match = "{old} = {new}"
        if self.warehouse.query(self.statements.limited(query, 1)).rows:  # only then, since it joins slowly
            match = "({old} = {new} or ({old} is null and {new} is null))"
        return " and ".join(match.format(old=f"{OLD}.{key}", new=f"{NEW}.{key}") for key in self.key_names)

    def _check_is_snapshot(self, target: Relation) -> None:
        meta, present = (
            self.meta,
            {column.name.lower() for column in self.warehouse.get_columns_in_relation(target)},
        )
        needed = [meta.scd_id, meta.valid_from, meta.valid_to, *([meta.is_deleted] * self.keeps_deletions)]
        if missing := [name for name in needed if name.lower() not in present]:
            raise CatalogError(
                f"{target} lacks the snapshot's columns {', '.join(missing)}: add or rename them first"
            )
