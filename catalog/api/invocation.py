"""One command's work on a project: parse it, choose nodes, do something to them, and record it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from catalog.api.claims import claiming, relations_of
from catalog.api.history import remember
from catalog.api.results import Compilation, FreshnessCheck, Run
from catalog.api.upstream import upstream_of
from catalog.artifacts.metadata import Record
from catalog.artifacts.nodes import Node
from catalog.artifacts.provenance import Provenance, VarsRead, provenance_of
from catalog.artifacts.results import RunResult, RunResults
from catalog.engine.compiler import Compiler
from catalog.engine.journal import COMMITTED
from catalog.engine.runtime import Runtime
from catalog.engine.selection import choose, deferred_manifest, open_state
from catalog.events import Event
from catalog.graph.dag import Dag
from catalog.graph.narrowing import default_selector
from catalog.masking.reads import Reads, recording
from catalog.masking.redaction import UNSAVED
from catalog.project.loader import load_project
from catalog.project.workspace import Workspace
from catalog.templating.inputs import unsaved
from catalog.warehouses.core.session import Access
from catalog.wording import count, kind_name

# The kinds of node that each command runs.
RUNS = {
    "run": ("model",),
    "seed": ("seed",),
    "snapshot": ("snapshot",),
    "test": ("test", "unit_test"),
    "clone": ("model", "seed", "snapshot"),
    "build": ("model", "seed", "snapshot", "test", "unit_test", "function", "exposure", "saved_query"),
}


class Invocation:
    def __init__(self, workspace: Workspace, *, is_check: bool = False) -> None:
        self.workspace, self.flags, self.report = workspace, workspace.flags, workspace.report
        self.is_check = is_check
        self.state = open_state(workspace, self.flags.state)
        # Records what is read outside any node: in property files, and by the macros that name every node.
        with (
            workspace.warehouse.session.thread.changed(is_withheld=True),
            recording(Reads()) as self._shared_reads,
        ):
            self.project = load_project(workspace, is_check=is_check, upstream=upstream_of(workspace))
        self.manifest = self.project.manifest
        self.concealer = self.project.concealer
        # Gives the descriptions that these nodes' columns inherit. It needs lineage, so `invoke` supplies it.
        self.inherit: Callable[[Collection[str]], dict[str, dict[str, str]]] = lambda _: {}
        counts = Counter(node.resource_type for node in self.manifest.graph_nodes().values())
        nouns = {kind_name(kind.replace("operation", "hook")): number for kind, number in counts.items()}
        found = ", ".join(count(number, noun) for noun, number in nouns.items())
        self.report(Event(f"Found {found or 'nothing'}"))

    def choose(self, kinds: Collection[str] | None = None) -> set[str]:
        return choose(self.project, self.state, kinds)

    def mention_default_selector(self, done: str) -> None:
        """Say that the default selector applies. It is usually meant for builds, so here it may be a surprise."""
        flags, name = self.flags, default_selector(self.manifest)
        if name and not (flags.selector or flags.select or flags.exclude):
            advice = "For every node, pass --select resource_type:all"
            self.report(Event(f"Only the nodes of the default selector, {name}, are {done}. {advice}"))

    def refuse_unsaved_vars(self, ids: Collection[str]) -> None:
        """Before `retry` runs these nodes. Reading such a var later fails too, but only that node."""
        lacking = {name for name, value in self.flags.vars.items() if value == UNSAVED}
        if not lacking:
            return
        vars_read = VarsRead(self.manifest, provenance_of(self.manifest) or Provenance())
        known = self.manifest.nodes.items()
        nodes = [node for id_, node in known if id_ in ids or node.resource_type == "operation"]
        for name in lacking & set(self._shared_reads.vars).union(*map(vars_read, nodes)):
            raise unsaved(name)

    @contextmanager
    def runtime(
        self, selected: Collection[str], access: Access, builds: Iterable[Node] = ()
    ) -> Iterator[Runtime]:
        """It waits for other commands that have the database's file open, or that build the same relations."""
        warehouse = self.workspace.warehouse
        runtime = Runtime(self.project, selected, deferred_manifest(self.workspace, self.state))
        files = [] if warehouse.session.is_offline else list(map(str, warehouse.session.files()))
        changes = [*files, *relations_of(warehouse, builds)] if access == "write" else []
        with (
            claiming(self.workspace.root.folder, self.flags.which, self.report, changes=changes, reads=files),
            warehouse.session.opened(access, self.report),
        ):
            yield runtime
        self.project.shared.code_cache.save()

    def write(self, name: str | Path, artifact: Record) -> None:
        if self.flags.write_json:
            self.concealer.write(self.workspace.target_path / name, artifact)

    def run(self, command: str, left: Sequence[RunResult] | None = None) -> Run:
        """For a retry, `left` has the last results of the nodes and hooks that are left to run."""
        # Imported here, since commands that only read the project should start sooner.
        from catalog.engine.materializations.clone import clone_node
        from catalog.engine.run.build_order import build_order
        from catalog.engine.run.nodes import run_node
        from catalog.engine.run.outcomes import summarize
        from catalog.engine.run.runner import run_selected

        only = None if left is None else {result.unique_id for result in left}
        nodes = self.manifest.graph_nodes()
        if only is None:
            chosen = self.choose(RUNS[command])
        else:
            chosen = {id_ for id_ in only if id_ in nodes and nodes[id_].resource_type in RUNS[command]}
        selected = {id_ for id_ in chosen if nodes[id_].materialized != "ephemeral"}
        has_hooks_left = any(id_.startswith("operation.") for id_ in only or ())
        if not (selected or has_hooks_left):
            self.project.shared.warn("Nothing to do: no node is selected.", "NothingToDo")
        order = build_order(nodes, selected) if command == "build" else Dag.of(nodes)
        builds = [n for id_ in selected if isinstance(n := nodes[id_], Node) and n.relation_name]
        if inheriting := [node.unique_id for node in builds if _persists_inherited(node)]:
            self.project.shared.inherited.update(self.inherit(inheriting))
        with self.runtime(selected, "write", builds) as runtime, closing(runtime.journal):
            names = runtime.warehouse.names
            runtime.warehouse.ddl.upcoming = {names.key(names.relation_for(node)) for node in builds}
            for result in left or ():
                runtime.journal.stages[result.unique_id] = result.adapter_response.get(COMMITTED)
                if result.batch_results and result.status != "error":
                    runtime.failed_batches[result.unique_id] = result.batch_results["failed"]
            results = run_selected(
                runtime,
                order,
                clone_node if command == "clone" else run_node,
                with_hooks=command != "clone" and bool(selected or has_hooks_left),
                before_any=partial(self._start_journal, runtime),
            )
            self.write("run_results.json", results)
            runtime.journal.remove()
            remember(self.workspace, self.manifest, self.concealer.stored(results))
            if not runtime.interrupted:
                runtime.selected = chosen - selected  # ephemeral models that nothing read: for the manifest
                Compiler(runtime).compile_selected()
        summarize(runtime, results.results, results.elapsed_time)
        self.write("manifest.json", self.manifest)
        return Run(results.results, runtime.interrupted)

    def _start_journal(self, runtime: Runtime, pending: RunResults) -> None:
        if self.flags.write_json:
            runtime.journal.open(self.workspace.target_path, str(pending.metadata.invocation_id))
        self.write("run_results.json", pending)

    def check_freshness(self, output: str | Path = "sources.json", *, standalone: bool) -> FreshnessCheck:
        from catalog.engine.run.freshness import check_freshness, has_thresholds

        selected = {id_ for id_ in self.choose(["source"]) if has_thresholds(self.manifest.sources[id_])}
        if not selected and not standalone:
            return FreshnessCheck([])
        with self.runtime(selected, "write" if standalone else "read") as runtime:
            results = check_freshness(runtime, standalone=standalone)
        if runtime.interrupted:  # a source that wasn't checked mustn't be recorded as failing
            raise KeyboardInterrupt
        self.write(output, results)
        remember(self.workspace, self.manifest, self.concealer.stored(results))
        return FreshnessCheck(results.results)

    def compile(self, runtime: Runtime) -> Compilation:
        compiler = Compiler(runtime)
        compiler.compile_selected()
        errors = {id_: str(error) for id_, error in compiler.errors.items()}
        for error in dict.fromkeys(errors.values()):
            self.report(Event(error, "error"))
        compiled = (self.manifest.nodes.get(id_) for id_ in runtime.selected_ids)
        code = {
            n.unique_id: n.compiled_code
            for n in compiled
            if isinstance(n, Node) and n.compiled_code is not None
        }
        printable = {id_: self.concealer.code(self.manifest.nodes[id_], sql) for id_, sql in code.items()}
        return Compilation(self.manifest, code, errors, printable)


def _persists_inherited(node: Node) -> bool:
    wanted = node.config.get("persist_docs") or {}
    return bool(wanted.get("columns") and wanted.get("inherited"))
