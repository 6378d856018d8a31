"""The steps that materializations are made of."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from catalog.engine.context import RunContext
from catalog.templating.objects import StoredResult
from catalog.templating.python import run_python
from catalog.warehouses.relation import Relation


@contextmanager
def between_hooks(context: RunContext) -> Iterator[None]:
    """One transaction holds the body and the hooks, but for those that ask to be outside it."""
    before, after = context.lookup("pre_hooks"), context.lookup("post_hooks")
    context.call("run_hooks", before, inside_transaction=False)
    context.warehouse.begin()
    context.call("run_hooks", before, inside_transaction=True)
    yield
    context.call("run_hooks", after, inside_transaction=True)
    context.warehouse.commit()
    context.call("run_hooks", after, inside_transaction=False)


def run_main(context: RunContext, code: str, language: str = "sql") -> None:
    """Run the statement that is reported as the node's."""
    context.write(code)
    result = run_python(context, code) if language == "python" else context.warehouse.run(code, tracked=True)
    context.results["main"] = StoredResult(result)


def create_table(context: RunContext, relation: Relation, *, temporary: bool = False) -> None:
    """From the node's own code, SQL or Python."""
    language = context.node.language
    arguments = (temporary, relation, context.values["sql"], *([language] if language != "sql" else []))
    run_main(context, context.call("create_table_as", *arguments), language)


def replace(context: RunContext, kind: str, create: Callable[[Relation], object]) -> Relation:
    """Build the node under another name, and swap it in only once it is whole."""
    warehouse, target = context.warehouse, context.this.incorporate(type=kind)
    existing = warehouse.relations.get(target)
    if existing is None and warehouse.transactional_ddl:
        create(target)
    else:
        built = context.call("make_intermediate_relation", target)
        context.call("drop_relation_if_exists", warehouse.relations.get(built))
        create(built)
        if existing is None:
            warehouse.rename_relation(built, target)
        else:
            warehouse.replace_relation(existing, built, target)
    warehouse.relations.add(target)
    return target


def finish(context: RunContext, relation: Relation, *, is_new: bool) -> None:
    if is_new and not relation.is_view:
        context.call("create_indexes", relation)
    context.call("apply_grants", relation, context.node.config.get("grants"), not is_new)
    if context.node.config.get("persist_docs"):
        context.call("persist_docs", relation, context.model)


@contextmanager
def scratch_table(context: RunContext, suffix: str = "__dbt_tmp") -> Iterator[Relation]:
    """A name for a table that is dropped afterwards."""
    warehouse = context.warehouse
    relation = context.call("make_temp_relation", context.this, suffix).incorporate(type="table")
    if not warehouse.has_temporary_tables:
        warehouse.drop_relation(relation)  # left by a run that was killed
    yield relation
    warehouse.drop_relation(relation)
