"""A model whose rows are kept in files, with a view that reads them."""

import re
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING

from catalog.engine.context import RunContext
from catalog.engine.materializations.guards import sources_above
from catalog.engine.materializations.models import table
from catalog.engine.materializations.steps import between_hooks, create_table, finish, replace
from catalog.errors import CatalogError
from catalog.templating.builtins.external import files_of
from catalog.warehouses.core.relation import Relation
from catalog.warehouses.duckdb.file_swap import FileSwap

if TYPE_CHECKING:
    from catalog.warehouses.duckdb.external import ExternalFiles

_FILE_IN_SQL = re.compile(r"'([^'\n]+\.(?:parquet|csv|tsv|json|jsonl|ndjson)(?:\.gz|\.zst)?)'", re.IGNORECASE)


def external(context: RunContext) -> list[Relation]:
    node, warehouse = context.node, context.warehouse
    for key in ("plugin", "glue_register"):
        if node.config.get(key):
            raise CatalogError(f"Catalog doesn't support dbt-duckdb's plugins, and so not the config `{key}`")
    files = files_of(context, node.alias, node.config)
    path = files.path
    if context.shared.flags.empty and (path is None or path.exists()):
        return table(context)  # a dry run must not empty files that others read
    _refuse_sharing(context, files)
    if path:
        _refuse_overwriting(context, files, path)
    with between_hooks(context):
        rows = warehouse.ddl.reserve(
            warehouse.names.suffixed(context.this, "__dbt_tmp").incorporate(type="table")
        )
        create_table(context, rows)
        columns = warehouse.inspector.get_columns_in_relation(rows)
        has_rows = bool(warehouse.session.first_row(f"select 1 from {rows}"))
        if append := context.append:  # files change before the commit, which a killed run never reaches
            append.reach("unknown")
            if path:
                warehouse.session.after("rollback", lambda: append.reach(None))
        if path:
            _replace_files(context, files, path, rows)
        else:
            warehouse.run(files.copy(rows, files.location))
        warehouse.ddl.drop_relation(rows)
        query = files.query([column.name for column in columns])
        if not has_rows and not _holds_columns(files):
            query = f"select {', '.join(f'null::{c.dtype} as {c.quoted}' for c in columns)} where false"
        view = replace(context, "view", lambda new: warehouse.run(context.call("create_view_as", new, query)))
        finish(context, view)
    return [view]


def _holds_columns(files: "ExternalFiles") -> bool:
    """Whether the files have columns and types to read, when no row was written."""
    if not files.pattern:
        return files.format == "parquet"
    return any(files.path.glob(files.pattern)) if files.path else not files.is_on("overwrite")


def _replace_files(context: RunContext, files: "ExternalFiles", path: Path, rows: Relation) -> None:
    """They change with the transaction: a rollback brings the old ones back."""
    session, swap = context.warehouse.session, FileSwap(path)
    swap.prepare()
    session.after("rollback", swap.undo)
    session.after("commit", swap.finish)
    is_filled = path.is_dir() and any(each.is_file() for each in path.rglob("*"))
    if is_filled and not any(map(files.is_on, ("overwrite", "overwrite_or_ignore", "append"))):
        raise CatalogError(
            f"{files.location} has files already: add `overwrite`, `overwrite_or_ignore` or `append` to `options`"
        )
    context.warehouse.run(files.copy(rows, str(swap.staged)))
    if files.pattern:
        swap.staged.mkdir(exist_ok=True)
    if is_filled:
        swap.carry_over(dropped=set(path.glob(files.pattern)) if files.is_on("overwrite") else set())
    swap.swap()


def _refuse_sharing(context: RunContext, files: "ExternalFiles") -> None:
    """Refuse a location that another model writes too, as two with one alias in different schemas do by default."""
    node, location = context.node, context.node.config.get("location")
    if "{" in str(location) or files.is_on("append") or files.is_on("overwrite_or_ignore"):
        return  # each may render it differently, or means to add to the other's files
    for other in context.runtime.manifest.nodes.values():
        if other.materialized != "external" or other.unique_id == node.unique_id:
            continue
        is_alike = other.config.get("location") == location and (location or other.alias == node.alias)
        if is_alike and files_of(context, other.alias, other.config).location == files.location:
            raise CatalogError(
                f"the model {other.name} writes {files.location} too: give each its own `location`"
            )


def _refuse_overwriting(context: RunContext, files: "ExternalFiles", path: Path) -> None:
    project = context.runtime.workspace.root.folder.resolve()
    if project.is_relative_to(path):
        raise CatalogError(
            f"its `location`, {files.location}, holds the project: give it a folder of its own"
        )
    if path.exists() and path.is_dir() != bool(files.pattern):
        found, needed = ("folder", "file") if path.is_dir() else ("file", "folder")
        raise CatalogError(f"its `location`, {files.location}, is a {found}, and the model writes a {needed}")
    written = [path] if path.exists() else []
    if files.pattern:
        written = list(path.glob(files.pattern))
    for name, owner in _inputs(context).items():
        pattern = (project / Path(name).expanduser()).resolve()
        if any(fnmatch(str(file), str(pattern)) for file in written):
            raise CatalogError(f"it would overwrite {name}, which {owner}: give the model another `location`")


def _inputs(context: RunContext) -> dict[str, str]:
    """The files that no run could bring back, each with how to describe it."""
    runtime = context.runtime
    inputs = dict.fromkeys(_FILE_IN_SQL.findall(context.values["sql"]), "it reads")
    for source in sources_above(context):
        location = context.warehouse.names.relation_for(source).stand_in or ""
        for name in re.findall(r"'([^']*[./][^']*)'", location):
            inputs[name] = f"is the source {source.source_name}.{source.name}"
    for node in runtime.manifest.nodes.values():
        if node.resource_type == "seed":
            inputs[runtime.shared.shown_path(node)] = f"is the seed {node.name}"
    return inputs
