"""Lineage for every node of a project."""

from pathlib import Path

from catalog.artifacts.lineage import Lineage
from catalog.artifacts.reading import Artifacts


def trace_project(artifacts: Artifacts, cache_dir: Path | None = None) -> Lineage:
    return Lineage()
