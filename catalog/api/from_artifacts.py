"""The portal for artifacts that dbt, or Catalog, wrote earlier. It needs no project, profile or warehouse."""

from collections.abc import Sequence
from pathlib import Path

from catalog.api.docs import DocsOptions, make_portal
from catalog.api.results import Docs
from catalog.artifacts.reading import read_artifacts
from catalog.events import Report, ignore
from catalog.graph.selection import select as select_nodes


def docs_from_artifacts(
    artifacts: str | Path,
    target_path: str | Path = "target",
    *,
    site_dir: str | Path | None = None,
    static: bool = False,
    select: Sequence[str] = (),
    exclude: Sequence[str] = (),
    state: str | Path | None = None,
    watched: bool = False,
    on_event: Report = ignore,
) -> Docs:
    found = read_artifacts(Path(artifacts))
    assets = Path(artifacts, "assets")  # where dbt copies them. A link in its place could publish any folder
    options = DocsOptions(
        target_path=Path(target_path),
        site_dir=Path(site_dir) if site_dir else None,
        static=static,
        selected=frozenset(select_nodes(found.manifest, select, exclude)) if select or exclude else None,
        asset_dirs=() if assets.is_symlink() else (assets,),
        artifacts_dir=Path(artifacts),
        state=Path(state) if state else None,
        watched=watched,
    )
    make_portal(found, options, on_event)
    return Docs(options.site)
