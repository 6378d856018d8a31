"""Compiling many nodes without building any."""

import threading
from contextlib import suppress
from itertools import takewhile

from catalog.artifacts.nodes import Node
from catalog.engine.context import RunContext, ctes_of
from catalog.engine.render_cache import RenderCache
from catalog.engine.run.query_comments import label_queries
from catalog.engine.runtime import Runtime
from catalog.engine.scheduler import Threads
from catalog.errors import CatalogError
from catalog.warehouses.core.offline import NeedsWarehouse
from catalog.warehouses.core.session import Unreachable


class Compiler:
    """A node that fails doesn't stop the others."""

    def __init__(self, runtime: Runtime, *, both_forms: bool = False) -> None:
        """With `both_forms`, a model that asks `is_incremental()` is also rendered with the other answer."""
        self.runtime, self._both_forms = runtime, both_forms
        self.errors: dict[str, CatalogError] = {}
        self.uncompiled: dict[str, NeedsWarehouse] = {}  # those that can't be compiled offline
        # By id: whether a node's template is told of relations that aren't built. Absent until it asks of one.
        self.is_told: dict[str, bool] = {}
        self._cache = None if runtime.warehouse.session.access == "write" else RenderCache(runtime)
        self._done: set[str] = set()
        self._under_way: dict[int, list[Node]] = {}  # by thread

    @property
    def under_way(self) -> list[Node]:
        """This thread's stack of nodes being rendered: a template that asks about another node starts its render."""
        return self._under_way.setdefault(threading.get_ident(), [])

    @property
    def unfinished(self) -> set[str]:
        """Those under way that have no SQL yet, and so no columns."""
        return {node.unique_id for node in self.under_way} - self._done

    def compile_selected(self) -> None:
        runtime, session = self.runtime, self.runtime.warehouse.session
        known = runtime.manifest.nodes | runtime.manifest.functions

        def compile_all(nodes: list[Node]) -> None:
            if not (session.is_offline or runtime.warehouse.in_process):
                with suppress(CatalogError):  # a build reports a comment that doesn't render
                    label_queries(runtime, None)
            for node in takewhile(lambda _: not session.cancelled, nodes):
                try:
                    self.compile(node)
                finally:
                    session.end("rollback")

        compile_all([node for id_, node in known.items() if id_ in runtime.selected and node.is_ephemeral])
        rest = [node for id_, node in known.items() if id_ in runtime.selected and not node.is_ephemeral]
        # Templates wait on a remote warehouse; with one in this process, or none, threads would only contend.
        threads = (
            1 if runtime.warehouse.in_process or session.is_offline else runtime.workspace.target.threads
        )
        with Threads(threads, session.cancel) as pool:
            list(pool.map(compile_all, (rest[start::threads] for start in range(threads))))
        if self._cache:
            self._cache.save()
        self.errors = {id_: self.errors[id_] for id_ in sorted(self.errors) if id_ in runtime.selected}

    def compile(self, node: Node) -> None:
        """Once: a node may have been compiled early, to answer a question about its columns."""
        id_ = node.unique_id
        if id_ in self._done or node.resource_type == "seed":
            return
        self._attempt(node)
        if id_ in self.errors and self.is_told.get(id_) and not self.runtime.warehouse.session.is_offline:
            # A macro that is told of an unbuilt table may go on to query it, and fail. Try without telling it.
            self.is_told[id_] = False
            del self.errors[id_]
            self.runtime.warehouse.session.end("rollback")
            self._attempt(node)
        self._done.add(id_)

    def _attempt(self, node: Node) -> None:
        id_, runtime = node.unique_id, self.runtime
        self.under_way.append(node)
        try:
            if node.is_ephemeral:
                ctes_of(runtime, node)
            elif node.resource_type == "operation":
                _compile_hook(runtime, node)
            elif not (self._cache and self._cache.restore(node)):
                with RunContext(runtime, node) as context:
                    is_incremental = context.compile().is_incremental
                if self._cache:
                    self._cache.keep(context)
                if self._both_forms and is_incremental is not None:
                    self._done.add(id_)
                    with RunContext(runtime, node) as context:
                        context.compile_other_form(is_incremental=not is_incremental)
        except Unreachable:
            raise
        except NeedsWarehouse as reason:
            self.uncompiled[id_] = reason
            reads = runtime.shared.renders.reads[id_]
            reads.warehouse, reads.uncompiled = True, reason.summary
        except CatalogError as error:
            self.errors[id_] = error
        finally:
            self.under_way.pop()


def _compile_hook(runtime: Runtime, hook: Node) -> None:
    """Many hooks do their work as they render, through `run_query`. Those stay uncompiled."""
    context = RunContext(runtime, hook)
    context.values |= {"results": [], "schemas": [], "database_schemas": []}
    with runtime.warehouse.session.thread.changed(is_withheld=True), suppress(CatalogError):
        context.compile()
