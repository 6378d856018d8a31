"""Starting a worker early, so that it has imported its modules by the time that there is work for it."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

_PARSING = ("catalog.project.files", "catalog.templating.compilation")
_DOCUMENTING = ("catalog.lineage.model", "catalog.lineage.types.outputs", "catalog.portal.site")


def ready_to_parse(flags: dict[str, Any]) -> AbstractContextManager[None]:
    return nullcontext() if _has_cache(flags) else _head_start(*_PARSING)


def ready_to_document(flags: dict[str, Any]) -> AbstractContextManager[None]:
    """Even with a cache: an edited model is then traced without this process loading sqlglot."""
    return _head_start(*_DOCUMENTING) if _has_cache(flags) else _head_start(*_PARSING, *_DOCUMENTING)


def _has_cache(flags: dict[str, Any]) -> bool:
    # A guess at the target path, since reading the project's settings would use up the head start.
    return Path(flags.get("project_dir") or ".", flags.get("target_path") or "target", "cache").exists()


def _head_start(*modules: str) -> AbstractContextManager[None]:
    from catalog.parallel import head_start

    return head_start(*modules)
