"""`consumers.json`: the consumers as `docs generate` read them, so that a later `diff` can tell what was edited."""

from collections.abc import Collection, Sequence
from pathlib import Path

from catalog.artifacts.metadata import Record
from catalog.artifacts.reader import read
from catalog.artifacts.writer import write
from catalog.consumers.record import Consumer

KEPT_FILE = "consumers.json"


class Kept(Record):
    projects: list[str]  # of a portal of several
    consumers: list[Consumer]


def keep_consumers(target_path: Path, consumers: Sequence[Consumer], projects: Collection[str]) -> None:
    if consumers:
        write(target_path / KEPT_FILE, Kept(projects=sorted(projects), consumers=list(consumers)))
    else:
        (target_path / KEPT_FILE).unlink(missing_ok=True)


def kept_consumers(state: Path, projects: Collection[str]) -> list[Consumer]:
    """The consumers saved in `state`. Empty if they were saved for a portal of other projects."""
    kept = read(state / KEPT_FILE, Kept)
    return kept.consumers if kept and kept.projects == sorted(projects) else []
