"""The problems that tracing found in the SQL of models, tests and metrics."""

from collections.abc import Iterator

from catalog.artifacts.lineage import Problem
from catalog.artifacts.nodes import GraphNode, Node, tested_node
from catalog.checking.findings import Finding, Place, Severity, Unchecked
from catalog.checking.subject import Subject, is_plainly_materialized, named_in
from catalog.lineage.dialects.adapters import dialect_of
from catalog.spelling import is_typo

_CODES = {
    "no_such_name": "unknown_column",
    "no_such_field": "unknown_field",
    "doubtful_table": "unknown_table",
}
_ABOUT_NAMES = ("no_such_name", "no_such_field", "column_count")


def queries(subject: Subject) -> Iterator[Finding | Unchecked]:
    """Models, snapshots and analyses."""
    for id_, traced in subject.lineage.nodes.items():
        node = subject.nodes.get(id_)
        if not isinstance(node, Node) or id_ in subject.artifacts.compile_errors:
            continue
        problems = traced.problems + traced.mistakes
        doubt = next((each for each in problems if each.code == "parent_unbuilt"), None)
        if doubt:  # its SQL isn't what a build would run
            yield Unchecked(id_, "parent_unbuilt", doubt.reason)
            continue
        yield from (found for problem in problems if (found := _judged(subject, node, problem)))


def consumers(subject: Subject) -> Iterator[Finding | Unchecked]:
    """Tests, semantic models and metrics."""
    said: set[str] = set()  # a metric repeats the problems of its semantic model, which comes before it
    for id_, problems in subject.lineage.consumer_problems.items():
        if (node := subject.nodes.get(id_)) is None:
            continue
        for problem in problems:
            if node.resource_type == "metric" and problem.reason in said:
                continue
            if node.resource_type == "semantic_model":
                said.add(problem.reason)
            if found := _judged(subject, node, problem):
                yield found


def unknown_inputs(subject: Subject) -> Iterator[Unchecked]:
    """The names that tracing took on trust, as columns of a table whose columns aren't all known."""
    reads = {
        id_: traced.required for id_, traced in subject.lineage.nodes.items()
    } | subject.lineage.consumers
    is_open: dict[str | None, bool] = {None: True}
    for id_, refs in reads.items():
        trusted: dict[str, list[str]] = {}
        for ref in refs if id_ in subject.nodes else ():
            if ref.node not in is_open:
                is_open[ref.node] = not subject.knows_all_columns(ref.node or "")
            if is_open[ref.node]:
                trusted.setdefault(ref.node or ref.relation or "", []).append(ref.column)
        for table, names in trusted.items():
            known = subject.known_columns(table)
            if unknown := [name for name in names if name not in known]:
                listed = ", ".join(unknown[:5]) + (", …" if unknown[5:] else "")
                yield Unchecked(id_, "columns_unknown", f"the columns of {table} are not all known: {listed}")


def code_of(problem: Problem) -> str:
    return _CODES.get(problem.code or "", problem.code or "")


def _judged(subject: Subject, node: GraphNode, problem: Problem) -> Finding | Unchecked | None:
    """None for a problem that isn't worth reporting."""
    id_, parents = node.unique_id, node.depends_on.nodes
    code = code_of(problem)
    if problem.fault != "sql" and problem.code != "doubtful_table":
        return Unchecked(id_, code, problem.reason)
    if doubt := _doubt(subject, node, problem):
        return Unchecked(id_, "outside_sql", f"{problem.reason}, but {doubt}")
    if isinstance(node, Node) and problem.code == "syntax_error" and _inlines_a_syntax_error(subject, node):
        return Unchecked(id_, "unparsed", "an ephemeral model that it reads has a syntax error")
    message, severity = problem.reason, _severity(subject, node, problem)
    if problem.code == "no_such_name" and (name := named_in(problem)):
        if subject.declared_since(id_, name):
            reason = f"`{name}` is in a source's YAML, but not in the state's catalog"
            return Unchecked(id_, "columns_unknown", reason)
        if any(subject.follows_from_typo(parent, name) for parent in parents):
            return None
        if not _is_plain_typo(name, problem.nearest) and any(map(subject.may_have_grown, parents)):
            message, severity = f"{message} that the state knows", "warning"
    if severity == "warning" and not subject.is_own(node):
        return None
    if problem.is_unused:
        message += ", in a CTE that nothing reads"
    message = _introduction(subject, node) + message
    return Finding.at(_place(subject, node, problem), severity, code, message, id_, problem.nearest)


def _is_plain_typo(name: str, nearest: str | None) -> bool:
    return nearest is not None and is_typo(name.rpartition(".")[2], nearest.rpartition(".")[2])


def _introduction(subject: Subject, node: GraphNode) -> str:
    """Names a node that is declared in YAML, where the file doesn't say which it is."""
    if isinstance(node, Node) and node.test_metadata:
        tested = subject.artifacts.manifest.graph_nodes().get(tested_node(node) or "")
        return f"in the {node.test_metadata.name} test of {(tested or node).name}, "
    if node.resource_type in ("metric", "semantic_model"):
        return f"in the {node.resource_type.replace('_', ' ')} {node.name}, "
    return ""


def _doubt(subject: Subject, node: GraphNode, problem: Problem) -> str | None:
    """Why a build may accept SQL that is wrong as it stands."""
    if not is_plainly_materialized(node):
        return f"the materialization `{node.materialized}` may not run it as a query"
    is_of_two_columns = problem.code == "impossible_cast" and "converted" in problem.reason
    if is_of_two_columns and subject.may_read_only_nulls(node.unique_id):
        return "the column may hold only nulls"
    if problem.code not in _ABOUT_NAMES:
        return None
    if node.config.get("sql_header") or "set_sql_header" in getattr(node, "raw_code", ""):
        return "its `sql_header` may declare that name"
    if not subject.reshaped.isdisjoint(node.depends_on.nodes):
        return "a hook or a materialization upstream may add columns"
    return None


def _inlines_a_syntax_error(subject: Subject, node: Node) -> bool:
    inlined = filter(None, (subject.lineage.nodes.get(cte.id) for cte in node.extra_ctes))
    return any(p.code == "syntax_error" for traced in inlined for p in traced.problems + traced.mistakes)


def _severity(subject: Subject, node: GraphNode, problem: Problem) -> Severity:
    """An error if a build runs the SQL."""
    if problem.is_unused or node.resource_type not in ("model", "snapshot", "test"):
        return "warning"
    if problem.code == "doubtful_table":
        return "warning"
    needs_rows = dialect_of(subject.artifacts.manifest.metadata.adapter_type).casts_fail_per_row
    if problem.code == "impossible_cast" and needs_rows and not subject.has_rows_read(node.unique_id):
        return "warning"
    if node.materialized == "ephemeral":  # it makes no table, and runs only inside its children
        is_read = any(
            child.startswith(("model.", "snapshot.", "test."))
            for child in subject.dag.children[node.unique_id]
        )
        if problem.code == "duplicate_column":
            is_read = _is_named_below(subject, node, named_in(problem) or "")
        return "error" if is_read else "warning"
    return "error"


def _is_named_below(subject: Subject, node: GraphNode, column: str) -> bool:
    children = filter(None, map(subject.lineage.nodes.get, subject.dag.children[node.unique_id]))
    return any(
        ref.node == node.unique_id and ref.column == column for child in children for ref in child.required
    )


def _place(subject: Subject, node: GraphNode, problem: Problem) -> Place:
    name = named_in(problem)
    if isinstance(node, Node) and not node.test_metadata:
        return subject.files.in_sql(node, problem, name)
    return subject.files.in_yaml(node, name and name.rpartition(".")[2])
