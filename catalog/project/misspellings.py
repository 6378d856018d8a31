"""Keys of a property file that are nearly ours. They are ignored, and so is every test under them."""

import difflib
import functools
from collections.abc import Iterator
from typing import Any

from catalog.project.faults import Fault, Keys
from catalog.project.properties import ColumnEntry, NodeEntry, SourceEntry, TableEntry

_SECTIONS = frozenset({
    "version", "models", "seeds", "snapshots", "sources", "analyses", "macros", "exposures", "groups", "functions",
    "data_tests", "unit_tests", "metrics", "semantic_models", "saved_queries",
})  # fmt: skip
# The keys of each item, by the key of its list.
_ITEMS = {
    **dict.fromkeys(("models", "seeds", "snapshots"), frozenset(NodeEntry.__struct_fields__)),
    "sources": frozenset(SourceEntry.__struct_fields__),
    "tables": frozenset(TableEntry.__struct_fields__),
    "columns": frozenset(ColumnEntry.__struct_fields__),
}


def misspellings(
    content: dict[str, Any], known: frozenset[str] = _SECTIONS, keys: Keys = ()
) -> Iterator[Fault]:
    """Other unknown keys pass: people keep notes and YAML anchors under them."""
    for key, value in content.items():
        if key not in known:
            if meant := _nearest(str(key), known):
                yield (*keys, key), f"`{key}` is ignored. Did you mean `{meant}`?"
        elif key in _ITEMS and isinstance(value, list):
            inner = _ITEMS[key]
            for index, item in enumerate(value):
                if isinstance(item, dict) and not (key == "columns" and inner.issuperset(item)):
                    yield from misspellings(item, inner, (*keys, key, index))


@functools.lru_cache(maxsize=1024)
def _nearest(key: str, known: frozenset[str]) -> str | None:
    nearest = difflib.get_close_matches(key.lower(), known, n=1, cutoff=0.8)
    return nearest[0] if nearest and key[0].isalpha() else None
