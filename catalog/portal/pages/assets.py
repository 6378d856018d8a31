"""The files under `asset-paths` that descriptions link to. Only those are published."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from catalog.portal.addresses import SiteFile, safe_name
from catalog.settings import IMAGE_SUFFIXES

# Never a page or a script, which would run as part of the site.
_SUFFIXES = (
    *IMAGE_SUFFIXES,
    ".pdf",
    ".csv",
    ".txt",
    ".md",
    ".json",
    ".xlsx",
    ".docx",
    ".pptx",
    ".zip",
    ".mp4",
)


class Assets:
    def __init__(self, folders: tuple[Path, ...]) -> None:
        self._folders = [folder.absolute() for folder in folders]
        self.linked: dict[str, Path] = {}  # by their paths in the site

    def publish(self, link: str) -> str | None:
        """The site path for a link such as `assets/flow.png`, which starts at the project's root, as in dbt."""
        written = PurePosixPath(unquote(link.partition("#")[0].partition("?")[0]).lstrip("/"))
        parts = written.parts
        if ".." in parts or written.suffix.lower() not in _SUFFIXES or not str(written).isprintable():
            return None
        for folder in self._folders:
            for split in range(len(parts)):
                file = folder.joinpath(*parts[split:])
                if folder.parts[len(folder.parts) - split :] == parts[:split] and _is_within(file, folder):
                    inside = parts[1:] if parts[0] == "assets" else parts
                    path = "/".join(["assets", *map(safe_name, inside)])
                    self.linked[path] = file
                    return path
        return None

    def available(self) -> list[Path]:
        return sorted(path for folder in self._folders for path in folder.rglob("*"))

    def files(self) -> Iterator[SiteFile]:
        return (SiteFile(path, file.read_bytes()) for path, file in sorted(self.linked.items()))


def _is_within(file: Path, folder: Path) -> bool:
    try:
        return file.is_file() and file.resolve().is_relative_to(folder.resolve())
    except OSError:  # a name too long for the file system
        return False
