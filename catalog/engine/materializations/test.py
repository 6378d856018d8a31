"""A data test: count the rows that its query gives, and keep them if asked to."""

from collections.abc import Mapping
from typing import Any

from catalog.artifacts.nodes import ANY_ROW_THRESHOLDS
from catalog.engine.context import RunContext
from catalog.engine.materializations.steps import replace, run_main
from catalog.warehouses.core.relation import Relation


def test(context: RunContext) -> list[Relation]:
    config, warehouse = context.node.config, context.warehouse
    sql, limit, stored = context.values["sql"], config["limit"], []
    counts_all = limit is not None and _limit_changes_verdict(config)
    if context.call("should_store_failures"):
        rows = context.call("get_limit_subquery_sql", sql, limit)
        kind = "view" if config["store_failures_as"] == "view" else "table"

        def create(relation: Relation) -> None:
            if kind == "view":
                statement = context.call("create_view_as", relation, rows)
            else:
                statement = context.call("create_table_as", False, relation, rows)
            warehouse.run(statement, tracked=True)

        warehouse.session.begin()
        stored.append(replace(context, kind, create))
        warehouse.session.commit()
        context.node.relation_name = context.this.render()  # parsing knows the config, but not the flag
        if not counts_all:
            sql, limit = f"select * from {stored[0]}", None
    if counts_all:
        limit = None
    settings = (config[key] for key in ("fail_calc", "warn_if", "error_if"))
    run_main(context, context.call("get_test_sql", sql, *settings, limit))
    return stored


def _limit_changes_verdict(config: Mapping[str, Any]) -> bool:
    """A test that asks only whether any row fails can stop at its limit. Any other must see every row."""
    calculation, *thresholds = (
        str(config[key]).replace(" ", "").lower() for key in ("fail_calc", "warn_if", "error_if")
    )
    asks_for_any = calculation == "count(*)" and all(each in ANY_ROW_THRESHOLDS for each in thresholds)
    return not asks_for_any or int(config["limit"]) < 1
