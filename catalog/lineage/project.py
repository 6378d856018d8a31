"""Lineage for every node of a project."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from catalog import limits
from catalog.artifacts.lineage import Form, Lineage, NodeLineage, Problem
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.nodes import Node, Source
from catalog.artifacts.reader import Artifacts
from catalog.lineage.borders import passed_through
from catalog.lineage.jobs import Code, Job, Outcome, Relation, SnapshotConfig
from catalog.lineage.parse.alignment import prints_only_a_window
from catalog.lineage.problems import problem
from catalog.lineage.relations import Relations
from catalog.lineage.runner import Runner
from catalog.lineage.tests_and_metrics import find_consumers
from catalog.lineage.types.planning import TypePlan
from catalog.lineage.unbuilt import with_unbuilt_parents

_TRACED = ("model", "snapshot", "analysis")
Folders = Path | Mapping[str, Path] | None  # of the project or, by name, of each of several
_PARAMETER = re.compile(r'(?:^|,)\s*"?([^\W\d]\w*)')  # its name, before any type or default
_SNAPSHOT_COLUMNS = ("dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to")


def trace_project(artifacts: Artifacts, cache_dir: Path | None = None, project: Folders = None) -> Lineage:
    """`project` is the folder of the nodes' files. Without them, no line of a file is given."""
    return Tracer(artifacts, runner_for(artifacts.manifest, cache_dir), project).trace_all()


def runner_for(manifest: Manifest, cache_dir: Path | None) -> Runner:
    return Runner(cache_dir, sum(map(_has_lineage, manifest.nodes.values())))


class Tracer:
    """Traces a project all at once, or a few nodes at a time while it is being compiled."""

    def __init__(
        self, artifacts: Artifacts, runner: Runner, project: Folders, *, is_just_parsed: bool = False
    ) -> None:
        self._is_just_parsed = is_just_parsed
        self.relations = Relations(artifacts)
        self._artifacts, self._runner, self._project = artifacts, runner, project
        self._types = TypePlan(artifacts)
        self._traced: dict[str, NodeLineage] = {}

    def trace_all(self) -> Lineage:
        manifest = self._artifacts.manifest
        with self._runner:
            self.trace([*manifest.nodes.values(), *manifest.sources.values()])
            consumers, consumer_problems = find_consumers(manifest, self.relations, self._runner)
        nodes = {
            id_: self._traced[id_] for id_ in (*manifest.nodes, *manifest.sources) if id_ in self._traced
        }
        return Lineage(nodes=nodes, consumers=consumers, consumer_problems=consumer_problems)

    def trace(self, nodes: Iterable[Node | Source]) -> None:
        """Their parents must be among them, or have been traced."""
        traceable: dict[str, Node | Source] = {}
        for node in filter(_has_lineage, nodes):
            if isinstance(node, Node) and (why := _why_unavailable(node, self._artifacts, self.relations)):
                self._traced[node.unique_id] = NodeLineage(status="unavailable", problems=[why])
            else:
                traceable[node.unique_id] = node
        self._trace_in_order(traceable)

    def trace_query(self, sql: str, asker: Node) -> Outcome:
        """A query that a node's template wrote over its parents."""
        nameless = Relation("", asker.database, asker.schema, "", is_declared=False)
        job = Job(sql, self.relations.adapter_type, nameless, self.relations.declared(asker))
        return self._runner.run([job])[0]

    def _first_line(self, node: Node) -> int | None:
        if self._is_just_parsed and node.resource_type == "model":  # its code is the whole of its file
            return 1
        folder = self._project
        if isinstance(folder, Mapping):
            folder = folder.get(self._artifacts.manifest.project_of(node.unique_id))
        return _first_line(node, folder) if folder else None

    def _cross_border(self, source: Source) -> None:
        id_, model = source.unique_id, source.depends_on.nodes[0]
        here, there = self.relations.seen_from(id_), self.relations.seen_from(model)
        own, built = here.get(id_), there.get(model)
        if own and built:
            outcome = passed_through(own, built, self._types.inferred(model), here.dialect, there.dialect)
            self._traced[id_] = outcome.lineage
            here.learn(id_, outcome)
            self._types.pass_on(id_, outcome.types)

    def _trace_in_order(self, nodes: dict[str, Node | Source]) -> None:
        """In rounds, parents first, since a model's SQL says which columns its children can read."""
        types, traced, seen_from = self._types, self._traced, self.relations.seen_from
        undeclared: dict[str, list[str]] = {}
        waiting: dict[str, set[str]] = {}
        children: dict[str, list[str]] = {}

        def is_ready(id_: str, parents: list[str]) -> bool:
            unmet = {
                parent for parent in parents if parent in nodes and parent not in traced and parent != id_
            }
            for parent in unmet:
                children.setdefault(parent, []).append(id_)
            if unmet:
                waiting[id_] = unmet
            return not unmet

        def release_children(id_: str) -> None:
            for child in children.pop(id_, ()):
                if child in waiting:
                    waiting[child].discard(id_)
                    if not waiting[child]:
                        del waiting[child]
                        ready.append(child)

        ready = [id_ for id_, node in nodes.items() if is_ready(id_, node.depends_on.nodes)]
        while ready or waiting:
            if not ready:  # tables named without `ref` can form a cycle: break it at any node
                first = next((id_ for id_ in waiting if id_ in undeclared), next(iter(waiting)))
                del waiting[first]
                ready = [first]
            round_, jobs = [], []
            for id_ in ready:  # the list grows as sources release their children
                if isinstance(node := nodes[id_], Source):
                    self._cross_border(node)
                    release_children(id_)
                else:
                    job = _job(node, undeclared.get(id_, []), seen_from(id_), self._first_line(node))
                    round_.append(node)
                    jobs.append(types.typed(job, node))
            ready = []
            for node, job, outcome in zip(round_, jobs, self._runner.run(jobs), strict=True):
                id_, relations = node.unique_id, seen_from(node.unique_id)
                if id_ not in undeclared and (found := relations.named(outcome.unmatched, job.own)):
                    undeclared[id_] = found
                    # Trace it again, now with the parents that it names without `ref`.
                    if is_ready(id_, found):
                        ready.append(id_)
                    continue
                if types.must_repeat(id_, job, outcome):
                    ready.append(id_)
                    continue
                outcome = with_unbuilt_parents(outcome, node, relations, traced)
                traced[id_] = outcome.lineage
                relations.learn(id_, outcome)
                types.learn(id_, job, outcome)
                release_children(id_)


def _has_lineage(node: Node | Source) -> bool:
    if isinstance(node, Source):  # only if another project builds it
        return bool(node.depends_on.nodes)
    is_unmanaged_view = node.resource_type == "relation" and str(node.materialized).endswith("view")
    return (node.resource_type in _TRACED and not node.is_external) or is_unmanaged_view


def _why_unavailable(node: Node, artifacts: Artifacts, relations: Relations) -> Problem | None:
    if node.language != "sql":
        return problem("unsupported", f"it is written in {node.language.capitalize()}, not SQL")
    if error := artifacts.compile_errors.get(node.unique_id):
        return problem("compile_error", f"it did not compile: {error}")
    if reason := relations.reads_of(node.unique_id).uncompiled:
        return problem("no_sql", f"it can't be compiled offline: {reason}")
    if not node.compiled_code and node.resource_type == "relation":
        return problem("no_sql", "its definition couldn't be read from the warehouse")
    if not node.compiled_code:
        reason = "the manifest has no compiled SQL for it; `docs generate` and `compile` write that"
        return problem("no_sql", reason)
    return None


def _job(node: Node, undeclared: list[str], relations: Relations, first_line: int | None) -> Job:
    others = [replace(known, is_declared=False) for id_ in undeclared if (known := relations.get(id_))]
    return Job(
        node.compiled_code or "",
        relations.adapter_type,
        relations.own(node),
        relations.declared(node) + others,
        keys=_listed(node.config.get("unique_key")) if node.materialized == "incremental" else [],
        snapshot=_snapshot(node.config) if node.resource_type == "snapshot" else None,
        code=Code(
            node.raw_code,
            first_line,
            sum(cte.sql.count("\n") for cte in node.extra_ctes),
            node.materialized == "incremental",
            _window_macros(node, relations) if node.materialized == "incremental" else [],
        ),
        other_form=_other_form(node, relations),
        parameters=[name.lower() for name in _PARAMETER.findall(", ".join(node.parameters))],
        reading_functions=[each.table_name.lower() for each in _reading_functions(node, relations.manifest)],
    )


def _reading_functions(node: Node, manifest: Manifest) -> list[Node]:
    """Those that it calls which read a table, themselves or through another function."""
    functions = manifest.functions
    return [
        function
        for function in filter(None, map(functions.get, node.depends_on.nodes))
        if set(function.depends_on.nodes) - functions.keys() or _reading_functions(function, manifest)
    ]


def _other_form(node: Node, relations: Relations) -> tuple[Form, str] | None:
    if not node.other_form:
        return None
    return "incremental" if relations.reads_of(node.unique_id).form == "full" else "full", node.other_form


def _window_macros(node: Node, relations: Relations) -> list[str]:
    macros = filter(None, map(relations.manifest.macros.get, node.depends_on.macros))
    return [macro.name for macro in macros if prints_only_a_window(macro.macro_sql)]


def _first_line(node: Node, project: Path) -> int | None:
    """A manifest has a model's code without its leading blank lines, and only the inside of a snapshot's block."""
    code = node.raw_code.replace("\r\n", "\n")
    for folder in (project, f"{project}/dbt_packages/{node.package_name}"):
        path = f"{folder}/{node.original_file_path}"
        # Thousands of Paths would cost more than the reads.
        if code and os.path.isfile(path):  # noqa: PTH113
            with suppress(OSError, ValueError), open(path, "rb") as file:  # noqa: PTH123
                text = file.read(limits.LINEAGE_SQL_CHARACTERS).decode().replace("\r\n", "\n")
                if (start := text.find(code)) >= 0:
                    return text.count("\n", 0, start) + 1
    return None


def _snapshot(config: dict[str, Any]) -> SnapshotConfig:
    purposes = list(_SNAPSHOT_COLUMNS)
    if config.get("hard_deletes") == "new_record":
        purposes.append("dbt_is_deleted")
    names = config.get("snapshot_meta_column_names") or {}
    checked = config.get("check_cols") if config.get("strategy") != "timestamp" else None
    return SnapshotConfig(
        unique_key=_listed(config.get("unique_key")),
        updated_at=next(iter(_listed(config.get("updated_at"))), None),
        check_cols=None if checked == "all" else _listed(checked),
        added={purpose: str(names.get(purpose) or purpose) for purpose in purposes},
    )


def _listed(value: object) -> list[str]:
    return [str(item) for item in (value if isinstance(value, list | tuple) else [value]) if item]
