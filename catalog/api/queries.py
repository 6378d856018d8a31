"""Commands that run one query or one macro."""

import time
from typing import Any

from catalog.api.invocation import Invocation
from catalog.api.results import Preview, Run
from catalog.artifacts.nodes import Node
from catalog.artifacts.results import RunResult, RunResults
from catalog.engine.context import RunContext, standalone_context
from catalog.engine.run.query_comments import label_queries
from catalog.engine.runtime import Runtime
from catalog.errors import CatalogError, did_you_mean
from catalog.events import Event
from catalog.masking.taint import plain
from catalog.templating.inputs import tainted_settings
from catalog.templating.macros import AnyMacro
from catalog.templating.renderer import explaining_errors


def compile_inline(runtime: Runtime, sql: str) -> RunContext:
    context = standalone_context(runtime, "inline query")
    context.node.raw_code = sql
    context.compile()
    return context


def preview(invocation: Invocation, inline: str | None, limit: int) -> list[Preview]:
    if not (inline or invocation.flags.select or invocation.flags.selector):
        raise CatalogError("show needs --select or --inline")
    selected = set() if inline else invocation.choose(["model", "seed", "snapshot", "analysis", "test"])
    with invocation.runtime(selected, "read") as runtime:
        if inline:
            return [_preview(compile_inline(runtime, inline), limit)]
        return [_preview_node(runtime, invocation.manifest.nodes[id_], limit) for id_ in runtime.selected_ids]


def _preview_node(runtime: Runtime, node: Node, limit: int) -> Preview:
    if node.resource_type == "seed":
        from catalog.engine.seeds.files import read_seed_of

        seed = read_seed_of(runtime, node).typed()
        return Preview(node.name, seed.columns, seed.rows[:limit] if limit >= 0 else seed.rows)
    if node.language != "sql":
        raise CatalogError("a Python model can't be previewed", runtime.shared.shown_path(node))
    context = RunContext(runtime, node)
    context.compile()
    return _preview(context, limit)


def _preview(context: RunContext, limit: int) -> Preview:
    with explaining_errors(context.shared.shown_path(context.node)):
        if header := context.config.get("sql_header"):
            context.warehouse.run(header)
        sql = context.call("get_limit_subquery_sql", context.values["sql"], limit if limit >= 0 else None)
        result = context.warehouse.run(sql)
    return Preview(context.node.name, result.columns, result.rows)


def run_operation(invocation: Invocation) -> Run:
    macro, clock = _find_macro(invocation), time.perf_counter()
    result = RunResult(unique_id=macro.unique_id, status="success", thread_id="main", failures=0)
    with invocation.runtime((), "write") as runtime:
        try:
            label_queries(runtime, None)
            with runtime.shared.renders.recording(macro.unique_id), explaining_errors(None):
                args = tainted_settings(invocation.flags.args, "var ")
                _call(standalone_context(runtime, macro.name), macro, args)
            runtime.warehouse.session.commit()
        except CatalogError as error:
            result.status, result.failures, result.message = "error", 1, str(error)
            invocation.report(Event(f"Error in the macro {macro.name}: {error}", "error"))
    result.execution_time = time.perf_counter() - clock
    metadata = invocation.workspace.metadata("run-results", 6)
    arguments = plain(invocation.workspace.names["invocation_args_dict"])
    invocation.write(
        "run_results.json",
        RunResults(metadata=metadata, results=[result], elapsed_time=result.execution_time, args=arguments),
    )
    return Run([result])


def _call(context: RunContext, macro: AnyMacro, arguments: dict[str, Any]) -> None:
    # A package's macro reads its own vars and finds its own neighbours.
    package = macro.unique_id.split(".")[1]
    context.node.package_name = package if package in context.shared.vars else context.node.package_name
    try:
        context.bind(macro)(**arguments)
    except TypeError as error:
        raise CatalogError(str(error).replace("_this_macro", macro.name)) from error


def _find_macro(invocation: Invocation) -> AnyMacro:
    name, table = invocation.flags.macro or "", invocation.project.shared.macros
    for package in table.packages:
        if macro := table.find(name, package):
            return macro
    hint = did_you_mean(name, (macro.name for macro in table.written))
    raise CatalogError(f"no macro is named '{name}'.{hint}")
