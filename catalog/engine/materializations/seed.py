"""A table from a CSV file."""

from catalog.engine.context import RunContext
from catalog.engine.materializations.steps import between_hooks, finish, replace
from catalog.engine.seeds.files import read_seed_of
from catalog.templating.builtins.seeds import SEED
from catalog.warehouses.core.relation import Relation

_STEPS = ("create_csv_table", "load_csv_rows")


def seed(context: RunContext) -> list[Relation]:
    contents = context.values[SEED] = read_seed_of(context.runtime, context.node)
    is_overridden = any(
        context.shared.macros.is_overridden(step, context.node.package_name) for step in _STEPS
    )
    table = contents.typed().table if is_overridden else None

    def create(relation: Relation) -> None:
        context.values["this"] = relation  # which is where the macros load it
        for step in _STEPS:
            context.call(step, context.model, table)
        del context.values["this"]

    with between_hooks(context):
        relation = replace(context, "table", create, at_once=False)
        context.store_raw_result("main", f"INSERT {len(contents)}", "INSERT", len(contents))
        finish(context, relation)
    return [relation]
