"""Models that are built afresh each time."""

from catalog.engine.context import RunContext
from catalog.engine.materializations.steps import between_hooks, create_table, finish, replace, run_main
from catalog.templating.python import calling_code
from catalog.warehouses.relation import Relation


def view(context: RunContext) -> list[Relation]:
    def create(relation: Relation) -> None:
        run_main(context, context.call("create_view_as", relation, context.values["sql"]))

    with between_hooks(context):
        relation = replace(context, "view", create)
        finish(context, relation, is_new=True)
    return [relation]


def table(context: RunContext) -> list[Relation]:
    with between_hooks(context):
        relation = replace(context, "table", lambda relation: create_table(context, relation))
        finish(context, relation, is_new=True)
    return [relation]


def materialized_view(context: RunContext) -> list[Relation]:
    """Refreshed in place, and only rebuilt on request. Where there are none, a table holds the same rows."""
    if not context.warehouse.has_materialized_views:
        return table(context)

    def create(relation: Relation) -> None:
        run_main(
            context, context.call("get_create_materialized_view_as_sql", relation, context.values["sql"])
        )

    with between_hooks(context):
        relation = context.warehouse.relations.get(context.this)
        if (
            is_new := relation is None
            or not relation.is_materialized_view
            or context.call("should_full_refresh")
        ):
            relation = replace(context, "materialized_view", create)
        else:
            run_main(context, context.call("refresh_materialized_view", relation))
        assert relation
        finish(context, relation, is_new=is_new)
    return [relation]


def execute_python(context: RunContext) -> list[Relation]:
    """The model makes whatever it makes by itself, outside any transaction of ours."""
    with between_hooks(context):
        context.warehouse.commit()
        run_main(context, calling_code(context.values["sql"]), "python")
    context.warehouse.relations.forget()
    return []
