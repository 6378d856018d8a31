"""Dashboards and saved queries that name a column or a table which the project doesn't have."""

from collections.abc import Iterator

from catalog.checking.findings import Finding, Place, Severity, Unchecked
from catalog.checking.sql_rules import code_of
from catalog.checking.subject import Subject, named_in
from catalog.consumers.nodes import ConsumerNode, Fault

_BREAKS = ("no_such_name", "no_such_field", "unknown_table", "ambiguous_column")


def broken(subject: Subject) -> Iterator[Finding | Unchecked]:
    for id_, node in subject.nodes.items():
        if not isinstance(node, ConsumerNode):
            continue
        for fault in node.faults:
            problem = fault.problem
            if problem.code not in _BREAKS:
                yield Unchecked(id_, "unresolved", fault.reason)
            elif not subject.reshaped.isdisjoint(node.depends_on.nodes):
                yield Unchecked(id_, "outside_sql", f"{problem.reason}, but a hook upstream may add columns")
            elif found := _finding(subject, node, fault):
                yield found


def _finding(subject: Subject, node: ConsumerNode, fault: Fault) -> Finding | None:
    problem, id_, name = fault.problem, node.unique_id, named_in(fault.problem) or ""
    if any(subject.follows_from_typo(parent, name) for parent in node.depends_on.nodes):
        return None
    field = f"the field `{fault.field}` of " if fault.field else ""
    message = f"in {field}the {node.type or 'exposure'} {node.label or node.name}, {problem.reason}"
    severity: Severity = "error"
    if subject.was_broken(id_, fault):
        severity, message = "warning", f"{message}, as in the state"
    elif subject.declared_since(id_, name):
        severity, message = "warning", f"{message} that the state knows"
    return Finding.at(
        _place(subject, node, fault, name), severity, code_of(problem), message, id_, problem.nearest
    )


def _place(subject: Subject, node: ConsumerNode, fault: Fault, name: str) -> Place:
    word = name.rpartition(".")[2]
    if node.resource_type == "exposure":
        return subject.files.in_yaml(node, "meta", word)
    if fault.place is None:
        return Place(None)
    place = subject.files.at(fault.place.path, fault.place.line)
    at = (place.excerpt or "").lower().find(word.lower())
    return subject.files.at(place.path, place.line, at + 1) if word and at >= 0 else place
