"""`clone`: making another environment's relations available in this one."""

from catalog.artifacts.nodes import Node
from catalog.artifacts.results import RunResult
from catalog.engine.context import RunContext
from catalog.engine.materializations.steps import finish, replace, run_main
from catalog.engine.materializing import succeeded
from catalog.engine.runtime import Runtime


def clone_node(runtime: Runtime, node: Node) -> RunResult:
    """As a view that points at the original."""
    context, warehouse = RunContext(runtime, node), runtime.warehouse
    warehouse.recover(context.this, node.config)
    original = runtime.deferred.get(node.unique_id)
    if original is None or original.is_ephemeral:
        reason = "the state has no such relation"
    elif warehouse.key(warehouse.relation_for(original)) == warehouse.key(context.this):
        reason = "it is the original"
    elif warehouse.relations.get(context.this) and not context.call("should_full_refresh"):
        reason = "it exists already"
    else:
        sql = f"select * from {warehouse.relation_for(original)}"
        warehouse.begin()
        relation = replace(
            context, "view", lambda view: run_main(context, context.call("create_view_as", view, sql))
        )
        finish(context, relation)
        return succeeded(context)
    return RunResult(unique_id=node.unique_id, status="success", message=f"No-op: {reason}")
