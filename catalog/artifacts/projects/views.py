"""Merged artifacts as one of their projects sees them."""

from msgspec.structs import replace

from catalog.artifacts.manifest import GRAPH_SECTIONS, Manifest
from catalog.artifacts.metadata import Metadata
from catalog.artifacts.projects.records import Project
from catalog.artifacts.reader import Artifacts


class Views:
    """Every node is in each view. What differs is what holds for a whole project, such as its warehouse."""

    def __init__(self, artifacts: Artifacts) -> None:
        self._artifacts = artifacts
        projects = artifacts.manifest.projects.each.values()
        self.each = {project.name: _view(artifacts, project) for project in projects}

    def of(self, id_: str) -> Artifacts:
        return self.each.get(self._artifacts.manifest.project_of(id_), self._artifacts)


def _view(artifacts: Artifacts, project: Project) -> Artifacts:
    metadata = replace(
        artifacts.manifest.metadata, adapter_type=project.adapter_type, generated_at=project.generated_at
    )
    return replace(
        artifacts,
        manifest=replace(artifacts.manifest, metadata=metadata),
        warehouse=replace(
            artifacts.warehouse, offline=project.is_offline, columns_as_of=project.columns_as_of
        ),
        catalog=replace(artifacts.catalog, metadata=Metadata(generated_at=project.catalog_generated_at)),
        notices=project.notices,
    )


def by_project(manifest: Manifest) -> dict[str, Manifest]:
    """A manifest for each project, since names are unique only within one. What is in none is under `""`."""
    if not manifest.projects.each:
        return {"": manifest}
    parts = {name: Manifest(metadata=manifest.metadata) for name in (*manifest.projects.each, "")}
    for section in (*GRAPH_SECTIONS, "groups", "macros"):
        for id_, resource in getattr(manifest, section).items():
            getattr(parts[manifest.project_of(id_)], section)[id_] = resource
    return parts
