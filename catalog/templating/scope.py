"""What all the templates of one command share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from catalog.artifacts.nodes import Resource
from catalog.events import Report
from catalog.flags import Flags
from catalog.templating.functions import warn
from catalog.templating.macros import MacroTable
from catalog.warehouses import Warehouse


@dataclass(frozen=True)
class Scope:
    flags: Flags
    report: Report
    warehouse: Warehouse
    macros: MacroTable
    names: Mapping[str, Any]  # `target`, `log`, `modules` and the like
    vars: Mapping[str, Mapping[str, Any]]  # by the package that reads them
    folders: Mapping[str, str]  # each package's, relative to the project, with a final slash

    def shown_path(self, resource: Resource) -> str:
        """The resource's file, as a message should name it."""
        return self.folders.get(resource.package_name, "") + resource.original_file_path

    def warn(self, message: str) -> None:
        warn(message, self.flags, self.report)
