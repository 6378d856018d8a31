"""The map of projects: which reads which, and through what tables."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from catalog.dictionary.entries import Dictionary
from catalog.portal.addresses import SiteFile
from catalog.portal.pages.renderer import Renderer

WIDTH, HEIGHT = 168, 52  # of a project's box
_GAP_X, _GAP_Y, _MARGIN = 72, 28, 12
_LISTED = 50  # tables at one border

Borders = dict[tuple[str, str], dict[str, list[str]]]  # by the two projects: each table's readers


class Box(NamedTuple):
    name: str
    x: int
    y: int


class Arrow(NamedTuple):
    title: str
    path: str


def project_files(renderer: Renderer) -> Iterator[SiteFile]:
    dictionary = renderer.dictionary
    if not dictionary.projects:
        return
    borders = _borders(dictionary)
    boxes = _boxes(list(dictionary.projects), borders)
    arrows = [_arrow(boxes[a], boxes[b], len(tables)) for (a, b), tables in borders.items()]
    dip = max((_dip(boxes[a], boxes[b]) for a, b in borders), default=0)
    listed = dictionary.listed()
    yield renderer.page(
        "projects.html",
        "projects.html",
        boxes=boxes.values(),
        arrows=arrows,
        box_size=(WIDTH, HEIGHT),
        size=(
            max(box.x for box in boxes.values()) + WIDTH + _MARGIN,
            max(box.y for box in boxes.values()) + HEIGHT + _MARGIN + dip,
        ),
        models=Counter(entry.project for entry in listed if entry.kind == "model"),
        alerts=Counter(entry.project for entry in listed if entry.health.alerts),
        borders=borders,
        most=_LISTED,
    )


def _borders(dictionary: Dictionary) -> Borders:
    borders: Borders = defaultdict(lambda: defaultdict(list))
    for entry in dictionary.entries.values():
        for parent in (dictionary.entries[id_] for id_ in entry.parents):
            if entry.project and parent.project and parent.project != entry.project:
                borders[parent.project, entry.project][parent.id].append(entry.id)
    return dict(sorted(borders.items()))


def _boxes(names: list[str], borders: Borders) -> dict[str, Box]:
    """A project goes to the right of those that it reads. In a cycle, the one that reads least is first."""
    columns: dict[str, int] = {}
    waiting = list(names)

    def still_reads(name: str) -> int:
        return sum(len(borders.get((other, name), ())) for other in waiting)

    while waiting:
        waiting.remove(name := min(waiting, key=still_reads))
        columns[name] = max((at + 1 for other, at in columns.items() if (other, name) in borders), default=0)
    rows: Counter[int] = Counter()
    boxes = {}
    for name, column in columns.items():
        boxes[name] = Box(
            name, _MARGIN + column * (WIDTH + _GAP_X), _MARGIN + rows[column] * (HEIGHT + _GAP_Y)
        )
        rows[column] += 1
    return boxes


def _dip(start: Box, end: Box) -> int:
    """How far below its boxes an arrow runs, if it goes back or past a column."""
    columns = (end.x - start.x) // (WIDTH + _GAP_X)
    return 0 if columns == 1 else min(16 + 14 * abs(columns), 120)


def _arrow(start: Box, end: Box, tables: int) -> Arrow:
    title = f"{end.name} reads {tables:,} of the tables of {start.name}"
    if dip := _dip(start, end):
        aside = 20 if end.x > start.x else -20
        x1, y1, x2, y2 = (
            start.x + WIDTH // 2 + aside,
            start.y + HEIGHT,
            end.x + WIDTH // 2 - aside,
            end.y + HEIGHT,
        )
        low = max(y1, y2) + dip * 4 // 3
        return Arrow(title, f"M{x1} {y1}C{x1} {low} {x2} {low} {x2} {y2}")
    x1, y1, x2, y2 = start.x + WIDTH, start.y + HEIGHT // 2, end.x, end.y + HEIGHT // 2
    return Arrow(title, f"M{x1} {y1}C{(x1 + x2) // 2} {y1} {(x1 + x2) // 2} {y2} {x2} {y2}")
