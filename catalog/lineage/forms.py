"""One lineage from the two forms of an incremental model: what a full build runs, and what later runs do.

Lines count in the compiled SQL, which is one of the two. What only the other has is on line 0.
"""

from typing import TypeVar

from msgspec.structs import replace

from catalog.artifacts.lineage import (
    PASSINGS,
    Clause,
    ColumnLineage,
    ColumnRef,
    Form,
    Kind,
    NodeLineage,
    Passed,
    Passing,
    Problem,
    Step,
    usual_passing,
)
from catalog.artifacts.paths import flows_of

T = TypeVar("T")
CONDITIONS = ("where", "having", "qualify", "join")  # the clauses that can be a load window
_NO_CONDITION = ("true", "1=1", "1 = 1")  # what a macro writes in place of a window
_WEAKEST_FIRST: list[Kind] = [
    "passthrough",
    "rename",
    "constant",
    "expression",
    "aggregate",
    "window",
    "unknown",
]


def merged(compiled: NodeLineage, other: NodeLineage, other_form: Form) -> NodeLineage:
    problems = compiled.problems + _only_in(other.problems, compiled.problems, other_form)
    status = "partial" if problems else compiled.status
    if other.status == "unavailable":
        return replace(compiled, status=status, problems=problems)
    uses = {replace(use, line=0) for use in compiled.indirect}
    columns = {
        name: _column(column, other.columns.get(name), other_form)
        for name, column in compiled.columns.items()
    }
    indirect = compiled.indirect + [
        use for each in other.indirect if (use := replace(each, line=0)) not in uses
    ]
    used = {(ref.node, ref.column) for column in columns.values() for ref in column.sources}
    used.update((use.node, use.column) for use in indirect)
    return replace(
        compiled,
        status=status,
        problems=problems,
        mistakes=compiled.mistakes + _only_in(other.mistakes, compiled.mistakes, other_form),
        columns=columns,
        clauses=_clauses(compiled.clauses, other.clauses),
        inputs=_union(compiled.inputs, other.inputs),
        indirect=indirect,
        other_uses=[
            u for u in _union(compiled.other_uses, other.other_uses) if (u.node, u.column) not in used
        ],
        shapes_rows=_union(compiled.shapes_rows, other.shapes_rows),
        required=_union(compiled.required, other.required),
        required_fields=_union(compiled.required_fields, other.required_fields),
        undeclared_parents=_union(compiled.undeclared_parents, other.undeclared_parents),
    )


def _column(column: ColumnLineage, other: ColumnLineage | None, other_form: Form) -> ColumnLineage:
    if other is None:
        return column
    kind = max(column.kind, other.kind, key=_WEAKEST_FIRST.index)
    sources = _union(column.sources, other.sources)
    known = {(step.scope, _words(step.sql)) for step in column.steps}
    steps = [_unplaced(step) for step in other.steps if (step.scope, _words(step.sql)) not in known]
    has_flows = column.flows or other.flows
    if kind == "constant" and sources:
        kind = "expression"
    return replace(
        column,
        kind=kind,
        sources=sources,
        steps=steps + column.steps,
        type=other.type if other_form == "full" else column.type,  # a full build makes the table
        flows=_union(flows_of(column), flows_of(other)) if has_flows else [],
        passed=_passed(kind, column, other),
        conversions=column.conversions if column.conversions == other.conversions else (),
    )


def _passed(kind: Kind, *forms: ColumnLineage) -> list[Passed]:
    """How each source's value reaches the column, going by the form that hides least of it."""
    ways: dict[ColumnRef, list[Passing]] = {}
    for form in forms:
        unusual = {each.source: each.how for each in form.passed}
        for source in form.sources:
            ways.setdefault(source, []).append(unusual.get(source) or usual_passing(form.kind))
    least = (Passed(source, min(found, key=PASSINGS.index)) for source, found in ways.items())
    return [each for each in least if each.how != usual_passing(kind)]


def _clauses(compiled: list[Clause], other: list[Clause]) -> list[Clause]:
    """A condition that only one form has picks the rows of one kind of load, and not those of the table."""

    def key(clause: Clause) -> tuple[str, str]:
        return clause.kind, _words(clause.sql)

    shared = set(map(key, compiled)) & set(map(key, other))
    added = [replace(c, line=0, steps=list(map(_unplaced, c.steps))) for c in other if key(c) not in shared]
    added = [clause for clause in added if _words(clause.sql) not in _NO_CONDITION]
    return [
        replace(clause, load_window=True)
        if key(clause) not in shared and clause.kind in CONDITIONS
        else clause
        for clause in compiled + added
    ]


def _only_in(other: list[Problem], compiled: list[Problem], form: Form) -> list[Problem]:
    known, when = (
        {each.reason for each in compiled},
        "a full build" if form == "full" else "an incremental run",
    )
    return [
        replace(each, reason=f"in {when}, {each.reason}", line=None, other_form_line=each.line)
        for each in other
        if each.reason not in known
    ]


def _unplaced(step: Step) -> Step:
    return replace(step, line=0)


def _words(sql: str) -> str:
    return " ".join(sql.lower().split())


def _union(first: list[T], second: list[T]) -> list[T]:
    return first + [each for each in second if each not in first]
