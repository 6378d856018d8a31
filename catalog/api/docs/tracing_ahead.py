"""Tracing models on an idle core while the rest still compile.

This only leaves outcomes for the portal's runner to find. A job that turns out to be different, as when a value is
masked, is run again, so nothing here can change a result.
"""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from catalog.api.knowledge import Survey
from catalog.artifacts.nodes import Node
from catalog.artifacts.reader import Artifacts
from catalog.engine.compiler import Compiler
from catalog.lineage.project import Tracer
from catalog.lineage.runner import Forerunner, Runner, Stopped
from catalog.parallel import Pool

_POLL_SECONDS = 0.005


@contextmanager
def tracing_ahead(compiler: Compiler, survey: Survey, runner: Runner) -> Iterator[None]:
    """Does nothing unless a worker has had a head start, which it has when there is no cache."""
    with Pool(1) as pool, ThreadPoolExecutor(1) as thread:
        forerunner = Forerunner(runner, pool)
        tracing = thread.submit(_trace, compiler, survey, forerunner) if pool.has_workers else None
        try:
            yield
        finally:
            forerunner.stopped.set()
    if tracing:
        with suppress(Stopped):
            tracing.result()


def _trace(compiler: Compiler, survey: Survey, forerunner: Forerunner) -> None:
    runtime, (catalog, facts) = compiler.runtime, survey()
    artifacts = Artifacts(manifest=runtime.manifest, catalog=catalog, warehouse=facts)
    tracer = Tracer(artifacts, forerunner, runtime.workspace.root.folder)
    waiting = deque(node for node in compiler.in_order if node.is_refable)
    while waiting and not forerunner.stopped.wait(_POLL_SECONDS):
        compiled: list[Node] = []
        while waiting and compiler.is_done(waiting[0]):
            compiled.append(waiting.popleft())
        for id_ in (node.unique_id for node in compiled):
            tracer.relations.note_compiled(id_, runtime.shared.renders.stored_reads(id_), None)
        tracer.trace(compiled)
