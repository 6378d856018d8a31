"""Starting a worker early for a command that has no cache, while it still imports its own modules."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

_PARSING = ("catalog.project.files", "catalog.templating.compilation")
_DOCUMENTING = ("catalog.lineage.model", "catalog.lineage.types.outputs", "catalog.portal.site")


def ready_to_parse(flags: dict[str, Any]) -> AbstractContextManager[None]:
    return _head_start_without("cache", flags, *_PARSING)


def ready_to_document(flags: dict[str, Any]) -> AbstractContextManager[None]:
    return _head_start_without("cache/dictionary", flags, *_PARSING, *_DOCUMENTING)


def _head_start_without(cache: str, flags: dict[str, Any], *modules: str) -> AbstractContextManager[None]:
    # A guess at the target path, since reading the project's settings would use up the head start.
    if Path(flags.get("project_dir") or ".", flags.get("target_path") or "target", cache).exists():
        return nullcontext()
    from catalog.parallel import head_start

    return head_start(*modules)
