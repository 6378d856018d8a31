"""Compiled SQL, kept between commands that only read. A build always renders afresh."""

from catalog.artifacts.nodes import Node
from catalog.engine.context import RunContext, set_compiled
from catalog.engine.runtime import Runtime

_SPARE_BYTES = 8_000_000  # for the nodes that this command left out, and the next may compile


class RenderCache:
    """A node's SQL follows from how it and its parents were parsed, and from what `Memo` checks of its reads."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._fingerprints = runtime, runtime.project.fingerprints
        self._memo = runtime.project.memo.in_file("compiled")

    def restore(self, node: Node) -> bool:
        """Give the node its compiled code, if that is in the cache."""
        key = self._key(node)
        sql = self._memo.recall(key, str) if key else None
        if sql is not None:
            set_compiled(node, sql, {}, self._runtime.shared.renders)
        return sql is not None

    def keep(self, context: RunContext) -> None:
        """Cache the SQL that `context.compile` has just made, if the key covers all that it read."""
        node, rendering = context.node, context.rendering
        # The key covers only the parents that parsing found, and not the SQL of ephemeral ones' own parents.
        new_refs = [ref for ref in rendering.refs if ref not in node.refs]
        new_sources = [source for source in rendering.sources if source not in node.sources]
        if new_refs or new_sources or rendering.metrics or rendering.functions or context.ctes:
            return
        if (key := self._key(node)) and not rendering.reads.reused:
            sql = self._runtime.shared.renders.compiled_code_of(node)
            self._memo.keep(key, sql, str, {node.unique_id: rendering.reads})

    def save(self) -> None:
        self._memo.save(_SPARE_BYTES)

    def _key(self, node: Node) -> bytes | None:
        ids = [node.unique_id, *node.depends_on.nodes]
        parsed = list(map(self._fingerprints.get, ids))
        if None in parsed or self._runtime.deferred:
            return None
        flags = self._runtime.flags
        return self._memo.key(ids, parsed, node.primary_key, flags.empty, str(flags.sample))
