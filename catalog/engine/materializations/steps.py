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
    if context.node.config.get("sql_header") or context.node.language != "sql":
        context.warehouse.connection.has_own_state = True
    context.call("run_hooks", before, inside_transaction=True)
    with context.warehouse.unsettled():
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
    existing = warehouse.relations.get(target) or _recovered(context, target)
    swaps = kind in warehouse.renamable and (existing is not None or not warehouse.transactional_ddl)
    built = context.call("make_intermediate_relation", target) if swaps else target
    if swaps:
        context.call("drop_relation_if_exists", warehouse.relations.get(built))
        if not warehouse.transactional_ddl:
            warehouse.after("rollback", lambda: warehouse.drop_relation(built))
    elif existing and not (existing.is_view and target.is_view):  # such a view is replaced in one statement
        warehouse.set_aside(existing)
    create(built)
    if not target.is_view and warehouse.renames_indexed_tables:
        context.call("create_indexes", built)  # before the swap, which makes readers wait
    if swaps and existing:
        warehouse.replace_relation(existing, built, target)
    elif swaps:
        warehouse.rename_relation(built, target)
    if not target.is_view and not warehouse.renames_indexed_tables:
        context.call("create_indexes", target)
    warehouse.relations.add(target)
    return target


def _recovered(context: RunContext, target: Relation) -> Relation | None:
    """The previous table, if a run was killed between the two renames of a swap."""
    warehouse = context.warehouse
    if warehouse.transactional_ddl or not (backup := warehouse.relations.get(warehouse.backup_of(target))):
        return None
    warehouse.rename_relation(backup, target)
    return target.incorporate(type=backup.type)


def finish(context: RunContext, relation: Relation) -> None:
    # Even a new relation can have grants to revoke: default privileges, or those kept under its name.
    context.call("apply_grants", relation, context.node.config.get("grants"), True)
    if context.node.config.get("persist_docs"):
        context.call("persist_docs", relation, context.model)


def scratch_table(context: RunContext, suffix: str = "__dbt_tmp") -> Relation:
    """A name for a table that is dropped once the node has ended, since a DROP may commit."""
    warehouse = context.warehouse
    relation: Relation = context.call("make_temp_relation", context.this, suffix).incorporate(type="table")
    warehouse.after("commit", lambda: warehouse.drop_relation(relation))
    if not warehouse.has_temporary_tables:
        warehouse.drop_relation(relation)  # left by a run that was killed
        warehouse.after("rollback", lambda: warehouse.drop_relation(relation))
    return relation
