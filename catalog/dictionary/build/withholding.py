"""Keeping unpublished nodes, and the code of hidden ones, out of what is published.

A node outside the selection is *withheld*: it gets no entry. One with `docs: {show: false}` is *hidden*: it
keeps its name, columns and edges, but not its code. Either could still show through another node, in compiled
SQL that inlines it or in an error message.
"""

import re
from collections.abc import Set
from functools import cached_property

from msgspec.structs import replace

from catalog.artifacts.history import Outcome
from catalog.artifacts.lineage import Lineage, NodeLineage
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.nodes import Node, Tabular
from catalog.artifacts.reader import Artifacts
from catalog.dictionary.build.clauses import without_sql
from catalog.dictionary.build.nodes import is_hidden
from catalog.dictionary.build.redaction.messages import COUNTED
from catalog.dictionary.entries import Details, Entry
from catalog.graph.dag import Dag

_LEFT_OUT = "The message is left out, since it could quote something that isn't published."
_NO_CTE = " /* a model whose SQL isn't published */"
_GENERATED_AFFIX = re.compile(r"__dbt_(?:_cte__|\w+)")  # around a model's name, in its CTE or scratch table


def withhold(artifacts: Artifacts, lineage: Lineage, selected: Set[str] | None) -> tuple[Artifacts, Lineage]:
    """Copies in which no node's SQL or messages tell of a withheld node, or quote a hidden ephemeral model."""
    manifest = artifacts.manifest
    if selected is None and not any(
        node.is_ephemeral and is_hidden(node) for node in manifest.nodes.values()
    ):
        return artifacts, lineage
    censor = _Censor(manifest, selected)
    nodes, traced = dict(manifest.nodes), dict(lineage.nodes)
    for id_, inlined in censor.inlined.items():
        nodes[id_] = _without_ctes(manifest.nodes[id_], inlined)
        if id_ in traced:
            traced[id_] = _moved_up(traced[id_], _lines(manifest.nodes[id_]) - _lines(nodes[id_]))
    for id_, each in traced.items():
        if each.problems:
            quotes_error = id_ in artifacts.compile_errors
            problems = [
                replace(
                    problem, reason=censor.message(id_, problem.reason, is_error=quotes_error), nearest=None
                )
                for problem in each.problems
            ]
            traced[id_] = replace(each, problems=list(dict.fromkeys(problems)))
    relations = artifacts.warehouse.relations
    unread = {
        id_: replace(facts, error=censor.message(id_, facts.error, is_error=False))
        for id_, facts in relations.items()
        if facts.error
    }
    artifacts = replace(
        artifacts,
        manifest=replace(manifest, nodes=nodes),
        warehouse=replace(artifacts.warehouse, relations=relations | unread),
        outcomes={id_: censor.outcome(id_, each) for id_, each in artifacts.outcomes.items()},
        compile_errors={id_: censor.message(id_, each) for id_, each in artifacts.compile_errors.items()},
    )
    return artifacts, replace(lineage, nodes=traced)


def without_code(entry: Entry) -> Entry:
    """A hidden node's entry. `diff` still needs the code, and finds it in `details.with_code`."""
    result = entry.health.result
    return replace(
        entry,
        sql="",
        columns=[replace(column, steps=[], accepted_values=()) for column in entry.columns],
        clauses=list(map(without_sql, entry.clauses)),
        problems=[
            replace(problem, reason="its code is hidden", line=None, column=None, nearest=None)
            for problem in entry.problems[:1]
        ],
        tests=[
            replace(test, outcome=test.outcome and replace(test.outcome, message=None))
            for test in entry.tests
        ],
        health=replace(entry.health, result=result and replace(result, message=None)),
        details=Details(with_code=entry),
    )


class _Censor:
    def __init__(self, manifest: Manifest, selected: Set[str] | None) -> None:
        self._nodes, self._selected = manifest.graph_nodes(), selected
        self._withheld = set() if selected is None else self._nodes.keys() - selected
        dag = Dag.of(self._nodes)
        self._below_withheld = dag.descendants(self._withheld)
        # For each node, the withheld and hidden ephemeral models that its compiled SQL includes.
        self.inlined: dict[str, set[str]] = {}
        ephemeral = {id_: node for id_, node in manifest.nodes.items() if node.is_ephemeral}
        inlining = Dag({id_: ephemeral.keys() & dag.parents[id_] for id_ in manifest.nodes})
        for id_, node in ephemeral.items():
            if id_ in self._withheld or is_hidden(node):
                for reader in inlining.descendants([id_]):
                    self.inlined.setdefault(reader, set()).add(id_)

    def outcome(self, id_: str, outcome: Outcome) -> Outcome:
        message = outcome.message
        if not message or outcome.status in ("success", "pass") or COUNTED.fullmatch(message):
            return outcome
        if outcome.status == "skipped":  # its message names the node that failed
            return replace(outcome, message=None)
        return replace(outcome, message=self.message(id_, message))

    def message(self, id_: str, text: str, *, is_error: bool = True) -> str:
        """A warehouse's or a macro's error may quote any column or view upstream, so none below one is safe."""
        if id_ in self._withheld or id_ in self.inlined or (is_error and id_ in self._below_withheld):
            return _LEFT_OUT
        words = _words(text)
        return _LEFT_OUT if any(name <= words for name in self._withheld_names) else text

    @cached_property
    def _withheld_names(self) -> set[frozenset[str]]:
        nodes = [self._nodes[id_] for id_ in self._withheld]
        names = [node.name for node in nodes] + [n.table_name for n in nodes if isinstance(n, Tabular)]
        return set(filter(None, map(_words, names)))


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", _GENERATED_AFFIX.sub(" ", text.lower())))


def _without_ctes(node: Node, models: set[str]) -> Node:
    """If the manifest doesn't say which part of the compiled SQL is such a model's, all of it goes."""
    sql, ctes = node.compiled_code or "", {cte.id: cte.sql for cte in node.extra_ctes}
    for id_ in models:
        if not ctes.get(id_) or ctes[id_] not in sql:
            return replace(node, compiled_code="")
        sql = sql.replace(ctes[id_], _NO_CTE)
    return replace(node, compiled_code=sql)


def _lines(node: Node) -> int:
    return (node.compiled_code or "").count("\n")


def _moved_up(lineage: NodeLineage, lines: int) -> NodeLineage:
    """Line numbers count in the compiled SQL, where a node's own code comes after every inlined CTE."""

    def moved(line: int) -> int:
        return max(line - lines, 0)

    columns = {
        name: replace(column, steps=[replace(step, line=moved(step.line)) for step in column.steps])
        for name, column in lineage.columns.items()
    }
    return replace(
        lineage,
        columns=columns,
        clauses=[replace(clause, line=moved(clause.line)) for clause in lineage.clauses],
        indirect=[replace(use, line=moved(use.line)) for use in lineage.indirect],
        problems=[replace(problem, line=moved(problem.line or 0) or None) for problem in lineage.problems],
    )
