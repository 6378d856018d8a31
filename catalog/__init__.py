"""Catalog runs a dbt project unchanged and publishes it as a documentation and lineage portal."""

from importlib import import_module
from typing import TYPE_CHECKING

from catalog.version import __version__

if TYPE_CHECKING:
    from catalog.api.lookups import open_dictionary
    from catalog.api.project import Project
    from catalog.dictionary.lookups import DataDictionary
    from catalog.errors import CatalogError
    from catalog.events import Event

__all__ = ["CatalogError", "DataDictionary", "Event", "Project", "__version__", "open_dictionary"]

_HOMES = {
    "CatalogError": "catalog.errors",
    "Event": "catalog.events",
    "Project": "catalog.api.project",
    "DataDictionary": "catalog.dictionary.lookups",
    "open_dictionary": "catalog.api.lookups",
}


def __getattr__(name: str) -> object:
    """Imported on first use, so that the command line starts at once."""
    if name not in _HOMES:
        raise AttributeError(f"module 'catalog' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)
