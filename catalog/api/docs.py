"""From artifacts to a portal."""

from pathlib import Path
from typing import Any

import msgspec

from catalog.artifacts.reading import Artifacts
from catalog.artifacts.writing import write
from catalog.events import Report, ignore
from catalog.lineage.project import trace_project


class DocsOptions(msgspec.Struct, kw_only=True, frozen=True):
    target_path: Path
    site_dir: Path | None = None  # by default, `site` under the target path
    static: bool = False
    selected: frozenset[str] | None = None  # the only nodes to publish; None for all
    project_dir: Path | None = None  # what paths in `settings` are relative to
    asset_dirs: tuple[Path, ...] = ()
    settings: dict[str, Any] = {}  # the `catalog_site` var, as written


def make_portal(artifacts: Artifacts, options: DocsOptions, report: Report = ignore) -> None:
    lineage = trace_project(artifacts, options.target_path / "cache")
    write(options.target_path / "lineage.json", lineage)
