"""`check`: parse, compile with no warehouse, trace, and run the rules of `catalog.checking`."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from catalog.api.affected import invoke
from catalog.api.consumers import with_checked_consumers
from catalog.api.invocation import Invocation
from catalog.api.offline import OfflineCompilation, compile_offline
from catalog.artifacts.lineage import Lineage
from catalog.artifacts.nodes import GraphNode
from catalog.artifacts.reader import Artifacts
from catalog.checking.checker import check, in_order
from catalog.checking.findings import CheckReport, Finding, Severity, Unchecked
from catalog.checking.places import Files
from catalog.checking.subject import Subject
from catalog.errors import CatalogError, ProjectErrors
from catalog.events import Event, Report
from catalog.flags import Flags
from catalog.lineage.tests_and_metrics import needs_no_sql
from catalog.project.workspace import Workspace, open_workspace


def check_project(flags: Flags, report: Report, consumers: Sequence[str | Path] = ()) -> CheckReport:
    """Raises only if it can't run. A mistake in the project's files is one of the problems."""
    warnings: list[Event] = []

    def keep_warnings(event: Event) -> None:
        if event.level == "warn" and event.path:
            warnings.append(event)
        else:
            report(event)

    workspace = open_workspace(replace(flags, offline=True), keep_warnings)
    files = _files(workspace)
    errors: list[CatalogError] = []
    result = CheckReport()
    try:
        invocation = invoke(workspace, is_check=True)
        errors = invocation.project.errors
        result = _check(invocation, files, consumers)
    except ProjectErrors as failure:
        errors = [*errors, failure]
    except CatalogError:
        if not errors:  # otherwise it follows from them, as with a cycle or a selector of a broken node
            raise
    problems = [*result.problems, *_parse_errors(errors, files)]
    if workspace.flags.treatment("Note") == "error":
        problems = [replace(each, severity="error") for each in problems]
    for warning in warnings:
        is_error = workspace.flags.treatment(warning.name) == "error"
        problems.append(replace(_ignored(warning, files), severity="error" if is_error else "warning"))
    return replace(result, problems=in_order(problems, workspace.secrets))


def _parse_errors(errors: list[CatalogError], files: Files) -> Iterator[Finding]:
    for error in ProjectErrors(errors).errors if errors else ():
        yield Finding.at(files.at(error.path, error.line), "error", "parse_error", error.message)


def _ignored(warning: Event, files: Files) -> Finding:
    message = _without_place(warning.message, warning.path, warning.line)
    return Finding.at(files.at(warning.path, warning.line), "warning", "ignored_setting", message)


def portal_problems(
    artifacts: Artifacts, lineage: Lineage, selected: Collection[str] | None, origin: Invocation | Path
) -> list[Finding]:
    """For `docs serve --watch`: the same rules, on what a portal was just made from."""
    if isinstance(origin, Invocation):
        subject = Subject(artifacts, lineage, _files(origin.workspace), selected, _undefined(origin))
    else:  # dbt's target folder is usually in its project
        subject = Subject(artifacts, lineage, Files(origin.absolute().parent, {}), selected)
    return check(subject).problems


def _files(workspace: Workspace) -> Files:
    return Files(workspace.root.folder, {package.name: package.prefix for package in workspace.packages})


def _undefined(invocation: Invocation) -> dict[str, dict[str, str]]:
    reads = invocation.project.shared.renders.reads
    return {id_: each.undefined for id_, each in reads.items() if each.undefined}


def _check(invocation: Invocation, files: Files, consumers: Sequence[str | Path]) -> CheckReport:
    nodes = invocation.manifest.graph_nodes()
    selected = {id_ for id_ in invocation.choose() if nodes[id_].resource_type != "operation"}
    # Most nodes are built-in tests, whose arguments say which columns they read.
    tests = {id_ for id_ in selected if needs_no_sql(nodes[id_])}
    compiled = compile_offline(
        invocation, (selected - tests).union(*(nodes[t].depends_on.nodes for t in tests))
    )
    tracer = compiled.tracer()
    with compiled.runner:
        lineage = tracer.trace_all()
        subject = Subject(
            compiled.artifacts, lineage, files, selected, _undefined(invocation), tracer.relations
        )
        subject = with_checked_consumers(subject, invocation, compiled.runner, consumers)
    return check(subject, _of_compiling(compiled, subject))


def _of_compiling(compiled: OfflineCompilation, subject: Subject) -> Iterator[Finding | Unchecked]:
    for id_, need in compiled.uncompiled.items():
        if id_ in subject.nodes:
            yield Unchecked(id_, "needs_warehouse", need.message)
    for id_, error in compiled.errors.items():
        if id_ not in subject.nodes:
            continue
        if compiled.invocation.project.errors:  # it may only miss a model or a macro that didn't parse
            yield Unchecked(id_, "parse_error", subject.artifacts.compile_errors[id_])
        else:
            yield _compile_error(subject.nodes[id_], error, subject)


def _compile_error(node: GraphNode, error: CatalogError, subject: Subject) -> Finding:
    id_, files = node.unique_id, subject.files
    severity: Severity = "warning" if node.resource_type == "analysis" else "error"
    is_in_yaml = error.line is None and (error.path or "").endswith((".yml", ".yaml"))
    place = files.in_yaml(node) if is_in_yaml else files.at(error.path, error.line)
    masked = subject.artifacts.compile_errors[id_]
    message = _without_place(masked, error.path, error.line)
    return Finding.at(place, severity, "compile_error", message, id_)


def _without_place(message: str, path: str | None, line: int | None) -> str:
    return message.removeprefix(str(CatalogError("", path, line)))
