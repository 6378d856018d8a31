"""`clean`: removing what can be made again."""

import shutil
from pathlib import Path

from catalog.project.settings import Package

HISTORY_FOLDER = ".catalog"


def clean(root: Package, target_path: Path) -> list[Path]:
    """Nothing is removed unless every listed path is safe to remove."""
    settings, project = root.settings, root.folder.resolve()
    listed = (
        [root.folder / path for path in settings.clean_targets]
        if settings.clean_targets is not None
        else [target_path]
    )
    kept = [
        project / path
        for path in (*settings.source_paths, *settings.asset_paths, HISTORY_FOLDER, ".git", "dbt_project.yml")
    ]
    for path in listed:
        place = path.parent.resolve() / path.name if path.is_symlink() else path.resolve()
        if not place.is_relative_to(project):
            raise root.file.error(f"{path} is outside the project, so it won't be cleaned", "clean-targets")
        if any(other.is_relative_to(place) or place.is_relative_to(other) for other in kept):
            raise root.file.error(
                f"{path} holds the project's own files, so it won't be cleaned", "clean-targets"
            )
    removed = [path for path in listed if path.exists()]
    for path in removed:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    return removed
