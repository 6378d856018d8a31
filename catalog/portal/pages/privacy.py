"""The Privacy page: each tagged origin, with a picture of the tables that it reaches."""

from collections.abc import Iterator
from typing import NamedTuple

from catalog.dictionary.answers import Arrival, TaggedOrigin
from catalog.dictionary.entries import WAYS, Entries
from catalog.dictionary.export.rows import privacy_csv
from catalog.dictionary.questions.privacy import report_privacy
from catalog.dictionary.wording import NO_REASON, untagged_advice
from catalog.portal.addresses import SiteFile
from catalog.portal.pages.renderer import Renderer
from catalog.wording import count, kind_name

_ORIGINS_PER_PAGE, _MOST_ROWS, _MOST_BOXES = 20, 100, 40
_WIDTH, _HEIGHT, _ACROSS, _DOWN = 184, 46, 224, 58  # of a box, and from one to the next
_LONGEST_LABEL = 24


class Box(NamedTuple):
    x: float
    y: float
    name: str
    caption: str
    tooltip: str
    stage: str
    is_certain: bool
    edge: str = ""  # path data, from the table that the value comes through


class Picture(NamedTuple):
    boxes: list[Box]
    width: float
    height: float
    left_out: int


def privacy_files(renderer: Renderer) -> Iterator[SiteFile]:
    dictionary = renderer.dictionary
    report = report_privacy(dictionary)
    starts = range(0, len(report.origins) or 1, _ORIGINS_PER_PAGE)
    paths = ["privacy.html", *(f"privacy-{number}.html" for number in range(2, len(starts) + 1))]
    for path, start in zip(paths, starts, strict=True):
        origins = report.origins[start : start + _ORIGINS_PER_PAGE]
        yield renderer.page(
            path,
            "privacy.html",
            report=report,
            origins=[(origin, picture(origin, dictionary.entries)) for origin in origins],
            has_doubt=any(not each.certain for origin in origins for each in origin.reaches),
            here_path=path,
            paths=paths,
            most=_MOST_ROWS,
            box=(_WIDTH, _HEIGHT),
            advice=untagged_advice(report.tags),
            no_reason=NO_REASON,
        )
    yield SiteFile("privacy.csv", privacy_csv(report))


def picture(origin: TaggedOrigin, entries: Entries) -> Picture:
    """A tree, so that no lines cross: each table hangs from the one through which most of the value arrives."""
    arrivals: dict[str, list[Arrival]] = {}
    for each in origin.reaches:
        if each.node != origin.node:
            arrivals.setdefault(each.node, []).append(each)
    children: dict[str | None, list[str]] = {origin.node: []}
    for node, found in list(arrivals.items())[:_MOST_BOXES]:  # parents come first
        found.sort(key=lambda each: (not each.certain, WAYS.index(each.how)))
        parent = next((each.via for each in found if each.via in children), origin.node)
        children[parent].append(node)
        children[node] = []

    boxes: list[Box] = []
    rows = 0

    def place(node: str | None, depth: int) -> int:
        """Adds the boxes of a node's subtree, and returns the position of its own among them."""
        nonlocal rows
        below = [place(child, depth + 1) for child in children[node]]
        x, y = depth * _ACROSS + 1, rows * _DOWN + 1.0
        if below:
            y = (boxes[below[0]].y + boxes[below[-1]].y) / 2
        else:
            rows += 1
        for at in below:
            boxes[at] = boxes[at]._replace(edge=_curve(x + _WIDTH, y, boxes[at]))
        found = arrivals.get(node or "", [])
        name = entries[node].name if node else origin.name
        caption = _caption(found) if found else origin.title.removeprefix(f"{name}.")
        stage = entries[node].stage if node else "other"
        is_certain = not found or found[0].certain
        boxes.append(Box(x, y, _short(name), _short(caption, 4), f"{name}: {caption}", stage, is_certain))
        return len(boxes) - 1

    place(origin.node, 0)
    width = max(each.x for each in boxes) + _WIDTH + 1
    return Picture(boxes, width, (rows - 1) * _DOWN + _HEIGHT + 2, len(arrivals) + 1 - len(boxes))


def _caption(found: list[Arrival]) -> str:
    first = found[0]
    if first.column is None:
        return f"{first.way} · {first.owner or kind_name(first.resource_type)}"
    columns = {each.column for each in found}
    ways = ", ".join(dict.fromkeys(each.way for each in found))
    return f"{ways} · {first.column if len(columns) == 1 else count(len(columns), 'column')}"


def _curve(x: float, y: float, to: Box) -> str:
    start, end, middle = y + _HEIGHT / 2, to.y + _HEIGHT / 2, (x + to.x) / 2
    return f"M{x:g} {start:g}C{middle:g} {start:g} {middle:g} {end:g} {to.x:g} {end:g}"


def _short(text: str, more: int = 0) -> str:
    longest = _LONGEST_LABEL + more
    return text if len(text) <= longest else f"{text[: longest - 1]}…"
