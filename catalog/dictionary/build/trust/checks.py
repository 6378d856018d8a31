"""Puts each test on the entries and columns that it checks."""

from collections import defaultdict
from collections.abc import Set

from msgspec.structs import replace

from catalog.artifacts.lineage import Lineage
from catalog.artifacts.nodes import GraphNode, Node, tested_node
from catalog.artifacts.reader import Artifacts
from catalog.dictionary.build.columns import Columns
from catalog.dictionary.build.trust.staleness import Staleness
from catalog.dictionary.entries import Test, TestDetails

NEVER_RUN, OUTDATED = "never run", "outdated"
_URGENCY = {"error": 0, "fail": 0, "warn": 1}


class Checks:
    """The project's tests, by the node that each is about."""

    def __init__(self, artifacts: Artifacts, staleness: Staleness) -> None:
        self._artifacts, self._staleness = artifacts, staleness
        self._summaries: dict[str, Test] = {}
        manifest = artifacts.manifest
        self.about: dict[str, list[GraphNode]] = defaultdict(list)
        self._subjects: list[tuple[GraphNode, list[str]]] = []
        tests = [node for node in manifest.nodes.values() if node.resource_type == "test"]
        for test in [*tests, *manifest.unit_tests.values()]:
            subjects = _subjects(test)
            self._subjects.append((test, subjects))
            self._summaries[test.unique_id] = self._summarize(test, subjects)
            for subject in subjects:
                self.about[subject].append(test)

    def summary(self, test: GraphNode) -> Test:
        return self._summaries[test.unique_id]

    def _summarize(self, test: GraphNode, subjects: list[str]) -> Test:
        id_ = test.unique_id
        outcome = self._artifacts.outcomes.get(id_)
        status = outcome.status if outcome else NEVER_RUN
        outdated = self._staleness.of_test(test, outcome, subjects) if outcome else ""
        if id_ in self._artifacts.compile_errors:
            status = "error"
        elif outdated and status == "pass":  # a failure stands until the test passes
            status = OUTDATED
        summary = Test(id_, test.name, test.name, status, outcome=outcome, outdated=outdated)
        summary.flips, summary.runs = self._staleness.flips(test)
        if isinstance(test, Node) and test.test_metadata:
            summary.label, summary.column = test.test_metadata.name, tested_column(test)
        return summary

    def attach(self, tables: dict[str, Columns], lineage: Lineage, selected: Set[str] | None) -> None:
        """Leaves out unselected tests, and those that read an unpublished node and so would reveal it."""
        for test, subjects in self._subjects:
            parents = dict.fromkeys([*subjects, *test.depends_on.nodes])
            is_selected = selected is None or test.unique_id in selected
            if not is_selected or not all(parent in tables for parent in parents):
                continue
            id_, details = test.unique_id, self._details(test)
            reads = [(ref.node, ref.column) for ref in lineage.consumers.get(id_, ())]
            for parent in parents:
                table, summary = tables[parent], replace(self.summary(test))
                if parent not in subjects:
                    summary.about, summary.column = subjects[0], None
                elif summary.column:
                    [summary.column] = table.spell([summary.column])
                    reads.append((parent, summary.column))
                    if (values := _accepted_values(test)) and (tested := table.find(summary.column)):
                        tested.accepted_values += values
                table.entry.tests.append(summary)
                table.entry.details.tests[id_] = details
            for node, name in reads:
                column = tables[node].find(name) if node and node in parents else None
                if column and id_ not in column.tests:
                    column.tests += (id_,)
        for table in tables.values():
            table.entry.tests.sort(
                key=lambda test: (bool(test.about), _URGENCY.get(test.status, 2), test.name)
            )

    def _details(self, test: GraphNode) -> TestDetails:
        sql = (test.compiled_code or test.raw_code) if isinstance(test, Node) else ""
        error = self._artifacts.compile_errors.get(test.unique_id)
        severity = str(test.config.get("severity") or "error").lower()
        return TestDetails(sql.strip(), test.description.strip(), severity, error)


def tested_column(test: Node) -> str | None:
    name = test.column_name or (test.test_metadata and test.test_metadata.kwargs.get("column_name"))
    return name if isinstance(name, str) else None


def _accepted_values(test: GraphNode) -> tuple[str, ...]:
    if not isinstance(test, Node) or not test.test_metadata or test.test_metadata.name != "accepted_values":
        return ()
    values = test.test_metadata.kwargs.get("values")
    return tuple(map(str, values)) if isinstance(values, list) else ()


def _subjects(test: GraphNode) -> list[str]:
    """A generic test is about the node that declares it, and a singular one about all that it reads."""
    parents = test.depends_on.nodes
    if not isinstance(test, Node):
        return parents[:1]
    if not test.test_metadata:
        return list(dict.fromkeys(parents))
    subject = tested_node(test)
    return [subject] if subject else []
