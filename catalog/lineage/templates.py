"""The Jinja that a node's SQL was rendered from: its own, and that of the macros it calls."""

import re
from functools import lru_cache

from catalog.artifacts.manifest import Manifest
from catalog.artifacts.nodes import Node

COMMENT = re.compile(r"\{#.*?#\}|/\*.*?\*/|--[^\n]*", re.DOTALL)  # Jinja's or SQL's


def templates_of(node: Node, manifest: Manifest, skipped: tuple[str, ...]) -> list[str]:
    """Without comments, and without the macros whose names are `skipped`."""
    texts, waiting, seen = [node.raw_code], list(node.depends_on.macros), set()
    while waiting:
        id_ = waiting.pop()
        macro = manifest.macros.get(id_)
        if macro and id_ not in seen and macro.name not in skipped:
            seen.add(id_)
            texts.append(macro.macro_sql)
            waiting += macro.depends_on.macros
    return list(map(_without_comments, texts))


@lru_cache(maxsize=1024)
def _without_comments(template: str) -> str:
    return COMMENT.sub(" ", template)
