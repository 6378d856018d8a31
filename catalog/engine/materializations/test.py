"""A data test: count the rows that its query gives, and keep them if asked to."""

from catalog.engine.context import RunContext
from catalog.engine.materializations.steps import replace, run_main
from catalog.warehouses.relation import Relation


def test(context: RunContext) -> list[Relation]:
    config, warehouse = context.node.config, context.warehouse
    sql, limit, stored = context.values["sql"], config["limit"], []
    if context.call("should_store_failures"):
        rows = context.call("get_limit_subquery_sql", sql, limit)
        kind = "view" if config["store_failures_as"] == "view" else "table"

        def create(relation: Relation) -> None:
            arguments = (
                ("create_view_as", relation) if kind == "view" else ("create_table_as", False, relation)
            )
            warehouse.run(context.call(*arguments, rows), tracked=True)

        warehouse.begin()
        stored.append(replace(context, kind, create))
        warehouse.commit()
        sql, limit = f"select * from {stored[0]}", None
    run_main(
        context,
        context.call("get_test_sql", sql, config["fail_calc"], config["warn_if"], config["error_if"], limit),
    )
    return stored
